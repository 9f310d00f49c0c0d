"""Any of the data sets as one table, in which no test picture is also trained on."""

import logging
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from wisecrack.datasets import newyorker, oxford_hic, sarcasm, senticap
from wisecrack.datasets.files import open_dataset
from wisecrack.datasets.likeness import HeldOut, thumbnails
from wisecrack.datasets.rows import as_table
from wisecrack.datasets.settings import SourceName, Sources
from wisecrack.errors import WisecrackError

log = logging.getLogger(__name__)


def fetch(name: SourceName, sources: Sources, seed: int, cache: Path) -> pl.DataFrame:
    """One row (image_id, path, caption, score, split) for each caption, after getting what is not on disk."""
    with open_dataset(name, sources) as dataset:
        match name:
            case "newyorker":
                rows = newyorker.read(dataset)
            case "oxford_hic":
                rows = oxford_hic.read(dataset, seed, cache)
            case "senticap":
                rows = senticap.read(dataset, cache)
            case "sarcasm":
                rows = sarcasm.read(dataset)
    table = combine([as_table(name, rows)], cache)
    if table.is_empty():
        raise WisecrackError(f"{dataset.filled or dataset.downloads} has no usable picture with a caption")
    return table


def fetch_coco(sources: Sources) -> Path:
    """A file of COCO Captions, for `wisecrack.data.coco`."""
    with open_dataset("coco", sources) as dataset:
        return dataset.unpacked(sources.coco.file, sources.coco.archive)


def combine(frames: Iterable[pl.DataFrame], cache: Path | None = None) -> pl.DataFrame:
    """The tables as one, less the train and dev pictures that show the same as a test picture.

    With `cache`, a picture that `fetch` has seen is not decoded again.
    """
    table = pl.concat(frames)
    paths = table["path"].unique(maintain_order=True).to_list()
    levels = thumbnails(paths, cache)
    if unusable := [path for path in paths if path not in levels]:
        log.warning("left out %d missing or damaged picture(s), such as %s", len(unusable), unusable[0])
        table = table.filter(~pl.col("path").is_in(unusable))

    is_test = pl.col("split") == "test"
    held_out = HeldOut()
    held_out.add(*(levels[path] for path in table.filter(is_test)["path"].unique()))
    if copies := [path for path in table.filter(~is_test)["path"].unique() if levels[path] in held_out]:
        log.warning("left out %d train or dev picture(s) that are copies of test pictures", len(copies))
        table = table.filter(is_test | ~pl.col("path").is_in(copies))
    return table
