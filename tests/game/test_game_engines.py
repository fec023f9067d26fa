"""Whole games on each simulator: Rapier, unless a test names PyBullet."""

import copy
import pickle
import sqlite3
import sys
from contextlib import closing

import pytest

import stacko
from stacko.cases import judge_case
from stacko.errors import InputError
from stacko.game.recorder import Recorder
from stacko.views.replay.replay import Replay

SLIDE = stacko.Technique("slide")
RAPIER = {"physics.engine": "rapier"}
SHORT = {**RAPIER, "tower.layers": 4, "hand.model": "flick"}
BRIEF = {**SHORT, "tower.layers": 2, "limits.max_blocks": 1}
FLAGS = [f"--set={key}={value}" for key, value in SHORT.items()]


@pytest.fixture(scope="module")
def played(with_loose):
    """A record, and copies of its game before the last pull, which leaves only one side block."""
    settings = RAPIER | with_loose("R1 R2 R3\nR4 R1 R2\nR3 R4 R1", "2a")
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        for move in ("probe 2a", "pull 2a", "place b"):
            game.step(move, SLIDE)
        twins = [copy.deepcopy(game), pickle.loads(pickle.dumps(game))]
        game.step("pull 2b", SLIDE)
    return game.record(), twins


def test_a_game_is_legal_and_names_its_library(played, tmp_path):
    record, _ = played
    record.save(tmp_path / "game.json", poses=False)
    assert judge_case(tmp_path / "game.json").verdict["legal"]
    assert record.ending == "collapse"
    assert record.blocks_fallen is not None
    assert "rapier3d" in record.versions
    assert "pybullet" not in record.versions


def test_a_game_repeats_while_watched_and_its_fall_is_drawn(played):
    (record, _), frames = played, []
    with stacko.Game(record.scenario, record.seed) as game:
        game.on_frame, recorder = frames.append, Recorder(game)
        for step in record.steps():
            game.step(*step)
            fell_at = frames[-1]
            recorder.catch_up()  # which plays a fall out
    assert game.record() == record
    assert frames[-1].time_s > fell_at.time_s
    assert frames[-1].centres_mm[:, 2].sum() < fell_at.centres_mm[:, 2].sum()
    assert Replay(recorder.record()).warning is None


def test_a_copy_goes_on_as_the_game_did(played):
    record, twins = played
    for twin in twins:
        with twin:
            twin.step("pull 2b", SLIDE)
        assert twin.record() == record


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_thin_blocks_of_a_layer_feel_loose(shortcuts, tmp_path):
    heights = {"1a": 14.9, "1c": 14.9, "2b": 14.9, "3a": 15.1, "3c": 15.1}
    positions = [f"{layer}{slot}" for layer in range(1, 6) for slot in "abc"]
    rows = "".join(f"{name},{heights.get(name, 15)}\n" for name in positions)
    (tmp_path / "set.csv").write_text(f"position,height_mm\n{rows}")
    settings = {
        **SHORT,
        "tower.layers": 5,
        "physics.shortcuts": shortcuts,
        "blocks.measured": str(tmp_path / "set.csv"),
    }
    with stacko.Game(stacko.load_scenario("classic", settings), 0) as game:
        felt = {name: copy.deepcopy(game).step(f"probe {name}").feel for name in positions[:9]}
    assert [name for name, feel in felt.items() if feel.loose] == ["1a", "1c", "2b", "3b"]


def test_an_experiment_resumes_only_on_the_same_rapier(tmp_path):
    out, options = tmp_path / "run.sqlite", {"seed": 1, "settings": BRIEF, "workers": 1}
    results = stacko.run("classic", out=out, games=1, **options)
    assert results.games.error.isna().all()
    with closing(sqlite3.connect(out)) as database, database:
        changed = (f'"{results.versions["rapier3d"]}"', '"0.1"')
        database.execute("UPDATE run SET value = replace(value, ?, ?)", changed)
    with pytest.raises(InputError, match="rapier3d's version"):
        stacko.run("classic", out=out, games=2, **options)


@pytest.mark.parametrize(
    "command",
    [
        ["play", *FLAGS],
        ["play", "--web", "--port", "0", *FLAGS],
        ["run", "classic", "--out", "run.sqlite", *FLAGS],
        ["stability", "tower.txt", "--tilt", FLAGS[0]],
        ["advise", "tower.txt", "--simulate", "1", FLAGS[0]],
        ["validate", "--engine", "rapier"],
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_without_rapier_a_command_says_how_to_install_it(cli, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    monkeypatch.delitem(sys.modules, "stacko.physics.sim.rapier", raising=False)
    monkeypatch.delattr("stacko.physics.sim.rapier", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tower.txt").write_text("R1 G2 B3\nY4 R2 G3\nB1 Y2 R3\n")
    ran = cli(*command)
    assert (ran.code, ran.out) == (2, "")
    assert 'pip install ".[rapier]"' in ran.err
    assert [path.name for path in tmp_path.iterdir()] == ["tower.txt"]


def test_a_short_game_on_pybullet_is_legal_and_replays_exactly_while_watched(tmp_path):
    record = stacko.play(seed=1, players=["careful", "cheat"], settings={"tower.layers": 3})
    record.save(tmp_path / "game.json", poses=False)
    verdict = {"legal": True, "winner": record.winner, "toppler": record.toppler}
    assert judge_case(tmp_path / "game.json").verdict == verdict
    assert record.ending == "collapse"

    saved, frames = stacko.load_record(tmp_path / "game.json"), []
    with stacko.Game(saved.scenario, saved.seed) as game:
        game.on_frame = frames.append
        for move, technique in saved.steps():
            game.step(move, technique)
        game.play_out()
    assert game.record() == record
    assert frames[-1].time_s > record.sim_seconds > 0
