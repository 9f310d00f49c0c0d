"""Pairs of captions on which the crowd is clear: one of the ten best, and one ranked 1000 to 1009."""

import numpy as np
import polars as pl

BAND, LAST_RANK = 10, 1009


def all_pairs(ratings: pl.DataFrame) -> pl.DataFrame:
    """Each contest's ten best against its last ten up to rank 1009, or its halves if it has under twenty.

    Two captions with the same score or the same text are no pair.
    """
    ranked = ratings.filter(pl.col("rank") <= LAST_RANK).sort("image_id", "rank")
    place, size = pl.int_range(pl.len()).over("image_id"), pl.len().over("image_id")
    band = pl.min_horizontal(BAND, size // 2)
    best = ranked.filter(place < band).select("image_id", "path", "sha256", "score", better="caption")
    rest = ranked.filter(place >= size - band).select("image_id", lower="score", worse="caption")
    pairs = best.join(rest, "image_id", maintain_order="left_right")
    clear = pairs.filter(pl.col("score") > pl.col("lower"), pl.col("better") != pl.col("worse"))
    return clear.drop("score", "lower")


def crowd_pairs(ratings: pl.DataFrame, count: int, seed: int) -> pl.DataFrame:
    """Up to `count` of `all_pairs`. Every contest gives one before any gives a second, and so on."""
    pairs = all_pairs(ratings)
    shuffled = pairs[np.random.default_rng(seed).permutation(pairs.height)]
    return shuffled.sort(pl.int_range(pl.len()).over("image_id"), maintain_order=True).head(count)
