"""The hyper-parameter searches (IRCoT, Figures 8 to 11): each point's scores over its seeds, and the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wisecrack.evaluation.intervals import average
from wisecrack.evaluation.metrics import METRICS
from wisecrack.evaluation.table import MethodScores, with_intervals

SETTINGS = ("position_width", "negative_sampling", "beta")


@dataclass(frozen=True)
class SearchPoint:
    search: str
    values: dict[str, float]
    methods: dict[int, str]  # by seed


def summarise(
    points: Sequence[SearchPoint], scored: MethodScores, facts: Mapping[str, Mapping[str, Any]], metric: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each point, and one for each of its seeds. `facts` has each method's model and counts."""
    summaries, runs = [], []
    for point in points:
        place = {"search": point.search} | {name: point.values.get(name, math.nan) for name in SETTINGS}
        for seed, method in point.methods.items():
            scores = with_intervals(scored.estimates[method]) | {"mean_words": scored.mean_words[method]}
            runs.append({**place, "seed": seed, "method": method, **facts[method], **scores})
        own = runs[-len(point.methods) :]
        estimates = [scored.estimates[method] for method in point.methods.values()]
        summaries.append(
            place
            | dict(facts[own[0]["method"]])
            | {"n_failed": sum(run["n_failed"] for run in own), "n_seeds": len(own)}
            | with_intervals({name: average([each[name] for each in estimates]) for name in METRICS})
            | {f"{name}_sd": _spread([run[name] for run in own]) for name in METRICS}
            | {"mean_words": float(np.mean([run["mean_words"] for run in own]))}
        )
    merit = -pl.col(metric) if METRICS[metric].better == "lower" else pl.col(metric)
    # Among equals the first wins, which has the lowest values.
    is_best = (pl.int_range(pl.len()) == merit.arg_max()).over("search").fill_null(False)
    table = pl.DataFrame(summaries).fill_nan(None).with_columns(best=is_best)
    return table, pl.DataFrame(runs).fill_nan(None)


def _spread(values: Sequence[float]) -> float:
    return float(np.std(values, ddof=1)) if len(values) > 1 else math.nan
