"""Tables of tokens and dollars."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from wisecrack.data.tables import write_csv
from wisecrack.models.hosted.ledger import spending

SCHEMA = pl.Schema(
    dict.fromkeys(["step", "model"], pl.String())
    | dict.fromkeys(["requests", "input_tokens", "output_tokens"], pl.Int64())
    | {"cost": pl.Float64()}
)


def write_costs(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    write_csv(pl.DataFrame(rows, SCHEMA).with_columns(pl.col("cost").round(8)), path)


def write_spending(cache: Path, path: Path, folder: Path = Path()) -> None:
    """What the runs in one working folder have spent, whoever else shares their cache."""
    write_costs(spending(cache, folder), path)
