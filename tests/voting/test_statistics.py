from itertools import permutations
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.voting.statistics import interval_alpha, mean_and_error, nominal_alpha


def alpha_by_definition(units, distance):
    units = [unit for unit in units if len(unit) > 1]
    pooled = [value for unit in units for value in unit]
    if len(set(pooled)) < 2:
        return None
    within = sum(distance(a, b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
    return 1 - within / len(pooled) / mean(distance(a, b) for a, b in permutations(pooled, 2))


@given(st.lists(st.lists(st.sampled_from([0, 0.1, 2.5, 4.3, 5]), max_size=5), max_size=6))
def test_alpha_follows_its_definition_over_pairs(units):
    assert interval_alpha(units) == pytest.approx(alpha_by_definition(units, lambda a, b: (a - b) ** 2))
    assert nominal_alpha(units) == pytest.approx(alpha_by_definition(units, lambda a, b: a != b))


def test_alpha_is_one_for_full_agreement_and_undefined_without_variety():
    assert nominal_alpha(["aaa", "bb", "c"]) == 1
    assert interval_alpha([[4.3] * 3, [4.3] * 7]) is None


def test_one_picture_has_no_standard_error():
    assert mean_and_error("x", [1, 3]) == {"x": 2, "x_se": 1}
    assert mean_and_error("x", [1]) == {"x": 1, "x_se": None}
