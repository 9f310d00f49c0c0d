import numpy as np
import pytest
from scipy import stats

from wisecrack.evaluation.intervals import Estimate, jackknife_subsets


def estimate_mean(values, seed=0):
    subsets = jackknife_subsets(len(values), seed)
    return Estimate(subsets, np.array([values[keep].mean() for keep in subsets]))


@pytest.mark.parametrize("n", [2, 12, 59, 100, 393, 3001])
def test_left_out_groups_are_equal_and_disjoint(n):
    everything, *others = jackknife_subsets(n, seed=0)
    left_out = ~np.array(others)
    assert everything.all()
    assert len(set(left_out.sum(axis=1))) == 1
    assert left_out.sum(axis=0).max() == 1
    assert left_out.sum() > 0.9 * n


def test_the_interval_of_a_mean_is_students():
    values = np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert estimate_mean(values).interval(-10, 10) == pytest.approx(expected)


@pytest.mark.parametrize("n", [100, 1234])
def test_groups_leave_the_variance_unbiased(n):
    draws = np.random.default_rng(0).normal(size=(400, n))
    variances = [estimate_mean(values, seed).standard_error ** 2 for seed, values in enumerate(draws)]
    assert np.mean(variances) == pytest.approx(1 / n, rel=0.06)


def test_pairing_cancels_shared_noise():
    values = np.random.default_rng(0).normal(size=100)
    difference = estimate_mean(values + 0.1) - estimate_mean(values)
    assert difference.interval(-1, 1) == pytest.approx((0.1, 0.1))


def test_the_interval_stays_in_range():
    assert estimate_mean(np.array([0.0, 1.0, 1.0])).interval(0, 1) == (0, 1)
