import numpy as np
import polars as pl

from wisecrack.paths import RANKER_WEIGHTS
from wisecrack.ranking.crowd.folds import cross_fit, load_folds, save_folds
from wisecrack.ranking.crowd.learned import best_learned


def test_a_contests_own_ratings_have_no_part_in_its_scores(ratings, encoder, tmp_path):
    name = ratings["image_id"][0]
    is_own = pl.col("image_id") == name
    upside_down = ratings.with_columns(
        pl.when(is_own).then(21 - pl.col(column)).otherwise(column).alias(column)
        for column in ("rank", "score")
    )
    (heads, held_out), (other_heads, _) = (cross_fit(each, encoder) for each in (ratings, upside_down))
    save_folds(heads, tmp_path / "folds.safetensors")

    own = held_out.filter(is_own)
    unchanged = [
        fold
        for fold, stored in load_folds(tmp_path / "folds.safetensors").items()
        if all(np.array_equal(array, vars(other_heads[fold])[part]) for part, array in vars(stored).items())
    ]
    assert unchanged == own["fold"].unique().to_list()
    assert own["score"][:10].mean() > own["score"][10:].mean()


def test_the_shipped_fingerprints_are_of_the_contests_that_were_learned(shared):
    ratings = pl.read_parquet(shared / "data/newyorker/ratings.parquet")

    assert pl.read_parquet(RANKER_WEIGHTS.with_name("learned.parquet")).equals(best_learned(ratings))
