"""Tables and messages for the terminal."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from wisecrack.evaluation.metrics import LENGTH, METRICS

FAILURES_SHOWN = 20
REASONS_COUNTED = 5
UNBOUNDED_WIDTH = 10_000
MOST_COLUMNS_ACROSS = 8
KEYS = ("search", "method", "against", "baseline", "metric")  # what tells a table's rows apart
DECIMALS = {"cost": 4, "group_size": 1} | dict.fromkeys(
    ["mean_words", "total_length", "words"], LENGTH.decimals
)
NEVER_ZERO = ("p", "p_vs_baseline", "cost", "share", "weight")  # a small value here must not pass for none
ROUNDING = 1e-9
_NUMBER = r"^-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?(e[-+]?[0-9]+)?$"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Text that cannot move the cursor, change colours or start a new line."""
    return _CONTROLS.sub(lambda control: " " if control[0].isspace() else repr(control[0])[1:-1], text)


def with_numbers(table: pl.DataFrame, texts: Sequence[str]) -> pl.DataFrame:
    """A CSV's columns of numbers as such, apart from those that are known to hold texts."""
    return table.with_columns(
        column.cast(pl.Int64 if column.str.contains(r"^-?\d{1,18}$").all() else pl.Float64)
        for column in table
        if column.name not in texts and column.str.contains(_NUMBER).all()
    )


def print_table(table: pl.DataFrame) -> None:
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    cells = _cells(table)
    for name in cells:
        is_number = table.schema[name].is_numeric()
        # Only words give way to a narrow terminal.
        shown.add_column(
            Text(plain(name)), justify="right" if is_number else "left", overflow="fold", no_wrap=is_number
        )
    for row in zip(*cells.values(), strict=True):
        shown.add_row(*map(Text, row))
    _console().print(shown)


def print_records(table: pl.DataFrame) -> None:
    """A block for each row, for a table with too many columns to read across."""
    cells = _cells(table)
    width = max(map(len, cells))
    for row in zip(*cells.values(), strict=True):
        print(
            *(f"{plain(name):<{width}}  {cell}" for name, cell in zip(cells, row, strict=True)), "", sep="\n"
        )


def print_wide(table: pl.DataFrame) -> None:
    """Any table. If it has many columns, what all rows share comes once, and the rest in parts that fit."""
    cells = _cells(table)
    if len(cells) <= MOST_COLUMNS_ACROSS and not any(f"{name}_low" in table.columns for name in cells):
        return print_table(table)
    if table.height < 2 or "method" not in cells:
        return print_records(table)
    keys = [name for name in KEYS if name in cells and (name == "method" or len(set(cells[name])) > 1)]
    shared = [name for name in cells if name not in keys and len(set(cells[name])) == 1]
    widths = {name: max(map(cell_len, [name, *column])) + 2 for name, column in cells.items()}
    parts: list[list[str]] = [[]]
    for name in (name for name in cells if name not in keys + shared):
        if parts[-1] and sum(widths[each] for each in [*keys, *parts[-1], name]) > _console().width:
            parts.append([])
        parts[-1].append(name)
    for part in parts:
        print_table(_with_bounds(table, [*keys, *part]))
        print()
    if shared:
        print("In every row:")
        print_records(_with_bounds(table, shared).head(1))
    return None


def print_differences(table: pl.DataFrame) -> None:
    """Of two runs' scores."""
    print()
    changed = table.filter(pl.col("changed_captions") > 0)
    if not changed.is_empty():
        higher_is_better = pl.col("metric").is_in(
            [name for name in METRICS if METRICS[name].better == "higher"]
        )
        verdict = (
            pl.when(higher_is_better == (pl.col("low") > 0)).then(pl.lit("better")).otherwise(pl.lit("worse"))
        )
        columns = {"A": "a", "B": "b", "B - A": "difference", "B - A_low": "low", "B - A_high": "high"}
        shown = changed.select(
            pl.when(pl.col("method").is_first_distinct()).then("method").alias("method"),
            pl.col("metric").replace({name: metric.heading for name, metric in METRICS.items()}),
            *(pl.col(column).alias(heading) for heading, column in columns.items()),
            pl.when((pl.col("low") > ROUNDING) | (pl.col("high") < -ROUNDING)).then(verdict).alias("B is"),
        )
        print_table(shown)
        print("\nBrackets hold paired 95% intervals. B is better or worse if one leaves out 0.")
    if same := table.filter(changed_captions=0)["method"].unique(maintain_order=True).to_list():
        print(plain(f"The same captions in both: {', '.join(same)}"))


def print_scores(table: pl.DataFrame, path: Path) -> None:
    """A table of methods, cut down to what fits a terminal."""
    words = pl.col("^(mean_words|total_length)$")
    relation = pl.col("^(clip|siglip)_score$")
    shown = table.select("method", *METRICS, relation, "^win_rate$", words=words, failed="n_failed")
    headings = {name: metric.heading for name, metric in METRICS.items()} | {"win_rate": "Win rate ↑"}
    print()
    print_table(shown.rename(headings, strict=False))
    print(f"\nScored on {table['n_images'][0]} picture(s). Intervals and models are in {path}.")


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


def _console() -> Console:
    """A pipe or a file gets one line for each row."""
    return Console(width=None if sys.stdout.isatty() else UNBOUNDED_WIDTH)


def _bounds(table: pl.DataFrame, name: str) -> list[str]:
    """The columns with the interval of this one, if it has any."""
    pair = ["low", "high"] if name == "difference" else [f"{name}_low", f"{name}_high"]
    return pair if all(table.schema.get(end, pl.String).is_numeric() for end in [name, *pair]) else []


def _with_bounds(table: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return table.select(table[each] for name in names for each in [name, *_bounds(table, name)])


def _cells(table: pl.DataFrame) -> dict[str, list[str]]:
    """Each column's texts, with an interval beside its value."""
    cells = {column.name: _texts(column) for column in table}
    for name in table.columns:
        if bounds := _bounds(table, name):
            ends = zip(*(cells.pop(end) for end in bounds), strict=True)
            intervals = [f"[{low}, {high}]" if low and high else "" for low, high in ends]
            width = max(map(len, intervals), default=0)
            cells[name] = [
                f"{value} {interval:>{width}}" if width else value
                for value, interval in zip(cells[name], intervals, strict=True)
            ]
    return cells


def _texts(column: pl.Series) -> list[str]:
    if not column.dtype.is_float():
        return [_text(value) for value in column.to_list()]
    decimals = DECIMALS.get(column.name, 3)
    return ["" if value is None else _number(value, decimals, column.name in NEVER_ZERO) for value in column]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, float):
        return _number(value, 3)
    return "" if value is None else plain(str(value))


def _number(value: float, decimals: int, is_never_zero: bool = False) -> str:
    least = 10.0**-decimals
    return f"<{least:.{decimals}f}" if is_never_zero and 0 < value < least else f"{value:z.{decimals}f}"
