"""The ways to a position of a record: its exact states, its moves, its poses, or built square."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko.agents import Table
from stacko.errors import IllegalMoveError, InputError
from stacko.game.packing import unpack_standing
from stacko.game.playback import arrangements, recall
from stacko.game.record import record_from_dict
from stacko.game.recorder import Recorder
from stacko.stability import Arrangement

TOWER = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1"
SLIDE, OFF_CENTRE = stacko.Technique("slide"), stacko.Technique(offset_mm=6)
# The last pull leaves a layer only one side block.
MOVES = [("pull 2a", SLIDE), ("place b", OFF_CENTRE), ("switch",), ("probe 1a",), ("pull 2b",)]
BEFORE_THE_FALL, TOP = 4, 3  # entries of the log; the row of the block that is put on top
ELSEWHERE = {"stacko": "0.0.1"}
SMALL = {"tower.layers": 4, "limits.max_blocks": 2}
KINDS = {
    "simulated": {},
    "die": {"physics.engine": "ideal", "rules.edition": "die"},
}


@pytest.fixture(scope="module")
def played(with_loose):
    """The saved record, and the blocks' centres at the start and after each move."""
    with stacko.Game(stacko.load_scenario("classic", with_loose(TOWER, "2a")), seed=1) as game:
        recorder, centres = Recorder(game), [game.frame().centres_mm]
        for move in MOVES:
            game.step(*move)
            recorder.catch_up()
            centres.append(game.frame().centres_mm)
    return record_from_dict(json.loads(recorder.record().to_json())), centres


@pytest.fixture
def steps(monkeypatch):
    """The moves that are simulated from here on."""
    made, step = [], stacko.Game.step

    def noted(game, move, technique=None):
        made.append(str(move))
        return step(game, move, technique)

    monkeypatch.setattr(stacko.Game, "step", noted)
    return made


def packed_only(record):
    poses = record.poses.model_copy(update={"standings": {}})
    return replace(record, poses=poses, standing=None, versions=ELSEWHERE)


@pytest.mark.parametrize(("moves", "again"), [(0, []), (1, ["pull 2a"]), (2, []), (3, []), (4, [])])
def test_a_saved_game_gives_each_position_exactly_from_the_nearest_state(
    played, steps, moves, again
):
    record, centres = played
    game, source, warning = recall(record, moves)
    assert (source, warning, steps) == ("exact", None, again)
    assert np.array_equal(game.frame().centres_mm, centres[moves])
    assert game.step(*MOVES[moves]) == record.log[moves]


def test_the_last_move_needs_no_replay_even_without_poses_or_in_another_version(played, steps):
    record, centres = played
    game = replace(record, poses=None, versions=ELSEWHERE).game(moves=BEFORE_THE_FALL)
    assert np.array_equal(game.frame().centres_mm, centres[BEFORE_THE_FALL]) and not steps
    assert game.observation().felt[stacko.Position(1, 0)].feel == record.log[3].feel


@pytest.mark.parametrize("standing", [None, "", "not base64!", "AAAA"])
def test_without_a_state_that_can_be_read_the_moves_are_made_again(played, steps, standing):
    record, centres = played
    game = replace(record, poses=None, standing=standing).game(moves=2)
    assert np.array_equal(game.frame().centres_mm, centres[2]) and len(steps) == 2


def test_the_state_of_another_position_is_not_used(played):
    record, centres = played
    game = replace(record, poses=None, log=record.log[:2]).game(moves=1)
    assert np.array_equal(game.frame().centres_mm, centres[1])


def test_another_version_is_not_played_again_and_its_poses_are_bedded_down(played, steps):
    record, centres = played
    game, source, warning = recall(packed_only(record), BEFORE_THE_FALL)
    assert (source, warning, steps) == ("poses", None, [])
    assert game.frame().centres_mm == pytest.approx(centres[BEFORE_THE_FALL], abs=0.15)
    assert game.frame().time_s == pytest.approx(record.log[BEFORE_THE_FALL - 1].time_s)
    assert game.step("pull 2b").fell
    fallen = packed_only(record).game()
    assert fallen.record() == packed_only(record)
    assert fallen.frame().centres_mm == pytest.approx(centres[-1], abs=0.1)


@pytest.mark.parametrize("change", [{"versions": ELSEWHERE}, {"seed": 2}], ids=str)
def test_a_game_that_cannot_be_had_is_built_square_and_says_so(played, change):
    record, centres = played
    lost = replace(record, poses=None, standing=None, **change)
    with pytest.warns(UserWarning, match="could not be reproduced here.*built square"):
        game = lost.game(blocks_moved=1)
    assert game.log == list(record.log[:2])
    assert np.abs(centres[2][TOP, :2]).max() > 3 > 0.5 > abs(game.frame().centres_mm[TOP, :2]).max()
    with pytest.warns(UserWarning, match="built square.*not that of the recorded move"):
        assert lost.trace(4)["move"].eq("probe 1a").all()


def test_a_position_that_cannot_stand_square_is_left_to_statics(played):
    record, _ = played
    stood = (*record.log[:4], record.log[4]._replace(margin_mm=1.0))
    lost = replace(record, log=stood, poses=None, standing=None, versions=ELSEWHERE)
    game, _, warning = recall(lost, 5)
    assert "on the ideal engine" in warning
    assert not stacko.stability.analyse(game.arrangement()).stands


@pytest.mark.parametrize("source", ["poses", "moves", "square"])
def test_the_tower_after_each_block_comes_in_one_pass(played, steps, source):
    record, centres = played
    versions = ELSEWHERE if source == "square" else record.versions
    record = record if source == "poses" else replace(record, poses=None, versions=versions)
    (start, after), warning = arrangements(record)
    assert (bool(steps), bool(warning)) == (source == "moves", source == "square")
    assert start.tower() == record.tower and str(after.positions[-1]) == "4b"
    square = Arrangement.nominal(after.tower()).centres_mm[-1]
    expected = square if source == "square" else centres[2][TOP]
    assert after.centres_mm[-1, :2] == pytest.approx(expected[:2], abs=0.1)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from(["classic", "die"]), st.integers(1, 25))
def test_a_game_that_is_taken_up_goes_on_as_one_that_was_played(seed, name, turns):
    """A record whose first move had another effect is followed by the rules alone."""
    scenario = stacko.load_scenario(name, {"physics.engine": "ideal", "tower.layers": 6})
    game = stacko.Game(scenario.with_settings({"players": ["cheat", "random"]}), seed)
    table = Table(game)
    for _ in range(turns):
        if not game.over:
            table.advance()
    record = game.record()
    first = record.log[0]._replace(force_n=1.0)
    twin, source, _ = recall(replace(record, log=(first, *record.log[1:])), len(record.log))
    assert source == "square" and twin.over == game.over
    assert [twin.observation(seat) for seat in (1, 2)] == [game.observation(n) for n in (1, 2)]
    for _ in range(6):
        if not game.over:
            move = game.legal_moves[0]
            assert twin.step(move) == game.step(move)
    assert twin.log[1:] == game.log[1:]


@pytest.mark.parametrize("force_n", [0.0, 1.0], ids=["made again", "followed"])
def test_a_roll_that_waited_for_a_foul_to_pass_is_played_back(force_n):
    game = stacko.Game(stacko.load_scenario("die", {"physics.engine": "ideal"}), 1)
    while not game.blocks_moved:
        move = game.legal_moves[0]
        game.step(move._replace(two_handed=move.kind == "place"))
    game.let_pass()
    record = game.record()
    first = record.log[0]._replace(force_n=force_n)
    twin, source, _ = recall(replace(record, log=(first, *record.log[1:])), len(record.log))
    assert (twin.state, source) == (game.state, "square" if force_n else "exact")


@given(st.text(max_size=40))
def test_any_junk_is_no_state(text):
    assert unpack_standing(text) is None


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
    assert len(then) == record.blocks_moved + 1
    for blocks, expected in then.items():
        assert record.game(blocks_moved=blocks).record() == expected
    assert record.game().record() == record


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


def test_a_record_that_does_not_repeat_is_built_square_from_where_it_differs(ideal, recwarn):
    log = list(ideal.log)
    log[4] = log[4]._replace(margin_mm=log[4].margin_mm + 0.01)
    edited = replace(ideal, log=tuple(log))
    assert len(edited.game(moves=4).log) == 4 and not recwarn
    with pytest.warns(UserWarning, match=r"reproduced here: move 5.*built square"):
        game = edited.game(moves=9)
    assert game.log == log[:9] and game.state == ideal.game(moves=9).state
    assert game.arrangement().tower() == game.tower
    log[0] = log[0]._replace(move=stacko.Move.parse("pull 40a"))
    with pytest.raises(IllegalMoveError, match="move 1 of the record"):
        replace(ideal, log=tuple(log)).game()
