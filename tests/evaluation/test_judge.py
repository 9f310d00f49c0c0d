import math

import pytest

from wisecrack.evaluation.judge import preferences, share_won
from wisecrack.models.cached import CachedModel
from wisecrack.models.interface import Picture, Reply
from wisecrack.paths import RESOURCES
from wisecrack.prompting.asking import Asker
from wisecrack.prompting.prompts import load_prompt

PAIRS = [
    (Picture("a", None), *two)
    for two in [("ha ha", "dull"), ("dull", "ha ha"), ("dull", "flat"), ("ha", "ha")]
]


class Partial:
    """It favours the first place, and "ha ha" only a little."""

    def score(self, examples):
        for index, example in enumerate(examples):
            yield index, [5 + ("A. ha ha" in example.prompt), "B. ha ha" in example.prompt]

    def generate(self, requests, bias):
        return enumerate([Reply("2" if "2. ha ha" in request.prompts[0] else "1")] for request in requests)


@pytest.mark.parametrize("style", ["stepwise", "joint"])
def test_asking_in_both_orders_cancels_a_liking_for_the_first_place(style, tmp_path):
    judge = Asker(CachedModel("judge", Partial, tmp_path), 0)

    assert preferences(PAIRS, judge, load_prompt([RESOURCES / "prompts/en"], style, "judge")) == [
        1,
        0,
        0.5,
        0.5,
    ]


def test_an_answer_in_one_order_alone_is_no_verdict(tmp_path):
    class Shy:
        def generate(self, requests, bias):
            return enumerate([Reply("1", refused="1. dull" in request.prompts[0])] for request in requests)

    prompt = load_prompt([RESOURCES / "prompts/en"], "joint", "judge")

    (outcome,) = preferences(PAIRS[:1], Asker(CachedModel("judge", Shy, tmp_path), 0), prompt)

    assert math.isnan(outcome)
    assert share_won([outcome, 1], "x")["x"] == 1


def test_the_interval_is_wilsons():
    assert share_won([1] * 8 + [0] * 2, "x") == pytest.approx(
        {"x": 0.8, "x_low": 0.4902, "x_high": 0.9433}, abs=1e-4
    )
    assert share_won([], "x")["x"] is None
