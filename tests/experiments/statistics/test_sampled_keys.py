"""Sensitivity, on functions whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import qmc

from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.statistics.sampled_keys import Sensitivity

KEYS = ["a", "b", "c"]


def sampled(function, noise, trials=2048, seed=1):
    x = qmc.Sobol(3, seed=seed).random(trials)
    y = function(*x.T) + np.random.default_rng(seed).normal(0, noise, trials)
    return pd.DataFrame(x, columns=KEYS).assign(y=y)


def found_in(table):
    return statistics.sensitivity(table, measure="y", keys=KEYS).set_index("key")


def test_ishigamis_function_has_its_published_shares():
    """Its variance is 13.84, of which the keys explain 4.346, 6.125 and nothing."""

    def ishigami(*shares):
        a, b, c = (np.pi * (2 * share - 1) for share in shares)
        return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)

    found = found_in(sampled(ishigami, 2, trials=8192))
    assert list(found.index) == ["b", "a", "c"]
    assert list(found["share"]) == approx([6.125 / 17.84, 4.346 / 17.84, 0], abs=0.02)


def test_a_peak_has_a_share_though_its_ends_are_level():
    found = found_in(sampled(lambda a, b, c: 12 * a * (1 - a) - 2 * b, 1))
    total = 0.8 + 1 / 3 + 1
    assert list(found["share"]) == approx([0.8 / total, 1 / 3 / total, 0], abs=0.03)
    assert list(found["effect"]) == approx([0, -2, 0], abs=0.4)


def test_a_narrow_peak_shows_too():
    found = found_in(sampled(lambda a, b, c: 5 * np.exp(-(((c - 0.3) / 0.05) ** 2)), 1))
    variance = 25 * 0.05 * (np.pi / 2) ** 0.5 - (5 * 0.05) ** 2 * np.pi
    assert found["share"]["c"] == approx(variance / (variance + 1), abs=0.05)


def test_intervals_hold_a_curved_effect_and_noise_seldom_makes_a_key_clear():
    held = claimed = 0
    for seed in range(100):
        table = sampled(lambda a, b, c: 6 * a**3, 2, trials=128, seed=seed)
        found = Sensitivity(table, "y", dict.fromkeys(KEYS, (0, 1)))
        row = found.table.set_index("key").loc["a"]
        held += row["low"] <= 6 <= row["high"]
        claimed += bool({"b", "c"} & set(found.clear(0.05)))
    assert held >= 89 and claimed <= 11  # three standard deviations from 95 and from 5


def test_whole_numbers_and_copies_of_a_trial():
    table = sampled(lambda a, b, c: 3 * (a > 0.5), 1, trials=256)
    table = table.assign(a=table["a"].round().astype(int), c=1, seed=table.index)
    once, thrice = found_in(table), found_in(pd.concat([table] * 3))
    assert once.loc["a", "effect"] == approx(3, abs=0.4)
    assert list(once.loc["c"]) == [0, 0, 0, 0]
    assert thrice[["low", "high"]].to_numpy() == approx(once[["low", "high"]].to_numpy())


def test_too_few_trials_give_no_numbers():
    assert found_in(sampled(lambda a, b, c: a, 1, trials=8)).isna().all(axis=None)


@pytest.mark.parametrize(
    ("keys", "words"),
    [(None, "name the keys"), (["d"], "no column 'd'"), (["s"], "finite numbers")],
)
def test_bad_keys_are_named(keys, words):
    with pytest.raises(InputError, match=words):
        statistics.sensitivity(sampled(lambda a, b, c: a, 1, 16).assign(s="x"), "y", keys)


def test_the_ends_of_a_step_are_found_though_a_spline_swings_there():
    table = pd.DataFrame({"a": np.linspace(0, 1, 30)}).eval("y = 1.0 * (a > 0.5)")
    (row,) = statistics.sensitivity(table, "y", "a").itertuples()
    assert row.low < 1 < row.high and row.effect == approx(1, abs=0.1)
