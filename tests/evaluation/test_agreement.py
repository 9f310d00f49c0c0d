import math

import polars as pl
import pytest

from wisecrack.evaluation.agreement import Agreement
from wisecrack.evaluation.funniness import sign_test
from wisecrack.evaluation.judges import Duel
from wisecrack.models.interface import Picture
from wisecrack.ranking.crowd.bands import bands


class Told:
    def __init__(self, outcomes):
        self.outcomes = lambda duels: outcomes


def agreement(outcomes, contests):
    return Agreement.of(Told(outcomes), [Duel(Picture(str(each), None), ["a"], ["b"]) for each in contests])


def test_many_pairs_of_few_contests_prove_little():
    outcomes = [1.0] * 200 + [0.0] * 100

    assert agreement(outcomes, range(300)).doubt("pairs") is None
    assert "67% of 300 pairs" in agreement(outcomes, [place // 100 for place in range(300)]).doubt("pairs")


def test_a_judge_that_never_answers_is_doubted():
    assert "answered for none" in agreement([math.nan], [0]).doubt("pairs")


@pytest.mark.parametrize(
    ("differences", "p"),
    [([1] * 9 + [-1], 22 / 1024), ([0.5, 0.5, 0, math.nan], 0.5), ([0, 0], 1), ([math.nan], None)],
)
def test_the_sign_test_leaves_out_ties_and_gaps(differences, p):
    assert sign_test(differences) == pytest.approx(p)


@pytest.mark.parametrize(
    ("ranks", "ends"),
    [
        (
            range(1, 5001),
            {"top10": (1, 10), "rank200": (200, 209), "rank1000": (1000, 1009), "median": (2496, 2505)},
        ),
        (range(1, 301), {"top10": (1, 10), "rank200": (200, 209), "median": (146, 155)}),
        (range(1, 7), {"top10": (1, 2), "median": (3, 4)}),
    ],
)
def test_the_bands_of_people(ranks, ends):
    ratings = pl.DataFrame({"rank": ranks, "caption": map(str, ranks)}).reverse()

    assert {name: (int(own[0]), int(own[-1])) for name, own in bands(ratings).items()} == ends
