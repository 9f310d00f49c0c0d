"""Tells the captions that a ranker learned were among the best, and so cannot judge fairly."""

import zlib
from collections.abc import Iterable

import polars as pl

from wisecrack.ranking.crowd.text import bare

BEST = 100


def fingerprints(captions: Iterable[str]) -> pl.Series:
    return pl.Series("fingerprint", [zlib.crc32(bare(caption).encode()) for caption in captions], pl.UInt32)


def best_learned(ratings: pl.DataFrame) -> pl.DataFrame:
    return fingerprints(ratings.filter(pl.col("rank") <= BEST)["caption"]).unique().sort().to_frame()
