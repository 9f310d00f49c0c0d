"""Lays out the real pictures of a data folder as a study: pictures/, and captions.csv with their splits.

python benchmarks/claims/pictures.py DATA FOLDER [--only SPLIT]

DATA holds newyorker/ and vintage/, each with images/ and captions.csv, and COCO photos in coco/images/ and
photos/.
"""

import argparse
import random
import shutil
from pathlib import Path

import polars as pl

# The shuffle that set aside the photos on which no prompt, adapter or chooser was tuned: its first 48.
SEED = 20270104
TEST_PHOTOS, TEST_CARTOONS, DEV_OF_EACH = 48, 52, 12


def splits_of(paths: list[Path], test: int, dev: int) -> dict[Path, str]:
    random.Random(SEED).shuffle(paths := sorted(paths))
    return {
        path: "test" if n < test else "dev" if n < test + dev else "train" for n, path in enumerate(paths)
    }


def lay_out(data: Path, folder: Path, only: str | None) -> None:
    splits = {
        **splits_of([*data.glob("photos/*.jpg")], TEST_PHOTOS, DEV_OF_EACH),
        **splits_of([*data.glob("newyorker/images/*")], TEST_CARTOONS, DEV_OF_EACH),
        **dict.fromkeys([*data.glob("coco/images/*"), *data.glob("vintage/images/*")], "train"),
    }
    splits = {path: split for path, split in splits.items() if only in (None, split)}
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    for path in splits:
        shutil.copy2(path, folder / "pictures")
    tables = [pl.read_csv(data / source / "captions.csv") for source in ("newyorker", "vintage")]
    captions = pl.concat(tables, how="diagonal").select("image", "caption", "score")
    placed = pl.DataFrame({"image": [path.name for path in splits], "split": [*splits.values()]})
    placed.join(captions, "image", "left").sort("image", maintain_order=True).write_csv(
        folder / "captions.csv"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["train", "dev", "test"])
    lay_out(**vars(parser.parse_args()))
