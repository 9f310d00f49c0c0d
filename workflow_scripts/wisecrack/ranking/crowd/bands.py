"""The groups of people's captions that "Humor in AI" (Zhang et al., 2024) sets a system against."""

import polars as pl

from wisecrack.ranking.crowd.pairs import BAND

BANDS = {"top10": "Top ten", "rank200": "Rank 200", "rank1000": "Rank 1,000", "median": "Median"}


def bands(ratings: pl.DataFrame) -> dict[str, list[str]]:
    """Of one contest, best first: ten captions in each band, or a third of them all if that is fewer.

    A contest lacks the bands that its ranks do not reach.
    """
    ranked = ratings.sort("rank")
    size, last = max(1, min(BAND, ranked.height // 3)), ranked["rank"][-1]
    starts = dict(zip(BANDS, (1, 200, 1000, (last - size) // 2 + 1), strict=True))
    groups = {name: ranked.filter(pl.col("rank") >= start).head(size) for name, start in starts.items()}
    return {name: group["caption"].to_list() for name, group in groups.items() if group.height}
