"""Tests EGRM's claims on blind ratings of the results of egrm.yaml.

python benchmarks/claims/egrm.py RATING

RATING is a folder of benchmarks/funniness.py, rated by egrm_instructions.md.
"""

import argparse
from pathlib import Path

import polars as pl
from paired import markdown, rating_difference, ratings_in

CRITERIA = ["sarcasticness", "relation", "humor", "grammaticality", "overall"]


def main(rating: Path) -> None:
    ratings = ratings_in(rating, lowest=0)
    means = (
        ratings.drop("image")
        .group_by("system", maintain_order=True)
        .agg(pl.all().mean().round(2), pictures=pl.len())
    )
    print(markdown("Means", means.cast(pl.String).to_dicts()))
    rows = [
        {"against": other, **{each: rating_difference(ratings, "egrm", other, each) for each in CRITERIA}}
        for other in means["system"]
        if other != "egrm"
    ]
    print(markdown("EGRM's lead", rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rating", type=Path)
    main(**vars(parser.parse_args()))
