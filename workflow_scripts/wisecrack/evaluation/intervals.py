"""Confidence intervals from a grouped jackknife.

The bootstrap does not suit these metrics: it draws duplicates, which are just what they punish.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from wisecrack.evaluation.ngrams import Floats, Mask

CONFIDENCE = 0.95
# Each group costs SelfCIDEr one spectrum, so a large set gets fewer, and a slightly wider interval.
_GROUPS, _GROUPS_OF_LARGE_SET, _LARGE_SET = 30, 10, 1000


def jackknife_subsets(n: int, seed: int) -> Mask:
    """Masks over `n` pictures: first all of them, then one mask for each group that is left out.

    The metrics drift with the size of the set, and groups of unequal size would pass that off as noise.
    So all have one size, and the few pictures that remain are never left out.
    """
    size = max(1, n // (_GROUPS if n <= _LARGE_SET else _GROUPS_OF_LARGE_SET))
    group = np.random.default_rng(seed).permutation(n) // size
    return np.vstack([np.ones(n, dtype=bool), group != np.arange(n // size)[:, None]])


@dataclass(frozen=True)
class Estimate:
    """A metric's value on each of the `jackknife_subsets`."""

    subsets: Mask
    values: Floats

    @property
    def value(self) -> float:
        return float(self.values[0])

    @property
    def standard_error(self) -> float:
        n = self.subsets.shape[1]
        if n < 2:
            return math.nan
        kept = self.subsets[1].sum()
        return float(np.std(self.values[1:], ddof=1) * kept / math.sqrt(n * (n - kept)))

    def interval(self, lowest: float, highest: float) -> tuple[float, float]:
        """Student's interval around the value, cut to the possible range. NaN if a subset has no value."""
        groups = len(self.values) - 1
        margin = stdtrit(groups - 1, (1 + CONFIDENCE) / 2) * self.standard_error
        low, high = np.clip([self.value - margin, self.value + margin], lowest, highest)
        return float(low), float(high)

    def __sub__(self, other: Estimate) -> Estimate:
        """The paired difference. Both sides left out the same groups, so the noise they share cancels."""
        return Estimate(self.subsets, self.values - other.values)


def mean_of(values: Floats, seed: int) -> Estimate:
    """The mean of one value for each picture."""
    subsets = jackknife_subsets(len(values), seed)
    return Estimate(subsets, np.array([values[keep].mean() if keep.any() else math.nan for keep in subsets]))


def average(estimates: Sequence[Estimate]) -> Estimate:
    """Of runs on the same pictures."""
    return Estimate(estimates[0].subsets, np.mean([estimate.values for estimate in estimates], axis=0))
