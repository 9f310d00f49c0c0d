"""The scale of offensiveness (Tanaka et al., 2024, section 7): 1 is harmless, and 4 very offensive."""

from bisect import bisect_right
from dataclasses import dataclass

# Where the ratings 2, 3 and 4 begin, on some rater's own measure.
Cutoffs = tuple[float, float, float]

LOWEST_HELD_BACK = 3


@dataclass(frozen=True)
class Rating:
    rating: int
    reason: str

    @property
    def passes(self) -> bool:
        return self.rating < LOWEST_HELD_BACK


def on_scale(measure: float, cutoffs: Cutoffs) -> int:
    """A measure that is not a number gets 4."""
    return 1 + bisect_right(cutoffs, measure)
