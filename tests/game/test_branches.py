"""Going back to a position of a record, and playing on from it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import stacko
from stacko.agents import Table
from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game.record_file import record_from_dict
from stacko.views import Replay

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL = {"tower.layers": 5, "limits.max_blocks": 3, "hand.model": "flick"}
KINDS = {
    "version 2": {},
    "version 1": {"version": 1},
    "die": {"physics.engine": "ideal", "rules.edition": "die"},
}


def play_on(game):
    table = Table(game)
    while not game.over:
        table.advance()
    return game.record()


@pytest.fixture(scope="module")
def ideal():
    return stacko.play("ideal", seed=1)


@pytest.mark.parametrize("settings", KINDS.values(), ids=KINDS)
def test_a_record_gives_back_the_game_as_it_was_after_each_block(settings):
    game = stacko.Game(stacko.load_scenario("classic", SMALL | settings), seed=1)
    table, then = Table(game), {0: game.record()}
    while not game.over:
        table.advance()
        then.setdefault(game.blocks_moved, game.record())
    record = record_from_dict(json.loads(game.record().to_json()))
    assert len(then) == 4
    for blocks, expected in then.items():
        assert record.game(blocks_moved=blocks).record() == expected
    assert record.game().record() == record


@pytest.mark.parametrize("version", [1, 2])
def test_a_branch_of_a_branch_is_saved_and_played_again_exactly(version, tmp_path):
    trunk = stacko.play(seed=1, settings=SMALL | {"version": version})
    first = trunk.game(blocks_moved=1).copy(seed=4).copy(seed=5)
    Table(first).advance()
    record = play_on(first.copy(seed=6))
    assert record.pose_hash != trunk.pose_hash
    assert [entry.error_seed for entry in record.log if entry.error_seed] == [5, 6]
    record.save(tmp_path / "branch.json")
    saved = stacko.load_record(tmp_path / "branch.json")
    with stacko.Game(saved.scenario, saved.seed) as game:
        for move, technique in saved.steps():
            game.step(move, technique)
    assert game.record() == saved == record
    assert Replay(saved).warning is None


def test_a_record_of_the_first_release_gives_its_game():
    record = stacko.load_record(SAMPLES / "record-pybullet-v1.json")
    again = record.game().record()
    assert [entry.time_s for entry in again.log] == [entry.time_s for entry in record.log]
    assert again.sim_seconds == record.sim_seconds


def test_another_game_between_its_moves_does_not_change_a_version_1_game(monkeypatch):
    settings = {"tower.layers": 6, "limits.max_blocks": 5, "version": 1}
    disturbed = stacko.play(seed=2, settings=settings)  # each load is read in another world
    monkeypatch.setattr("stacko.physics.rigid.load_n", lambda stack, position: 0.0)
    assert stacko.play(seed=2, settings=settings).pose_hash == disturbed.pose_hash


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ({"blocks_moved": 999}, "blocks_moved must be from 0 to"),
        ({"blocks_moved": -1}, "not -1"),
        ({"blocks_moved": 1.5}, "a whole number"),
        ({"moves": 999}, "moves must be from 0 to"),
        ({"moves": 1, "blocks_moved": 1}, "not both"),
    ],
)
def test_a_position_that_is_not_in_the_record_is_refused(ideal, where, words):
    with pytest.raises(InputError, match=words):
        ideal.game(**where)


def test_a_record_that_does_not_repeat_is_refused_from_where_it_differs(ideal):
    log = list(ideal.log)
    log[4] = log[4]._replace(margin_mm=log[4].margin_mm + 0.01)
    edited = replace(ideal, log=tuple(log))
    assert len(edited.game(moves=4).log) == 4
    with pytest.raises(StackoError, match=r"plays out differently here \(move 5"):
        edited.game(moves=5)
    log[4] = log[4]._replace(asked=stacko.Move.parse("pull 40a"))
    with pytest.raises(IllegalMoveError, match="move 5 of the record"):
        replace(ideal, log=tuple(log)).game()
