"""The geometry of the gallery's interval plot: a panel for each metric, a row for each method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wisecrack.evaluation.metrics import LENGTH, METRICS, Metric


@dataclass(frozen=True)
class Mark:
    value: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Panel:
    metric: Metric
    estimates: list[Mark | None]
    ticks: list[float]

    def x(self, value: float) -> str:
        """Where a value lies on the axis, as a share of the width, so that the plot fits any screen."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"

    def text(self, value: float) -> str:
        return self.metric.format(value)


def interval_plot(rows: Sequence[Mapping[str, Any]]) -> list[Panel]:
    """A panel for each metric that any row has a value for."""
    panels = []
    for metric in (*METRICS.values(), LENGTH):
        estimates = [_estimate(row, metric.name) for row in rows]
        drawn = [x for each in estimates if each for x in (each.value, *(each.interval or ()))]
        if drawn:
            panels.append(Panel(metric, estimates, round_ticks(min(drawn), max(drawn))))
    return panels


def round_ticks(low: float, high: float) -> list[float]:
    """Two to four round numbers, evenly spaced, that span `low` to `high`."""
    least_step = max((high - low) / 2, 0.01)
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [round(multiple * step, 2) for multiple in range(first, last + 1)]


def _estimate(row: Mapping[str, Any], column: str) -> Mark | None:
    value, low, high = (row.get(column + suffix) for suffix in ("", "_low", "_high"))
    if value is None:
        return None
    return Mark(value, None if low is None or high is None else (low, high))
