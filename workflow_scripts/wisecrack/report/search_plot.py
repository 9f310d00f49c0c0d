"""One hyper-parameter search as a figure."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wisecrack.data.atomic import replacing
from wisecrack.evaluation.metrics import METRICS

TITLES = {
    "position_width": "width of the position weight",
    "negative_sampling": "negative sampling \N{GREEK SMALL LETTER ALPHA}",
    "beta": "logit bias β",
}
LEAST_RANGE = 0.02  # or an mBLEU of a billionth would fill its panel
MARKERS = "osD^v"


def write_search_plot(points: pl.DataFrame, varied: Sequence[str], path: Path) -> None:
    """A panel for each metric. The first varied setting runs along the axis, and a second gives the lines."""
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    for axes, metric in zip(figure.subplots(1, len(METRICS)), METRICS.values(), strict=True):
        _draw(axes, points, varied, metric.name)
        axes.set(title=metric.heading, xlabel=TITLES[varied[0]])
    if len(varied) > 1:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    model, pictures, seeds = points.select("model", "n_images", "n_seeds").row(0)
    heading = f"{model}: {pictures} dev pictures, {seeds} seed(s), 95% intervals. The ring marks the winner."
    figure.suptitle(heading, fontsize="medium", parse_math=False)
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=130)


def _draw(axes: Axes, points: pl.DataFrame, varied: Sequence[str], metric: str) -> None:
    # Evenly spaced, since a grid such as 0, 0.5, 1, 5, 10 is neither linear nor logarithmic.
    ticks = points[varied[0]].unique().sort().to_list()
    lines = points.partition_by(varied[1], maintain_order=True) if len(varied) > 1 else [points]
    for number, line in enumerate(lines):
        places = np.arange(len(ticks)) + (number - (len(lines) - 1) / 2) * 0.1
        value, low, high = (line[metric + end].cast(pl.Float64).to_numpy() for end in ("", "_low", "_high"))
        label = f"{TITLES[varied[1]]} = {line[varied[1]][0]:g}" if len(varied) > 1 else None
        margins = np.abs([value - low, high - value])
        axes.errorbar(places, value, margins, marker=MARKERS[number % len(MARKERS)], capsize=3, label=label)
        best = line["best"].to_numpy()
        axes.scatter(places[best], value[best], s=220, facecolors="none", edgecolors="black")
    bottom, top = axes.get_ylim()
    margin = max(0, LEAST_RANGE - (top - bottom))
    axes.set_ylim(bottom - margin / 10, top + margin)
    axes.set_xticks(range(len(ticks)), [f"{tick:g}" for tick in ticks])
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
