"""Fitting sampled values to the lengths of real games."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import qmc

import stacko
from stacko.experiments import calibration
from stacko.experiments.calibration import fitted_scenario

RANGES = {"grip": (0.0, 1.0), "other": (0.0, 1.0)}


def played(grip, rng, games=None):
    return rng.gamma(8, (15 + 30 * grip) / 8, games).round()


@pytest.fixture(scope="module")
def emulator():
    x = qmc.Sobol(2, seed=1).random(1024)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calibration, "_CANDIDATES", 2048)
        return calibration.Emulator(x, played(x[:, 0], np.random.default_rng(1)), RANGES)


def test_the_intervals_hold_known_values_and_an_idle_key_stays_unknown(emulator):
    rng, held = np.random.default_rng(2), 0
    for grip in np.linspace(0, 1, 100):
        known, idle = emulator.fit(played(grip, rng, 30)).keys
        held += known.low <= grip <= known.high
        assert known.informative and known.high - known.low < 0.5
        assert idle == ("other", 0.5, 0, 1, False)
    assert held >= 89  # three standard deviations under 95


def test_the_intervals_hold_a_value_at_which_the_curve_bends(monkeypatch):
    """A cubic rounds this corner off by several times the error of its fit."""
    monkeypatch.setattr(calibration, "_CANDIDATES", 1024)

    def lengths(grip, games=None):
        return rng.normal(np.interp(grip, [0.4, 0.8], [38, 8]), 4, games).round()

    rng, held = np.random.default_rng(3), 0
    for seed in range(20):
        x = qmc.Sobol(1, seed=seed).random(128)
        emulator = calibration.Emulator(x, lengths(x[:, 0]), {"grip": (0.0, 1.0)})
        (found,) = emulator.fit(lengths(0.4, 100)).keys
        held += found.low is not None and found.low <= 0.4 <= found.high
    assert held >= 16  # three standard deviations under 19


@pytest.mark.parametrize("lengths", [[80, 95, 70] * 5, [2, 3, 4] * 5, [30] * 30, [2, 58] * 15])
def test_games_too_long_too_short_too_alike_or_too_varied_do_not_fit(emulator, lengths):
    found = emulator.fit(np.array(lengths, float))
    assert not found.fits and found.keys[0] == ("grip", None, None, None, False)
    if np.mean(lengths) == 30:
        assert found.more_varied == (len(set(lengths)) > 1)


def test_one_game_tells_next_to_nothing(emulator):
    found = emulator.fit(np.array([28.0]))
    assert found.fits and not found.keys[0].informative


def test_a_fitted_scenario_keeps_measured_blocks_and_a_hand_unlike_its_model(run):
    measured = Path(__file__).parents[1] / "samples/measured-blocks.csv"
    settings = {"blocks.measured": measured, "hand.model": "flick", "hand.reflex_s": 0.075}
    results = run(games=1, settings=settings, sample={"tower.layers": [3, 4]})
    estimate = calibration.KeyEstimate("tower.layers", 3, 3, 3, True)
    found = calibration.Calibration(True, [estimate], 1, 4.0, 1, (3.0, 5.0), (4.0, 4.0), False)
    Path("ideal.toml").write_text(fitted_scenario(results, found))
    expected = stacko.load_scenario("ideal", settings | {"tower.layers": 3})
    read = stacko.load_scenario("ideal.toml", {"description": expected.description})
    assert read.model_dump() == expected.model_dump()
