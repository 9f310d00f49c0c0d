"""How often a judge agrees with the crowd, and whether that is enough for it to give verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from wisecrack.evaluation.intervals import mean_of
from wisecrack.evaluation.judge import share_won
from wisecrack.evaluation.judges import Duel, Judge
from wisecrack.prompting.rows import picture_of
from wisecrack.ranking.crowd.pairs import all_pairs, crowd_pairs

CHANCE = 0.5


@dataclass(frozen=True)
class Agreement:
    count: int = 0  # of the questions that were answered
    share: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, judge: Judge, duels: Sequence[Duel]) -> Self:
        """The crowd prefers the first of each.

        A contest's pairs share their captions, so the interval is no narrower than that over contests.
        """
        contests = [duel.picture.sha256 for duel in duels]
        answers = pl.DataFrame({"contest": contests, "agrees": judge.outcomes(duels)})
        if (answers := answers.cast({"agrees": pl.Float64}).drop_nans()).is_empty():
            return cls()
        share, low, high = share_won(answers["agrees"].to_list(), "share").values()
        means = answers.group_by("contest").mean().sort("contest")["agrees"].to_numpy()
        lowest, highest = mean_of(means, seed=0).interval(0, 1) if len(means) > 1 else (math.nan, math.nan)
        return cls(
            answers.height, share, float(np.fmin(low or 0, lowest)), float(np.fmax(high or 0, highest))
        )

    def columns(self, name: str, count: str) -> dict[str, Any]:
        return {name: self.share, f"{name}_low": self.low, f"{name}_high": self.high, count: self.count}

    def doubt(self, what: str) -> str | None:
        """Why it is not clearly above chance, if it is not."""
        if self.low is None:
            return f"the judge answered for none of the crowd's {what}"
        if self.low > CHANCE:
            return None
        return (
            f"the judge agrees with the crowd on {self.share:.0%} of {self.count} {what} "
            f"({self.low:.0%} to {self.high:.0%}), which is not clearly above chance"
        )


def pair_duels(ratings: pl.DataFrame, count: int, seed: int) -> list[Duel]:
    pairs = crowd_pairs(ratings, count, seed).iter_rows(named=True)
    return [Duel(picture_of(row), [row["better"]], [row["worse"]]) for row in pairs]


def group_duels(ratings: pl.DataFrame, count: int, size: int, seed: int) -> list[Duel]:
    """For up to `count` contests: `size` of the best captions, against as many of the worse ones."""
    sides = pl.col("better", "worse").unique(maintain_order=True).shuffle(seed).head(size)
    contests = all_pairs(ratings).group_by("sha256", "path").agg(sides).sort("sha256", "path").head(count)
    return [Duel(picture_of(row), row["better"], row["worse"]) for row in contests.iter_rows(named=True)]
