"""The table that every source is read into: one row for each caption."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

SCHEMA = pl.Schema(
    {"image_id": pl.String, "path": pl.String, "caption": pl.String, "score": pl.Float64, "split": pl.String}
)


class Row(NamedTuple):
    path: Path
    caption: str
    split: str
    score: float | None = None


def as_table(source: str, rows: list[Row]) -> pl.DataFrame:
    cells = [
        (f"{source}/{row.path.name}", str(row.path), row.caption.strip(), row.score, row.split)
        for row in rows
    ]
    table = pl.DataFrame(cells, schema=SCHEMA, orient="row").filter(pl.col("caption") != "")
    return table.unique(["image_id", "caption", "split"], keep="first", maintain_order=True)
