import numpy as np
import pandas as pd
import pytest

from studies.assumed_pulls import settings_of
from studies.halves import ASSUMED, by_halves, mean_by_trial


def test_a_figure_that_one_key_decides_is_at_its_extremes_in_that_keys_halves():
    rng = np.random.default_rng(0)
    sampled = pd.DataFrame({"acts": rng.uniform(2, 4, 200), "idle": rng.uniform(0, 1, 200)})
    values = (10 * (sampled["acts"] < 3)).repeat(2).iloc[50:]
    halves = by_halves(values, sampled, {"acts": (2, 4), "idle": (0, 1)})["mean"]
    assert halves.iloc[[0, -1]].to_dict() == {
        "the upper half of acts": 0,
        "the lower half of acts": 10,
    }


def test_rows_that_repeat_a_trial_do_not_narrow_the_interval():
    values = pd.Series([0, 1] * 200)
    mean, low, high = mean_by_trial(values.repeat(9))
    assert mean == 0.5
    assert (high - low) / 2 == pytest.approx(1.96 * 0.5 / 20, rel=0.1)


def test_the_assumed_values_fill_each_range_evenly():
    sampled = pd.DataFrame(map(settings_of, range(16)))
    for key, ends in ASSUMED.items():  # as the first 16 of a Sobol' sequence do
        assert np.histogram(sampled[key], 16, ends)[0].tolist() == [1] * 16, key
