"""What the tests of both papers' claims share: paired differences of blind ratings, and their tables."""

from pathlib import Path

import polars as pl
from scipy.stats import ttest_1samp


def ratings_in(folder: Path, lowest: float) -> pl.DataFrame:
    """The readers' means for each system's first caption of each picture. A failure gets the `lowest`."""
    files = sorted(folder.glob("sheet/ratings_*.csv"))
    readers = pl.concat(
        (pl.read_csv(path, infer_schema_length=None) for path in files), how="vertical_relaxed"
    )
    key = pl.read_csv(folder / "key.csv").filter(place=1).select("system", "image", "number")
    if unrated := set(key["number"].drop_nulls()) - set(readers["number"]):
        raise SystemExit(f"nobody rated caption {min(unrated)}")
    means = readers.group_by("number").mean()
    return key.join(means, "number", "left", maintain_order="left").drop("number").fill_null(lowest)


def rating_difference(ratings: pl.DataFrame, system: str, other: str, criterion: str = "rating") -> str:
    """With its 95% interval, on the pictures that both were given."""
    both = ratings.filter(system=system).join(ratings.filter(system=other), "image")
    differences = (both[criterion] - both[f"{criterion}_right"]).to_numpy()
    low, high = ttest_1samp(differences, 0).confidence_interval()
    return f"{differences.mean():+.2f} ({low:+.2f} to {high:+.2f})"


def markdown(title: str, rows: list[dict[str, str]]) -> str:
    lines = [[*rows[0]], ["---"] * len(rows[0]), *([*row.values()] for row in rows)]
    return "\n".join([f"{title}\n", *(f"| {' | '.join(line)} |" for line in lines), ""])
