from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stacko import intervals


@given(st.integers(4, 60), st.integers(3, 60))
@settings(max_examples=40)
def test_independent_games_get_the_plain_wilson_interval(scipys_wilson, wins, losses):
    share = intervals.proportion(+Counter({(1, 1): wins, (0, 1): losses + 1}))
    assert share[1:] == approx(scipys_wilson(wins, wins + losses + 1))


def test_a_few_hits_get_poissons_bound_on_the_near_side(scipys_wilson):
    """Brown, Cai and DasGupta (2001) give 0.0513 hits for one."""
    share = intervals.proportion(Counter({(1, 1): 1, (0, 1): 99}))
    assert share[1:] == approx((0.0513 / 100, scipys_wilson(1, 100)[1]), rel=1e-3)
    assert intervals.proportion(Counter({(0, 1): 9}))[1:] == approx(scipys_wilson(0, 9))


def test_a_rare_outcomes_interval_holds_the_exact_one_of_its_count():
    found = intervals.mean(Counter({(0, 1): 998, (10, 1): 2}), least=0)
    low, high = stats.binomtest(2, 1000).proportion_ci()
    assert found.low <= 10 * low and 10 * high <= found.high <= 15 * high


@pytest.mark.parametrize("trials", [3, 5, 10])
def test_a_share_from_a_few_trials_of_many_games_is_covered(trials):
    rng = np.random.default_rng(3)
    wins = rng.binomial(9, rng.beta(1, 2, (1000, trials)))  # the mean share is a third
    found = (intervals.proportion(Counter((count, 9) for count in row)) for row in wins)
    assert sum(low <= 1 / 3 <= high for _, low, high in found) >= 929  # 95%, less 3 deviations


def test_intervals_cover_a_known_mean():
    rng = np.random.default_rng(1)
    samples = (Counter((value, 1) for value in rng.poisson(4, 15)) for _ in range(300))
    covered = sum(low <= 4 <= high for _, low, high in map(intervals.mean, samples))
    assert 274 <= covered <= 296  # 95% of 300, give or take three standard deviations


@pytest.mark.parametrize("count", [200, 3000])
def test_a_means_interval_is_students_for_normal_values(count):
    values = np.random.default_rng(2).normal(10, 2, count)
    found = intervals.mean(Counter((value, 1) for value in values))
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == approx((low, high), abs=0.04 * (high - low))
