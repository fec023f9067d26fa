import json
from pathlib import Path

import pytest

import stacko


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
    edited = Path("ours.toml").read_text() + "[table]\nfriction = 0.4\n"
    Path("ours.toml").write_text(edited)
    assert "is not replaced" in cli(*line).err and Path("ours.toml").read_text() == edited


def test_games_of_the_right_length_are_told_how_their_spread_is_wrong(cli, layers):
    Path("real.csv").write_text("blocks_moved\n" + "1\n25\n" * 20)
    said = " ".join(cli("calibrate", layers.path, "--observed", "real.csv").out.split())
    assert "are more varied than" in said and "1 the shortest and 25 the longest" in said


def test_no_scenario_is_written_without_a_fit_or_over_anothers_file(cli, folder, layers):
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
