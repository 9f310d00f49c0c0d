"""OxfordTVG-HIC (Li et al., 2023): memes from ImgFlip and Bokete, with rated captions."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from wisecrack.data.store import digest
from wisecrack.datasets.files import DatasetFiles
from wisecrack.datasets.likeness import HeldOut
from wisecrack.datasets.links import FILE_NAME, Link, LinkedPictures
from wisecrack.datasets.rows import Row
from wisecrack.datasets.settings import Remote
from wisecrack.datasets.transfer import GoneError
from wisecrack.errors import WisecrackError
from wisecrack.validation import first_fault

log = logging.getLogger(__name__)

_CAPTIONS, _LINKS = "oxford_hic_data.csv", "oxford_hic_image_info.csv"
_COLUMNS = {_CAPTIONS: ["image_id", "caption", "funny_score"], _LINKS: ["image_id", "image_url"]}
_SITES = ("imgflip", "bokete")
_LONGEST_ID_BYTES = 190


def read(dataset: DatasetFiles, seed: int, cache: Path) -> list[Row]:
    source = dataset.sources.oxford_hic
    captions = _captions(dataset)
    addresses = _addresses(dataset)
    best = captions.group_by("name").agg(pl.col("score").max())
    ranked = best.sort("score", "name", descending=[True, False], nulls_last=True)["name"].to_list()
    pictures = LinkedPictures(dataset, dataset.find("images"), cache)
    held_out = HeldOut()

    def links(names: Iterable[str]) -> Iterator[Link]:
        return (Link(name, addresses.get(name)) for name in names)

    def hold_out_if_new(levels: np.ndarray) -> bool:
        if is_new := levels not in held_out:
            held_out.add(levels)
        return is_new

    test: dict[str, Path] = {}
    for site in _SITES:  # Each site counts votes in its own way.
        of_site = (name for name in ranked if name.startswith(f"{site}_"))
        found = pictures.take(links(of_site), source.test_pictures_per_site, hold_out_if_new)
        if len(found) < source.test_pictures_per_site:
            raise WisecrackError(
                f"datasets.oxford_hic.test_pictures_per_site is {source.test_pictures_per_site}, but {site} "
                f"has only {len(found)}; any others are copies, or have {pictures.dead_links}"
            )
        test |= found

    # One queue serves both, and dev goes first, so that it is the same for any size of training set.
    others = links(sorted(set(ranked) - set(test), key=lambda name: digest([seed, name])))
    dev = pictures.take(others, source.dev_pictures, hold_out_if_new)
    train = pictures.take(others, source.train_pictures, lambda levels: levels not in held_out)
    pictures.warn_of_dead_links()

    rows = _best(captions, test, len(test), "test") + _best(captions, dev, len(dev), "dev")
    training = _best(captions, train, source.train_captions, "train")
    got = (len(dev), len(train), len(training))
    if got != (source.dev_pictures, source.train_pictures, source.train_captions if train else 0):
        log.warning("oxford_hic has only %d dev pictures, and %d training pictures with %d captions", *got)
    return rows + training


def _best(captions: pl.DataFrame, paths: dict[str, Path], count: int, split: str) -> list[Row]:
    """Each picture's best caption, then each one's second best, and so on: a few templates have thousands."""
    order = pl.DataFrame({"name": list(paths)}, schema={"name": pl.String}).with_row_index("order")
    chosen = (
        captions.lazy()
        .join(order.lazy(), "name")
        .group_by("order", "caption")
        .agg(pl.col("score").max())
        .sort("order", "score", "caption", descending=[False, True, False], nulls_last=True)
        .with_columns(place=pl.int_range(pl.len()).over("order"))
        .bottom_k(count, by=["place", "order"])
        .sort("order", "place")
        .select("order", "caption", "score")
        .collect()
    )
    files = list(paths.values())
    return [Row(files[index], caption, split, score) for index, caption, score in chosen.iter_rows()]


def _captions(dataset: DatasetFiles) -> pl.DataFrame:
    caption = pl.col("caption").str.strip_chars()
    score = pl.col("funny_score").str.strip_chars().str.replace_all(",", "").cast(pl.Float64, strict=False)
    table = _read(
        dataset, _CAPTIONS, dataset.sources.oxford_hic.captions, caption, score.fill_nan(None).alias("score")
    )
    # The second kind is ImgFlip's stand-in for a meme that has no text.
    return table.filter(pl.col("caption") != "", ~pl.col("caption").str.contains("(?i)^image tagged in "))


def _addresses(dataset: DatasetFiles) -> dict[str, str]:
    if dataset.find("images") and not dataset.find(_LINKS):
        return {}
    table = _read(dataset, _LINKS, dataset.sources.oxford_hic.links, pl.col("image_url").str.strip_chars())
    return dict(table.drop_nulls().unique("name", keep="first").iter_rows())


def _read(dataset: DatasetFiles, name: str, remote: Remote, *columns: pl.Expr) -> pl.DataFrame:
    """`columns`, after the name of the picture's file. Rows whose id cannot name a file are left out."""
    path = dataset.file(name, remote, partial(_check_header, columns=_COLUMNS[name]))
    image_id = pl.col("image_id")
    is_safe = image_id.str.contains(FILE_NAME) & (image_id.str.len_bytes() <= _LONGEST_ID_BYTES)
    try:
        _check_header(path, _COLUMNS[name])
        return _scan(path).filter(is_safe).select((image_id + ".jpg").alias("name"), *columns).collect()
    except (GoneError, pl.exceptions.PolarsError) as error:
        raise WisecrackError(
            f"cannot read {path} ({first_fault(error)[:200]}); delete or replace it"
        ) from error


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_csv(path, infer_schema=False, encoding="utf8-lossy", glob=False)


def _check_header(path: Path, columns: list[str]) -> None:
    try:
        _scan(path).select(columns).collect_schema()
    except pl.exceptions.PolarsError as error:
        raise GoneError(f"not a table with the columns {', '.join(columns)}") from error
