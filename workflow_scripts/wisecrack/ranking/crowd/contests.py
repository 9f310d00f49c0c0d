"""One picture's ratings, as the numbers that the heads are fitted to."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import ndtri

from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.junk import make_junk
from wisecrack.ranking.crowd.text import phrases, tidy

# The encoder reads the best captions, whose ratings rest on the most votes, and an even sample of the rest.
BEST, OTHERS = 300, 400
JUNK = 56


@dataclass(frozen=True)
class RatedContest:
    phrases: csr_array  # of every caption, best first
    merits: np.ndarray
    sample: np.ndarray  # the places of those that have features
    features: np.ndarray
    junk: np.ndarray

    @classmethod
    def of(
        cls, ratings: pl.DataFrame, encoder: Encoder, sample: np.ndarray | None = None, junk: int = JUNK
    ) -> Self:
        """`ratings` are in the order of their ranks."""
        texts = [tidy(caption) for caption in ratings["caption"]]
        sample = sample_of(len(texts), BEST, OTHERS) if sample is None else sample
        sampled = [texts[place] for place in sample]
        spoilt = encoder.features(make_junk(sampled, junk))
        return cls(phrases(texts), _merits(ratings), sample, encoder.features(sampled), spoilt)


def sample_of(count: int, best: int, others: int) -> np.ndarray:
    places = np.arange(count)
    rest = max(count - best, 1)
    return places[(places < best) | ((places - best) * others % rest < others)]


def _merits(ratings: pl.DataFrame) -> np.ndarray:
    """Normal quantiles of the ranks, so that all contests and rating scales count alike."""
    rank = pl.col("rank").cast(pl.Float64)
    shares = ratings.select((rank.mean().over("score") - 0.5) / rank.max()).to_series()
    return np.asarray(-ndtri(shares.to_numpy()), dtype=np.float32)
