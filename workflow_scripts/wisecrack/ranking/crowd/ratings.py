"""Ratings in one layout, whether they are the public ones or the user's."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from wisecrack.data.picture_tables import read_references
from wisecrack.data.probes import probe_all
from wisecrack.data.tables import read_table
from wisecrack.errors import WisecrackError

COLUMNS = ("image_id", "path", "sha256", "rank", "caption", "score")


def read_ratings(path: Path, pictures: Mapping[str, Path]) -> tuple[pl.DataFrame, list[str]]:
    """The rows (image_id, path, rank, caption, score) of a user's table, and any warnings."""
    table = read_table(path, required=["caption", "score"], optional=["image", "contest", "rank"])
    if table["image"].is_not_null().any():
        rated, warnings = read_references(path, pictures)
        rated = ranked(rated)
    elif table["contest"].is_not_null().any() and table["rank"].is_not_null().any():
        rated, warnings = _by_contest(path, table, pictures)
    else:
        raise WisecrackError(f"{path} needs rows with an image, or with a contest and a rank")
    if rated.is_empty():
        raise WisecrackError(f"{path}: no row has a caption, a score and one of the pictures")
    paths = {image_id: str(picture) for image_id, picture in pictures.items()}
    return rated.with_columns(path=pl.col("image_id").replace_strict(paths)), warnings


def ranked(table: pl.DataFrame) -> pl.DataFrame:
    """The rows that have a caption and a score, with their ranks. Equal scores keep their order."""
    rank = pl.col("score").rank("ordinal", descending=True).over("image_id").cast(pl.Int64)
    return table.drop_nulls(["caption", "score"]).with_columns(rank=rank)


def with_hashes(ratings: pl.DataFrame, cache: Path) -> tuple[pl.DataFrame, list[str]]:
    """The rows whose picture can be used, with `COLUMNS`, and any warnings."""
    probes = probe_all([Path(path) for path in ratings["path"].unique().sort()], cache, lambda: None)
    hashes = {str(path): probe.sha256 for path, probe in probes.items() if not probe.reason}
    faults = [f"{path} ({probe.reason})" for path, probe in probes.items() if probe.reason]
    if not hashes:
        raise WisecrackError(f"none of the rated pictures can be used, such as {faults[0]}")
    usable = ratings.with_columns(sha256=pl.col("path").replace_strict(hashes, default=None))
    warnings = [f"left out the ratings of {len(faults)} picture(s), such as {faults[0]}"] if faults else []
    return usable.drop_nulls("sha256").select(COLUMNS).sort("image_id", "rank"), warnings


def _by_contest(
    path: Path, table: pl.DataFrame, pictures: Mapping[str, Path]
) -> tuple[pl.DataFrame, list[str]]:
    """A contest's picture is the one file named after it. Ranks are given, so rows may be missing."""
    files = pl.DataFrame({"image_id": list(pictures), "contest": [Path(name).stem for name in pictures]})
    table = table.drop_nulls(["contest", "caption", "score"]).with_columns(
        pl.col("rank").str.strip_suffix(".0").cast(pl.Int64, strict=False),
        pl.col("score").str.replace(",", ".").cast(pl.Float64, strict=False),
    )
    is_sound = (pl.col("rank") > 0) & pl.col("score").is_finite()
    if not (bad := table.filter(~is_sound.fill_null(False))).is_empty():
        raise WisecrackError(
            f"{path}, line {bad['line'][0]}: rank must be a whole number from 1, and score a number"
        )
    rated = table.join(files.unique("contest", keep="none"), "contest", maintain_order="left")
    lost = sorted(set(table["contest"].unique()) - set(rated["contest"].unique()))
    if not lost:
        return rated, []
    return rated, [f"{path}: left out {len(lost)} contest(s) with no picture or several, such as {lost[0]!r}"]
