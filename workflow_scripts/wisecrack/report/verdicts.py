"""A judge's verdicts for the terminal, never without what is known of the judge."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from wisecrack.report.terminal import plain, print_table


def print_verdicts(table: pl.DataFrame) -> None:
    """Of judge.csv or funniness.csv."""
    if table.is_empty():
        return
    marked = pl.when("chosen_by_judge").then(pl.col("method") + " *").otherwise("method")
    if not (judged := table.drop_nulls("win_rate")).is_empty():
        print()
        columns = ("^(against|baseline)$", "^win_rate.*$", "p", "ties", "n_images", "^group_size$")
        print_table(judged.select(marked.alias("method"), *columns))
    if judged["chosen_by_judge"].any():
        print("* The judge also chose these captions, so it favours them.")
    merit = table.row(0, named=True)
    name = f"\nThe judge, {plain(merit['judge'])},"
    if not merit["crowd_pairs"]:
        print(f"{name} was not tested on the crowd's pairs, and may be guessing.")
    else:
        pairs = _share(merit, "judge_accuracy", f"{merit['crowd_pairs']} pairs")
        print(f"{name} agrees with the crowd on {pairs}. Chance is 50%.")
    if merit.get("crowd_groups"):
        groups = _share(merit, "judge_group_accuracy", f"{merit['crowd_groups']} pairs of groups")
        print(f"It agrees on {groups}.")
    if unjudged := table.filter(pl.col("win_rate").is_null())["method"].unique(maintain_order=True).to_list():
        print(plain(f"It gives no verdict on {', '.join(unjudged)}."))


def _share(merit: Mapping[str, Any], column: str, of: str) -> str:
    return f"{merit[column]:.0%} of {of} ({merit[f'{column}_low']:.0%} to {merit[f'{column}_high']:.0%})"
