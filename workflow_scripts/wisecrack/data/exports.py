"""Captions in the layouts that other tools load."""

import io
import json
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.picture_names import coco_number
from wisecrack.data.pictures import load_verified

Files = Iterator[tuple[str, bytes]]  # each one's path within the format's folder, and its content

_LOSSLESS = (".png", ".apng", ".gif", ".bmp")
_LONGEST_JPEG_SIDE = 65_500


def coco(rows: pl.DataFrame) -> Files:
    """The results, and the same captions as annotations, which say what file each id stands for."""
    numbers = {name: coco_number(name) for name in rows["image_id"]}
    are_ids = None not in numbers.values() and len(set(numbers.values())) == len(numbers)
    images, results = [], []
    for row in _captioned(rows):
        coco_id = numbers[row["image_id"]] if are_ids else row["image_id"]
        images.append(
            {"id": coco_id, "file_name": row["image_id"], "width": row["width"], "height": row["height"]}
        )
        results.append({"image_id": coco_id, "caption": row["caption"]})
    annotations = [{"id": number, **result} for number, result in enumerate(results, start=1)]
    about = {"info": {"description": "Model-written captions from wisecrack"}, "licenses": []}
    # In ASCII, because pycocotools reads in the system's encoding.
    yield "results.json", json.dumps(results, indent=1).encode()
    yield (
        "annotations.json",
        json.dumps({**about, "images": images, "annotations": annotations}, indent=1).encode(),
    )


def image_folder(rows: pl.DataFrame) -> Files:
    """Pictures as they are seen, so that Pillow alone opens them and no GPS position is shared.

    They are named by hash, because `datasets` takes a `test` or `val` in a path for a split.
    """
    metadata = []
    for row in _captioned(rows):
        is_png = row["image_id"].lower().endswith(_LOSSLESS)
        name = f"{row['sha256'][:16]}.{'png' if is_png else 'jpg'}"
        picture = load_verified(Path(row["path"]), row["sha256"], _LONGEST_JPEG_SIDE)
        picture.save(content := io.BytesIO(), "PNG" if is_png else "JPEG", quality=95)
        yield name, content.getvalue()
        metadata.append({"file_name": name, "text": row["caption"], "source": row["image_id"]})
    yield "metadata.jsonl", "".join(f"{json.dumps(line)}\n" for line in metadata).encode()


def text_files(rows: pl.DataFrame) -> Files:
    """`a.txt` for `a.jpg`, but `a.jpg.txt` if there is an `a.png` too."""
    stems = {name: posixpath.splitext(name)[0] for name in rows["image_id"]}
    uses = Counter(name.casefold() for image_id, stem in stems.items() for name in {image_id, stem})
    for row in _captioned(rows):
        stem = stems[row["image_id"]]
        name = stem if uses[stem.casefold()] == 1 else row["image_id"]
        yield f"{name}.txt", f"{' '.join(row['caption'].split())}\n".encode()


def with_files(captions: pl.DataFrame, images: pl.DataFrame) -> pl.DataFrame:
    """The rows that an export takes. Failed ones stay, so that no name depends on which pictures fail."""
    files = images.select("image_id", "path", "sha256", "width", "height")
    return captions.select("image_id", "caption", "status").join(files, "image_id", maintain_order="left")


def _captioned(rows: pl.DataFrame) -> Iterable[dict[str, Any]]:
    return rows.filter(status="ok").iter_rows(named=True)


EXPORTS: Mapping[str, Callable[[pl.DataFrame], Files]] = {
    "coco": coco,
    "imagefolder": image_folder,
    "txt": text_files,
}
