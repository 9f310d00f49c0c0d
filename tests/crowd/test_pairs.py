import polars as pl
import pytest

from wisecrack.ranking.crowd.pairs import all_pairs, crowd_pairs


def contest(name, ranks):
    rows = [(name, name, name, rank, str(rank), -float(rank)) for rank in ranks]
    return pl.DataFrame(rows, ["image_id", "path", "sha256", "rank", "caption", "score"], orient="row")


@pytest.mark.parametrize(
    ("ranks", "better", "worse"),
    [
        ([*range(1, 500), *range(990, 3000)], range(1, 11), range(1000, 1010)),
        (range(1, 51), range(1, 11), range(41, 51)),
        (range(1, 6), [1, 2], [4, 5]),
        ([1], [], []),
    ],
)
def test_the_bands(ranks, better, worse):
    pairs = all_pairs(contest("a", ranks).reverse()).select("better", "worse").rows()
    assert pairs == [(str(high), str(low)) for high in better for low in worse]


def test_equal_scores_or_texts_are_no_pair():
    assert all_pairs(contest("a", [1, 2]).with_columns(score=1.0)).is_empty()
    assert all_pairs(contest("a", [1, 2]).with_columns(caption=pl.lit("Hm."))).is_empty()


def test_a_sample_is_seeded_and_spread_over_the_contests():
    ratings = pl.concat([contest("a", range(1, 50)), contest("b", range(1, 50)), contest("c", [1, 2])])
    pairs = crowd_pairs(ratings, 9, seed=1)
    assert pairs.columns == ["image_id", "path", "sha256", "better", "worse"]
    assert dict(pairs["image_id"].value_counts().rows()) == {"a": 4, "b": 4, "c": 1}
    assert pairs.equals(crowd_pairs(ratings.reverse(), 9, seed=1))
    assert not pairs.equals(crowd_pairs(ratings, 9, seed=2))
    assert crowd_pairs(ratings, 1000, seed=1).n_unique() == 201
