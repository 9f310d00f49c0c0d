"""Tables and messages for the terminal."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from wisecrack.evaluation.metrics import LENGTH, METRICS

FAILURES_SHOWN = 20
REASONS_COUNTED = 5
UNBOUNDED_WIDTH = 10_000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Text that cannot move the cursor, change colours or start a new line."""
    return _CONTROLS.sub(lambda control: " " if control[0].isspace() else repr(control[0])[1:-1], text)


def print_table(table: pl.DataFrame) -> None:
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for name, kind in table.schema.items():
        shown.add_column(Text(plain(name)), justify="right" if kind.is_numeric() else "left", overflow="fold")
    for row in table.iter_rows():
        shown.add_row(*(Text(_cell(value)) for value in row))
    # A pipe or a file gets one line for each row.
    Console(width=None if sys.stdout.isatty() else UNBOUNDED_WIDTH).print(shown)


def print_records(table: pl.DataFrame) -> None:
    """A block for each row, for a table with too many columns to read across."""
    width = max(map(len, table.columns))
    for row in table.iter_rows(named=True):
        print(*(f"{plain(name):<{width}}  {_cell(value)}" for name, value in row.items()), "", sep="\n")


def print_scores(table: pl.DataFrame, path: Path) -> None:
    """A table of methods, cut down to what fits a terminal."""
    words = pl.col("^(mean_words|total_length)$").round(LENGTH.decimals).cast(pl.String)
    relation = pl.col("^(clip|siglip)_score$")
    shown = table.select("method", *METRICS, relation, words=words, failed="n_failed")
    print()
    print_table(shown.rename({name: metric.heading for name, metric in METRICS.items()}))
    print(f"\nScored on {table['n_images'][0]} picture(s). Intervals and models are in {path}.")


def print_verdicts(table: pl.DataFrame) -> None:
    if table.is_empty():
        return
    print()
    print_table(table.select("method", "baseline", "^win_rate.*$", "ties", "unanswered"))
    judge = table.row(0, named=True)
    if judge["crowd_pairs"]:
        print(
            f"\nThe judge, {plain(judge['judge'])}, agrees with the crowd on "
            f"{judge['judge_accuracy']:.0%} of {judge['crowd_pairs']} pairs "
            f"({judge['judge_accuracy_low']:.0%} to {judge['judge_accuracy_high']:.0%}). Chance is 50%."
        )
    else:
        print(
            f"\nThe judge, {plain(judge['judge'])}, was not tested on the crowd's pairs, and may be guessing."
        )


def print_costs(costs: pl.DataFrame, path: Path) -> None:
    requests, dollars = costs["requests"].cast(pl.Int64).sum(), costs["cost"].cast(pl.Float64).sum()
    print(f"{path}: {requests} requests to hosted models, ${dollars:.4f}")


def print_failures(tables: Sequence[pl.DataFrame]) -> None:
    """A line for each failed picture in these tables, and each reason."""
    failures = pl.concat(
        table.filter(pl.col("status") != "ok").select("image_id", "reason") for table in tables
    )
    failures = failures.unique().sort("image_id", "reason")
    # The rarest first, so that a folder full of RAW files hides no other fault.
    failures = failures.sort(pl.len().over("reason"), maintain_order=True)
    for image_id, reason in failures.head(FAILURES_SHOWN).iter_rows():
        print(plain(f"Failed: {image_id}: {reason}"), file=sys.stderr)
    if failures.height > FAILURES_SHOWN:
        print(f"and {failures.height - FAILURES_SHOWN} more; see the tables' reason column", file=sys.stderr)
        for reason, count in Counter(failures["reason"]).most_common(REASONS_COUNTED):
            print(plain(f"In all, {count} failed with: {reason}"), file=sys.stderr)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else plain(str(value))
