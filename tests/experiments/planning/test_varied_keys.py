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
from stacko.experiments.planning.varied_keys import Sample, parse_samples, parse_sweeps, read_ranges
from stacko.inputs.overrides import flattened

RANGES = {"tower.layers": [3, 6], "blocks.gap_mm": [1, 2]}


def test_sweep_keys_need_no_quotes_in_a_file(run):
    text = 'physics.engine = "ideal"\n[sweep]\nrules.draw_two = ["Color", "any"]'
    Path("mine.toml").write_text(text)
    assert list(run("mine.toml", games=1).games["rules.draw_two"]) == ["colour", "any"]


@given(st.lists(st.integers() | st.floats(-9, 9) | st.sampled_from(["chain", "any"]), min_size=1))
def test_sweep_values_are_read_as_typed(values):
    assert parse_sweeps(["key=" + ", ".join(map(str, values))]) == {"key": values}


@given(st.text())
def test_any_sweep_text_is_read_or_refused(text):
    try:
        assert isinstance(parse_sweeps([f"key={text}"])["key"], list)
    except InputError as error:
        assert "key" in str(error)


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
