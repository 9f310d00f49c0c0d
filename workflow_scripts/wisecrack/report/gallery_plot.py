"""The gallery's interval plot: a panel for each metric, and in it a row for each method, best first."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import yaml

from wisecrack.evaluation.metrics import LENGTH, METRICS, Metric
from wisecrack.paths import RESOURCES

Row = Mapping[str, Any]
# Against the baseline, by the paired difference. Empty where nothing was compared.
Standing = Literal["ahead", "behind", "unclear", "baseline", ""]

TERMS = yaml.safe_load((RESOURCES / "gallery" / "terms.yaml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Mark:
    value: float
    interval: tuple[float, float] | None
    standing: Standing


@dataclass(frozen=True)
class Panel:
    metric: Metric
    marks: list[Mark | None]  # in the order of the rows
    ticks: list[float]
    meaning: str = ""
    question: str = ""  # only the leading panels have this, and the quality that it asks about
    quality: str = ""

    @property
    def ranking(self) -> list[int]:
        """The places of the rows that have a value."""
        values = {place: mark.value for place, mark in enumerate(self.marks) if mark}
        return sorted(values, key=values.__getitem__, reverse=self.metric.better != "lower")

    def x(self, value: float) -> str:
        """Where a value lies on the axis, as a share of the width, so that the plot fits any screen."""
        return f"{(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"

    def text(self, value: float) -> str:
        return self.metric.format(value)


def interval_plot(rows: Sequence[Row], differences: Sequence[Row] = ()) -> list[Panel]:
    """A panel for each metric that any row has a value for."""
    metrics = METRICS | {LENGTH.name: LENGTH}
    panels = []
    for name in TERMS["scores"] | metrics:
        marks = [_mark(row, metrics[name], differences) for row in rows]
        drawn = [x for each in marks if each for x in (each.value, *(each.interval or ()))]
        if drawn:
            ticks = round_ticks(min(drawn), max(drawn))
            panels.append(Panel(metrics[name], marks, ticks, **TERMS["scores"].get(name, {})))
    return panels


def round_ticks(low: float, high: float) -> list[float]:
    """Two to four round numbers, evenly spaced, that span `low` to `high`."""
    least_step = max((high - low) / 2, 0.01)
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [round(multiple * step, 2) for multiple in range(first, last + 1)]


def _mark(row: Row, metric: Metric, differences: Sequence[Row]) -> Mark | None:
    value, low, high = (row.get(metric.name + suffix) for suffix in ("", "_low", "_high"))
    if value is None:
        return None
    return Mark(value, _interval(low, high, metric), _standing(row, metric, differences))


def _interval(low: float | None, high: float | None, metric: Metric) -> tuple[float, float] | None:
    """A jackknife shrinks to a point when no picture moves the score, which is no sign of certainty."""
    if low is None or high is None or round(low, metric.decimals) == round(high, metric.decimals):
        return None
    return low, high


def _standing(row: Row, metric: Metric, differences: Sequence[Row]) -> Standing:
    for difference in differences:
        if difference["metric"] != metric.name:
            continue
        if difference["baseline"] == row["method"]:
            return "baseline"
        if difference["method"] == row["method"]:
            interval = _interval(difference["low"], difference["high"], metric)
            if interval is None or interval[0] <= 0 <= interval[1]:
                return "unclear"
            return "ahead" if (interval[0] > 0) == (metric.better == "higher") else "behind"
    return ""
