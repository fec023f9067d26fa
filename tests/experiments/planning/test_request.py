"""Experiments with measured blocks."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.planning.request import read_request

QUICK = {"games": 1, "seed": 0, "workers": 1, "progress": False}


def test_sets_are_swept_from_beside_the_file_stored_and_not_mixed(tmp_path, report):
    folder, out = tmp_path / "mine", tmp_path / "x.sqlite"
    folder.mkdir()
    (folder / "low.csv").write_text("height_mm\n" + "14\n" * 45)
    plan = folder / "plan.toml"
    plan.write_text('physics.engine = "ideal"\n[sweep]\n"blocks.measured" = ["low.csv", "none"]')
    results = stacko.run(plan, out=out, **QUICK)
    assert results.games["blocks.measured"][0] == str(folder / "low.csv")
    (folder / "low.csv").write_text("height_mm\n" + "14.5\n" * 45)
    with pytest.raises(InputError, match=r"blocks\.height_mm: 14; 15 in the file, 14\.5; 15 now"):
        stacko.run(plan, out=out, **QUICK)
    shutil.rmtree(folder)
    assert stacko.load(out).record(0).scenario.blocks.measured.height_mm == (14,) * 45
    assert "low.csv" in report(out, only=[])


def test_setting_a_swept_key_holds_it(run):
    results = run("rule-options", games=1, settings={"rules.draw_two": "any"})
    assert results.by == ["rules.matching"]
    assert results.record(0).scenario.rules.draw_two == "any"


def test_a_swept_count_that_is_held_keeps_the_scenarios_agents(run):
    text = 'players = ["safe", "random"]\nphysics.engine = "ideal"\nsweep.players = [2, 3]'
    Path("mine.toml").write_text(text)
    held = run("mine.toml", games=1, settings={"players": 3})
    assert list(held.games["seating"]) == ["safe,random,safe"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("games = 5", r"games belongs in the \[experiment\] table"),
        ("[Sweep]\nplayers = [2, 3]", "did you mean sweep"),
        ("[experiments]\ngames = 5", "did you mean experiment"),
    ],
)
def test_a_misplaced_part_of_a_plan_is_named(run, text, words):
    Path("mine.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        run("mine.toml")


def test_players_replace_the_files_lineups_and_still_rotate(run):
    results = run(
        "tournament", games=1, players="safe,random", settings={"physics.engine": "ideal"}
    )
    assert list(results.games["seating"]) == ["safe,random", "random,safe"]


def test_a_scenario_object_keeps_every_setting(run):
    changes = {"tower.set": ["R1", "G2", "B3"] * 2, "tower.layers": 15}
    scenario = stacko.load_scenario("ideal", changes)
    assert run(scenario).record(0).scenario == scenario
    swept = run(scenario, games=1, sweep={"tower.layers": np.arange(4, 6)}, lineups=["safe,safe"])
    assert list(swept.games["start_height"]) == [4, 5]


def test_a_version_1_plan_runs(run):
    results = run(Path(__file__).parents[2] / "samples" / "experiment-v1.toml", games=None)
    assert len(results.games) == 2 * 2 * (2 + 3)  # trials, heights and seatings
    assert results.by == ["tower.layers", "blocks.gap_mm", "lineup"]


def test_flags_replace_what_a_file_says_of_a_key(run):
    Path("mine.toml").write_text(
        'players = ["safe", "safe"]\nphysics.engine = "ideal"\n'
        '[sample]\ntower.layers = [3, 6]\n"blocks.gap_mm" = [1, 2]'
    )
    assert list(run("mine.toml", settings={"tower.layers": 3}).sample) == ["blocks.gap_mm"]
    assert run("mine.toml", sweep={"tower.layers": [3, 4]}).by == ["tower.layers"]
    assert stacko.load_scenario("mine.toml").tower.layers == 15


def test_measured_blocks_replace_the_ranges_of_what_was_measured():
    Path("set.csv").write_text("height_mm\n14.9\n15.1\n")
    usual = read_request("assumptions", {}).sample
    held = read_request("assumptions", {"blocks.measured": "set.csv"}).sample
    assert usual.keys() - held.keys() == {"blocks.height_mm", "blocks.height_sd_mm"}
