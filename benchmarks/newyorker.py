"""Lay out the real run of docs/pooled.md: 60 cartoons to test on, and 24 others to learn from.

python benchmarks/newyorker.py DATA FOLDER

DATA holds the contest's pictures, captions.csv and ratings.parquet. The ranker learns from every contest that
is not tested on.
"""

import argparse
import random
import shutil
from pathlib import Path

import polars as pl
import yaml

TEST, TRAIN = 60, 24


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    data, folder = vars(parser.parse_args()).values()

    cartoons = sorted((data / "images").iterdir())
    random.Random(0).shuffle(cartoons)
    splits = {
        path: "test" if place < TEST else "train" for place, path in enumerate(cartoons[: TEST + TRAIN])
    }
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    for path in splits:
        shutil.copy(path, folder / "pictures")
    placed = pl.DataFrame({"image": [path.name for path in splits], "split": splits.values()})
    captions = pl.read_csv(data / "captions.csv").select(
        pl.col("image").str.extract("([^/]+)$"), "caption", "score"
    )
    captions.join(placed, "image").write_csv(folder / "captions.csv")
    config = {
        "images": "pictures",
        "captions": "captions.csv",
        "human_captions": True,
        "table2": ["reference", "simple", "ircot", "ircot_lb", "pooled"],
        "ranker": {"ratings": str((data / "ratings.parquet").resolve())},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


if __name__ == "__main__":
    main()
