"""Rows on their way through the chain. One that has failed passes through each later step as it is."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.models.interface import Picture
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.forms import Form
from wisecrack.prompting.prompts import Prompt

Row = Mapping[str, Any]

IS_OK = pl.col("status") == "ok"
_BOOKKEEPING = ("image_id", "sha256", "index", "place", "corrected", "status", "reason")
_NUMBERS = ("relation", "sarcasticness", "grammaticality", "score")
# Any other column holds text.
_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(["index", "place"], pl.Int64()),
    **dict.fromkeys(_NUMBERS, pl.Float64()),
    **dict.fromkeys(["corrected", "given"], pl.Boolean()),
    **dict.fromkeys(["tags", "keywords", "edits"], pl.List(pl.String)),
    "counts": pl.List(pl.Int64),
    "confidences": pl.List(pl.Float64),
}


def picture_of(row: Row) -> Picture:
    return Picture(row["sha256"], Path(row["path"]))


def is_ok(row: Row) -> bool:
    return bool(row["status"] == "ok")


def failed(row: Row, reason: str) -> Row:
    return {"image_id": row["image_id"], "status": "failed", "reason": reason}


def table_of(rows: Sequence[Row], columns: Sequence[str], *, texts: Sequence[str] = ()) -> pl.DataFrame:
    """A step's table: `image_id`, its own columns, `status` and `reason`.

    `texts` are the columns that the user named, which hold text whatever they are called.
    """
    types = {name: kind for name, kind in _TYPES.items() if name not in texts}
    schema = {name: types.get(name, pl.String()) for name in ("image_id", *columns, "status", "reason")}
    table = pl.DataFrame({name: [row.get(name) for row in rows] for name in schema}, schema=schema)
    return table.sort("image_id", maintain_order=True)


def step_columns(table: pl.DataFrame) -> list[str]:
    """Those of a chain's table that hold a step's text."""
    return [name for name in table.columns if name not in _BOOKKEEPING]


def gathered(items: pl.DataFrame, /, **lists: str) -> pl.DataFrame:
    """One row for each picture, from a table with one for each item. `lists` maps new names to columns."""
    columns = {name: pl.col(column) for name, column in lists.items()}
    return items.group_by("image_id", maintain_order=True).agg(pl.col("status", "reason").first(), **columns)


def with_candidates(items: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """One row for each picture, whose `candidates` are its items with these columns."""
    return gathered(items.with_columns(item=pl.struct(columns)), candidates="item")


def answered(
    rows: Sequence[Row], asker: Asker, prompt: Prompt, form_for: Callable[[Row], Form], column: str
) -> list[Row]:
    """A row for each answer, with its `index` and its text in `column`, or a failed row for none."""
    forms = [(row, form_for(row)) for row in rows if is_ok(row)]
    asker.fill(prompt, [(picture_of(row), form) for row, form in forms])
    results = [row for row in rows if not is_ok(row)]
    for row, form in forms:
        answers: list[Row] = [
            {**row, "index": index, column: text} for index, text in sorted(form.answers.items())
        ]
        results += answers or [failed(row, f"{prompt.name}: the model's reply {form.fault}")]
    return results
