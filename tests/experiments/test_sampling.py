"""Experiments in which each trial has its own values."""

import shlex
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import qmc

import stacko
from stacko.errors import InputError
from stacko.experiments import statistics
from stacko.experiments.planning.request import read_request
from stacko.experiments.planning.varied_keys import Sample, parse_samples, read_ranges
from stacko.inputs.overrides import flattened

RANGES = {"tower.layers": [3, 6], "blocks.gap_mm": [1, 2]}


def test_the_trials_fill_the_ranges_evenly_and_share_their_values_between_points(run):
    results = run(games=16, sample=RANGES, sweep={"rules.matching": [True, False]})
    games = results.games
    assert (games.groupby("trial")[list(RANGES)].nunique() == 1).all(axis=None)
    trials = games[games["point"] == 0]
    assert trials["tower.layers"].value_counts().to_dict() == {3: 4, 4: 4, 5: 4, 6: 4}
    assert sorted((16 * (trials["blocks.gap_mm"] - 1)).astype(int)) == list(range(16))
    assert list(games["start_height"]) == list(games["tower.layers"])
    assert results.sample == {"tower.layers": (3, 6), "blocks.gap_mm": (1.0, 2.0)}
    results.export("x.csv")
    assert list(statistics.means(pd.read_csv("x.csv"))["games"]) == [16, 16]


def test_a_trials_values_are_sobols_however_far_on_and_whatever_the_order_of_the_keys():
    points = qmc.Sobol(2, seed=7).random(2**20)
    for trial in (0, 4095, 4096, 999_999):
        values = Sample({"b": (0.0, 1.0), "a": (0.0, 1.0)}).at(7, trial)
        assert [values["a"], values["b"]] == pytest.approx(points[trial], abs=1e-6)


@pytest.mark.parametrize(
    ("scenario", "key", "ends"),
    [
        ("ideal", "tower.layers", [3, 9]),
        ("cards", "forget_uno", [0, 1]),
        ("single-pull", "pull.blocks_moved", [0, 9]),
    ],
)
def test_a_record_has_its_trials_values_and_the_command_plays_it_again(
    run, cli, scenario, key, ends
):
    settings = {"physics.engine": "ideal"} if scenario == "single-pull" else {}
    results = run(scenario, games=2, sample={key: ends}, settings=settings)
    record, value = results.record(1), results.games[key][1]
    if scenario == "single-pull":
        assert sum(at.layer > 15 for at, _ in record.tower.items()) == value
    else:
        play = stacko.cards.play if scenario == "cards" else stacko.play
        assert record == play(scenario, seed=record.seed, settings={key: value})
    assert cli(*shlex.split(results.command)[1:-1], "again.sqlite", "--workers", 1).code == 0
    assert stacko.load("again.sqlite").games.equals(results.games)


def test_flags_replace_what_a_file_says_of_a_key(run):
    Path("mine.toml").write_text(
        'players = ["safe", "safe"]\nphysics.engine = "ideal"\n'
        '[sample]\ntower.layers = [3, 6]\n"blocks.gap_mm" = [1, 2]'
    )
    assert list(run("mine.toml", settings={"tower.layers": 3}).sample) == ["blocks.gap_mm"]
    assert run("mine.toml", sweep={"tower.layers": [3, 4]}).by == ["tower.layers"]
    assert stacko.load_scenario("mine.toml").tower.layers == 15


def test_other_ranges_do_not_resume(run):
    run(sample=RANGES, out="x.sqlite")
    with pytest.raises(InputError, match="sampled from 3 to 6 in the file, sampled from 4 to 6"):
        run(sample=RANGES | {"tower.layers": [4, 6]}, out="x.sqlite")


def test_a_lost_game_keeps_its_values(run):
    games = run(games=1, sample=RANGES, players="trouble:Waits,safe", time_limit_s=0.1).games
    assert games["ending"][0] == "timeout"
    assert games[list(RANGES)].equals(run(games=1, sample=RANGES).games[list(RANGES)])


def test_a_key_that_is_ignored_among_others_is_named(run):
    (warning,) = run(sample=RANGES | {"blocks.friction": [0.2, 0.4]}).warnings
    assert warning == "blocks.friction is sampled, but the ideal engine ignores it"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("ideal --sample tower.layers=9", "LOW:HIGH"),
        ("ideal --sample tower.layers=9:4", "low end first"),
        ("ideal --sample tower.layers=4:4", "set the key"),
        ("ideal --sample tower.layers=4:nan", "two numbers"),
        ("ideal --sample tower.layers=4.5:9", "whole number"),
        ("ideal --sample tower.layers=4:101", "from 2 to 100"),
        ("ideal --sample tower.layer=4:9", "did you mean tower.layers"),
        ("ideal --sample rules.matching=0:1", "not a number"),
        ("ideal --sample players=2:4", "sweep it"),
        ("ideal --sample tower.layers=4:9 --set tower.layers=5", "both set and sampled"),
        ("ideal --sample tower.layers=4:9 --sweep tower.layers=5,6", "both swept and sampled"),
        ("ideal --sample blocks.friction=0.2:0.4", "the ideal engine ignores"),
        ("ideal --sample blocks.length_mm=70:80 --sample blocks.width_mm=22:26", "must span"),
        ("classic --sample blocks.friction=0.1:0.6 --sample table.tilt_deg=0:8", "slide off"),
        ("classic --sample hand.max_force_n=0.1:4", "max_force_n must be at least"),
        ("single-pull --sample pull.direction=-1:1", "pull.direction cannot be 0"),
        ("single-pull --sample pull.speed_mm_s=100:900", "cannot reach 900"),
    ],
)
def test_a_bad_range_is_refused_before_any_file_is_made(cli, folder, arguments, words):
    ran = cli("run", "--games", 1, *arguments.split(), "--out", "x.sqlite")
    assert (ran.code, ran.out) == (2, "")
    assert words in ran.err
    assert not list(folder.glob("x.sqlite*"))


@pytest.mark.parametrize("count", [3, 8, 15])
def test_the_corners_that_are_checked_have_any_three_keys_at_each_choice_of_ends(count):
    sample = Sample({str(key): (0, 1) for key in range(count)})
    corners = np.array([list(corner.values()) for corner in sample.corners])
    for keys in combinations(range(count), 3):
        assert len(set(corners[:, keys] @ [1, 2, 4])) == 8


@given(st.text() | st.tuples(st.floats(), st.floats()).map(lambda ends: "{}:{}".format(*ends)))
def test_any_range_is_refused_or_gives_values_within_it(text):
    try:
        low, high = map(float, read_ranges(parse_samples([f"key={text}"]))["key"])
    except InputError as error:
        assert "key" in str(error)
    else:
        assert low <= Sample({"key": (low, high)}).at(1, 0)["key"] <= high


def test_the_bundled_assumptions_have_every_number_of_the_blocks_and_the_hand():
    scenario = stacko.load_scenario("classic").model_dump(include={"blocks", "hand"})
    numbers = {key for key, _ in flattened(scenario)} - {"blocks.measured", "hand.model"}
    assert set(read_request("assumptions", {}).sample) == numbers | {"table.friction"}
