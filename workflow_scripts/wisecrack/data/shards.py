"""Divides a run's pictures into shards that stay the same when a picture is added."""

import math

import polars as pl

from wisecrack.data.store import digest


def within_sample(pictures: pl.DataFrame, most_train: int | None, seed: int) -> pl.DataFrame:
    """Leave out the train pictures beyond a seeded sample, in which a new picture displaces one at most."""
    train = sorted(set(pictures.filter(split="train")["sha256"]), key=lambda sha256: digest([seed, sha256]))
    beyond = train[most_train or len(train) :]
    return pictures.filter(~pl.col("sha256").is_in(beyond).fill_null(False))


def shard_names(group: str, pictures: int, size: int) -> list[str]:
    """A power of two of them, so that their number changes only when the pictures have doubled."""
    count = 2 ** math.ceil(math.log2(max(1, pictures / size)))
    return [f"{group}-{number}" for number in range(count)]


def shard_of(names: list[str]) -> pl.Expr:
    """By the hash's last digits, since its first ones decide the split. Copies share a shard."""
    number = pl.col("sha256").str.tail(8).str.to_integer(base=16).fill_null(0) % len(names)
    return number.replace_strict(range(len(names)), names, return_dtype=pl.String)
