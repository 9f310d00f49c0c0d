"""Tables whose `image` column names a picture: reference captions and corrections."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from wisecrack.data.caption_folders import METADATA
from wisecrack.data.picture_names import match_names
from wisecrack.data.tables import SPLITS, read_table
from wisecrack.errors import WisecrackError

_NO_SCORE = ["na", "n/a", "#n/a", "nan", "null"]
_EXAMPLES = 3


def read_references(path: str | Path, pictures: Mapping[str, Path]) -> tuple[pl.DataFrame, list[str]]:
    """The rows (image_id, caption, score, split) that name a picture, in file order, and any warnings."""
    table = read_table(path, required=["image", "caption"], optional=["score", "split"])
    table = table.with_columns(score=_scores(path, table), split=_splits(path, table))
    matched, warnings = _match(path, table, pictures)
    if matched.is_empty():
        raise WisecrackError(
            f"{path}: no row names one of the pictures, such as {min(pictures, default='')!r}"
        )
    useful = matched.filter(pl.col("caption").is_not_null() | pl.col("split").is_not_null())
    return useful.select("image_id", "caption", "score", "split"), warnings


def read_corrections(
    path: str | Path, pictures: Mapping[str, Path], once: Sequence[str], several: Sequence[str] = ()
) -> tuple[pl.DataFrame, list[str]]:
    """A row (image_id, step, text) for each correction, in file order, and any warnings.

    A picture may have one text for each step in `once`, and any number for those in `several`.
    """
    steps = [*once, *several]
    table = read_table(path, required=["image"], optional=steps)
    filled = table.filter(pl.any_horizontal(pl.col(steps).is_not_null()))
    if filled.is_empty() and not table.is_empty():
        named = [step for step in steps if "." not in step]
        raise WisecrackError(f"{path} needs text in a column named {', '.join(named)} or METHOD.caption")
    matched, warnings = _match(path, filled, pictures)
    for column in once:
        given = matched.drop_nulls(column)
        differs = given.select(pl.col(column) != pl.col(column).first().over("image_id")).to_series()
        _refuse(path, given.filter(differs), "image", f"already has another {column}; keep one of them")
    texts = pl.concat(matched.select("image_id", step=pl.lit(step), text=step) for step in steps)
    return texts.drop_nulls().unique(maintain_order=True), warnings


def _match(
    path: str | Path, table: pl.DataFrame, pictures: Mapping[str, Path]
) -> tuple[pl.DataFrame, list[str]]:
    path = Path(path)
    # An image folder names its pictures from where its metadata lies.
    base = path if path.is_dir() else path.parent if path.name in METADATA else None
    ids = match_names(table["image"].drop_nulls().unique(), pictures, base)
    table = table.with_columns(
        image_id=pl.col("image").replace_strict(ids, default=None, return_dtype=pl.String)
    )
    lost = table.filter(pl.col("image_id").is_null())
    if lost.is_empty():
        return table, []
    firsts = lost.unique("image", keep="first", maintain_order=True).head(_EXAMPLES).select("image", "line")
    examples = ", ".join(f"{name or ''!r} (line {line})" for name, line in firsts.iter_rows())
    warning = f"{path}: left out {lost.height} row(s) that name no picture, or several: {examples}"
    return table.drop_nulls("image_id"), [warning]


def _scores(path: str | Path, table: pl.DataFrame) -> pl.Series:
    table = table.with_columns(plain=_without_grouping(table["score"]))
    written = pl.col("plain")
    number = written.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-").cast(pl.Float64, strict=False)
    is_bad = ~written.str.to_lowercase().is_in(_NO_SCORE) & ~number.is_finite().fill_null(False)
    _refuse(path, table.filter(is_bad), "score", "is not a number such as 1.5 or 1,5")

    # 1,200 is below 950 in one country and above it in another. The rest of the column may say which.
    has_comma = written.str.contains(",")
    may_be_thousands = written.str.contains(r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$")
    commas_are_decimal = (has_comma & ~may_be_thousands).any()
    all_have_commas = (has_comma | ~number.is_finite()).all()
    in_doubt = pl.when(has_comma).then(~commas_are_decimal & ~all_have_commas).otherwise(has_comma.any())
    problem = "could be decimals or thousands; use a point for decimals and nothing for thousands"
    _refuse(path, table.filter(may_be_thousands & in_doubt), "score", problem)
    return table.select(number.fill_nan(None)).to_series()


def _without_grouping(numbers: pl.Series) -> pl.Series:
    """Drop the marks between thousands where they can be nothing else: 1 250, 1,250.5 and 1.250,5."""
    for mark, ending in ((r"\s", r"([.,]\d+)?"), (",", r"\.\d+"), (r"\.", r",\d+")):
        is_grouped = numbers.str.contains(rf"^-?\d{{1,3}}({mark}\d{{3}})+{ending}$")
        numbers = numbers.str.replace_all(mark, "").zip_with(is_grouped, numbers)
    return numbers


def _splits(path: str | Path, table: pl.DataFrame) -> pl.Series:
    splits = table["split"].str.to_lowercase().replace_strict(SPLITS, default=None, return_dtype=pl.String)
    is_bad = table["split"].is_not_null() & splits.is_null()
    _refuse(path, table.filter(is_bad), "split", "is not train, dev or test")
    return splits


def _refuse(path: str | Path, bad_rows: pl.DataFrame, column: str, problem: str) -> None:
    if not bad_rows.is_empty():
        row = bad_rows.row(0, named=True)
        raise WisecrackError(f"{path}, line {row['line']}: {column} {row[column][:80]!r} {problem}")
