"""Fitting sampled values to the lengths of real games."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import qmc

import stacko
from stacko.errors import InputError
from stacko.experiments import calibration
from stacko.experiments.calibration import fitted_scenario
from stacko.inputs.game_lengths import read_lengths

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


@pytest.mark.parametrize("lengths", [[80, 95, 70] * 5, [2, 3, 4] * 5, [30] * 30, [2, 58] * 15])
def test_games_too_long_too_short_too_alike_or_too_varied_do_not_fit(emulator, lengths):
    found = emulator.fit(np.array(lengths, float))
    assert not found.fits and found.keys[0] == ("grip", None, None, None, False)


def test_one_game_tells_next_to_nothing(emulator):
    found = emulator.fit(np.array([28.0]))
    assert found.fits and not found.keys[0].informative


@pytest.fixture(scope="module")
def layers(tmp_path_factory):
    sample = {"tower.layers": [3, 9], "blocks.gap_mm": [0.5, 1]}
    path = tmp_path_factory.mktemp("calibration") / "layers.sqlite"
    return stacko.run(
        "ideal", games=128, seed=1, sample=sample, out=path, workers=1, progress=False
    )


def test_the_command_finds_the_height_of_a_tower_and_writes_its_scenario(cli, run, layers):
    run(games=30, seed=2, settings={"tower.layers": 6}).export("real.csv")
    line = ("calibrate", layers.path, "--observed", "real.csv", "--to", "ours.toml")
    found = json.loads(cli(*line, "--json").out)
    assert found["fits"]
    assert [(key["estimate"], key["informative"]) for key in found["keys"]] == [
        (6, True),
        (0.75, False),
    ]
    scenario = stacko.load_scenario("ours.toml")
    assert (scenario.tower.layers, scenario.physics.engine, scenario.players[0]) == (
        6,
        "ideal",
        "safe",
    )
    assert scenario.with_settings({"hand.model": "flick"}).hand.reflex_s == 0
    assert "These games tell nothing about blocks.gap_mm" in cli(*line).out


def test_no_scenario_is_written_without_a_fit_or_over_anothers_file(cli, layers):
    Path("real.csv").write_text("blocks_moved\n70\n80\n")
    line = ("calibrate", layers.path, "--observed", "real.csv", "--to", "ours.toml")
    assert "No sampled values fit: your games are too long" in cli(*line).out
    assert not Path("ours.toml").exists()
    Path("ours.toml").write_text("players = 2")
    assert "is not replaced" in cli(*line).err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "no key was sampled"),
        ({"sample": {"tower.layers": [3, 4]}}, "it takes 30"),
        ({"sample": {"tower.layers": [3, 4]}, "sweep": {"players": [2, 3]}}, "vary players too"),
    ],
)
def test_an_experiment_that_cannot_be_fitted_is_refused(cli, run, options, words):
    Path("real.csv").write_text("blocks_moved\n7\n")
    ran = cli("calibrate", run(out="x.sqlite", **options).path, "--observed", "real.csv")
    assert ran.code == 2 and words in ran.err


def lengths_in(text):
    Path("real.csv").write_text(text, encoding="utf-8")
    return read_lengths("real.csv", "blocks_moved")


@pytest.mark.parametrize(
    "text",
    [
        "Blocks moved\n1.2E+01\n\n7.0\n# 30\n",
        "Our games\n\ndate;Blocks Moved (count);winner\n1.2.;12;Max\n;;\n2.2.;7,0;\n",
        '| game | blocks_moved |\n|---|---|\n| #1 | 12 blocks |\n| #2 | "7" |\n',
        "game\tblocks_moved\n1\t12\ngame\tblocks_moved\n2\t7\nplayed at the kitchen table\n",
    ],
)
def test_lengths_are_read_as_people_type_them(text):
    assert lengths_in(text) == [12, 7]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("12\n7\n", "no column is headed blocks_moved"),
        ("blocks_moved\n", "no games"),
        ("blocks_moved\n12\n-7\n", "line 3: '-7' is not a whole number"),
        ("blocks_moved\n12.5\n", "line 2: '12.5'"),
        ("blocks_moved\n12,7\n", "line 2 has more cells"),
        ("game,blocks_moved\n1,12\n2,\n", "line 3: there is no length"),
        ("game,blocks_moved\n1,12\nTotal,12\n", "line 3 says 'Total'"),
        ('blocks_moved,note\n12,"close\n7,\n', "line 2 opens a quote"),
        ("blocks_moved,Blocks moved\n1,2\n", "two columns"),
    ],
)
def test_a_length_that_is_in_doubt_is_refused_by_its_line(text, words):
    with pytest.raises(InputError, match=words):
        lengths_in(text)


@given(
    st.lists(st.integers(0, 999), min_size=1), st.sampled_from(",;\t"), st.text("ab #'", max_size=9)
)
def test_every_game_is_read_whatever_its_note(lengths, mark, note):
    rows = [("blocks_moved", "note"), *((length, note) for length in lengths)]
    assert lengths_in("\n".join(mark.join(map(str, row)) for row in rows)) == lengths


def test_a_fitted_scenario_keeps_measured_blocks_and_a_hand_unlike_its_model(run):
    measured = Path(__file__).parents[1] / "samples/measured-blocks.csv"
    settings = {"blocks.measured": measured, "hand.model": "flick", "hand.reflex_s": 0.075}
    results = run(games=1, settings=settings, sample={"tower.layers": [3, 4]})
    estimate = calibration.KeyEstimate("tower.layers", 3, 3, 3, True)
    found = calibration.Calibration(True, [estimate], 1, 4.0, 1, (3.0, 5.0))
    Path("ideal.toml").write_text(fitted_scenario(results, found))
    expected = stacko.load_scenario("ideal", settings | {"tower.layers": 3})
    read = stacko.load_scenario("ideal.toml", {"description": expected.description})
    assert read.model_dump() == expected.model_dump()
