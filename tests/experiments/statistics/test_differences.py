from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from stacko.experiments import statistics
from stacko.experiments.statistics.differences import chance_alone

TYPED = "R1 R2 R3\nG1 G2 G3\nB1 B2 B3"


def test_none_can_be_the_baseline(run):
    results = run(sweep={"tower.start": [TYPED, None]})
    differences = statistics.paired_differences(results, baseline={"tower.start": None})
    assert list(differences["tower.start"]) == [TYPED.replace("\n", " / ")]


def test_effects_find_what_each_key_adds_even_when_failures_are_lopsided(games_of):
    seeds, a, b = map(np.array, zip(*product(range(12), (2, 1), "xy"), strict=True))
    endings = np.where((a == 2) & (b == "y") & (seeds < 9), "crash", "collapse")
    lengths = 10 * seeds + 3 * a + 50 * (b == "y")
    games = games_of(seed=seeds, a=a, b=b, blocks_moved=lengths, ending=endings)
    found = statistics.effects(games, by=["a", "b"]).to_numpy().tolist()
    assert [row[:5] for row in found] == [["a", 1, 2, 12, 3], ["b", "x", "y", 12, 50]]


def test_an_effect_counts_the_games_of_a_seed_as_one_trial(games_of):
    seeds, a, b = map(np.array, zip(*product(range(12), (1, 2), "xy"), strict=True))
    games = games_of(seed=seeds, a=a, b=b, blocks_moved=10 * seeds + a * (seeds % 3))
    once = statistics.effects(games[games["b"] == "x"], by=["a"])
    twice = statistics.effects(games, by=["a", "b"]).iloc[:1]
    pd.testing.assert_frame_equal(once, twice)


@pytest.mark.parametrize(("values", "noise"), [(12, "normal"), (4, "exponential")])
def test_a_sweep_of_pure_noise_gets_a_claim_about_one_time_in_twenty(values, noise):
    runs = getattr(np.random.default_rng(1), noise)(size=(3000, 20, values))
    claims = sum(chance_alone(run - run.mean(axis=1, keepdims=True)) <= 0.05 for run in runs)
    assert 75 <= claims <= 186  # 5% of 3,000, and three standard deviations more


@pytest.mark.parametrize("lengths", [[41, 43], [30, 41, 47], [1, 9]])
def test_a_mean_of_a_few_games_has_students_interval_down_to_zero(lengths, games_of):
    row = statistics.means(games_of(blocks_moved=lengths)).iloc[0]
    low, high = stats.ttest_1samp(lengths, 0).confidence_interval()
    assert (row["low"], row["high"]) == approx((max(low, 0), high))


def test_pairing_removes_what_the_towers_share(games_of):
    towers = np.arange(0, 100, 5)
    games = games_of(
        seed=[*range(20), *range(20)],
        grip=[1] * 20 + [2] * 20,
        blocks_moved=[*towers, *(towers + 3)],
        ending=["timeout"] + ["collapse"] * 39,
    )
    assert statistics.paired_differences(games, by="grip").values[0] == approx(
        [2, 19, 3, 3 * 0.025 ** (1 / 19), 6 - 3 * 0.025 ** (1 / 19)]
    )
    reverse = statistics.paired_differences(games, by="grip", baseline={"grip": 2})
    assert list(reverse["difference"]) == [-3]
    assert list(statistics.means(games, by="grip")["failed"]) == [1, 0]


def test_safe_play_has_the_known_mean_lengths(run):
    results = run(games=150, sweep={"rules.matching": [True, False]})
    table = statistics.means(results)
    for row, known in zip(table.itertuples(), (40.84, 50.31), strict=True):
        assert row.mean == approx(known, abs=row.high - row.low)  # four standard errors
    shares = statistics.causes(results, by=[]).set_index("cause")["share"]
    assert shares["no_safe_block"] == 1


def test_games_with_other_seeds_are_compared_by_welchs_error(games_of):
    rng = np.random.default_rng(1)
    old, new = rng.normal(30, 3, 20), rng.normal(35, 9, 40)
    games = games_of(grip=[1] * 20 + [2] * 40, blocks_moved=[*old, *new])
    (row,) = statistics.effects(games, by="grip").itertuples()
    error = row.difference / stats.ttest_ind(new, old, equal_var=False).statistic
    assert row.difference == approx(new.mean() - old.mean())
    assert row.high - row.difference == approx(stats.t.ppf(0.975, 19) * error)
