"""Means over pictures, and how far raters agree. What the data cannot give is None."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike


def mean_and_error(name: str, by_picture: ArrayLike) -> dict[str, float | None]:
    """The columns NAME and NAME_se."""
    values = np.asarray(by_picture, dtype=float)
    error = float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
    return {name: float(values.mean()) if len(values) else None, f"{name}_se": error}


def interval_alpha(units: Sequence[ArrayLike]) -> float | None:
    """Krippendorff's alpha under squared distance. Each unit holds the values that its raters gave it.

    The squared distances between all pairs of m values sum to 2 m² times their variance, so no pair is made.
    """
    paired = [values for unit in units if len(values := np.asarray(unit, dtype=float)) > 1]
    if not paired:
        return None
    pooled = np.concatenate(paired)
    if (pooled == pooled[0]).all():
        return None
    observed = sum(len(values) * values.var(axis=0, ddof=1).sum() for values in paired) / len(pooled)
    return float(1 - observed / pooled.var(axis=0, ddof=1).sum())


def nominal_alpha(units: Sequence[Sequence[Hashable]]) -> float | None:
    """As corners of a simplex, any two labels are equally far apart."""
    labels = dict.fromkeys(label for unit in units for label in unit)
    corners = dict(zip(labels, np.eye(len(labels)), strict=True))
    return interval_alpha([[corners[label] for label in unit] for unit in units])
