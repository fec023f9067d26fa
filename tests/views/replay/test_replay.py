import base64
import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko.errors import IllegalMoveError, InputError, SolverError
from stacko.game.playback import with_poses
from stacko.stability import Arrangement
from stacko.views.replay import Replay, page

TOWER = "R1 R2 R3\nR4 G1 G2\nG3 G4 B1\nB2 B3 B4"


def data_of(replay):
    packed = re.search(r'id="data"[^>]*>([^<]*)<', replay.to_html())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def centres_after(data, clips=None):
    poses = np.reshape(data["poses"], (-1, 7))
    for clip in data["clips"][:clips]:
        for key in clip["keys"]:
            poses[key["rows"]] = np.reshape(key["poses"], (-1, 7))
    return poses[:, :3] / 100


def test_the_page_ends_where_the_simulated_blocks_come_to_rest(simulated_record):
    replay = Replay(simulated_record)
    with stacko.Game(simulated_record.scenario, simulated_record.seed) as game:
        for step in simulated_record.steps():
            game.step(*step)
        game.play_out()
        end = game.frame()
    data = data_of(replay)
    assert replay.warning is None and data["warning"] is None
    assert [clip["move"] for clip in data["clips"]] == simulated_record.moves
    assert [clip["seat"] for clip in data["clips"]] == [
        entry.seat for entry in simulated_record.log
    ]
    assert centres_after(data) == pytest.approx(end.centres_mm, abs=0.1)


def test_every_move_lasts_long_enough_to_see_and_shows_fingers(saved_record):
    for clip in data_of(Replay(saved_record))["clips"]:
        times = [key["ms"] for key in clip["keys"]]
        assert times[0] == 0 and times[-1] >= 400 and times == sorted(set(times))
        if clip["kind"] in ("pull", "probe", "place"):
            assert any(finger[-1] == 100 for key in clip["keys"] for finger in key["fingers"])


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(["classic", "die"]), st.integers(0, 4))
def test_an_ideal_replay_puts_each_block_where_the_rules_do(seed, scenario, blocks):
    options = {"physics.engine": "ideal", "limits.max_blocks": blocks + 1}
    record = stacko.play(scenario, seed=seed, players=["safe"] * 3, settings=options)
    with stacko.Game(record.scenario, seed) as game:
        for step in record.steps():
            game.step(*step)
    square, data = Arrangement.nominal(game.tower), data_of(Replay(record))
    shown = zip(data["set"]["tokens"], centres_after(data).tolist(), strict=True)
    expected = zip(map(str, square.blocks), square.centres_mm.tolist(), strict=True)
    assert data["warning"] is None and sorted(shown) == sorted(expected)


def test_an_ideal_collapse_is_illustrated_and_says_so(scripted):
    record = scripted(TOWER, "pull 1b", "place b", "pull 1a", **{"rules.matching": False})
    data = data_of(Replay(record))
    assert record.ending == "collapse" and "illustration" in data["note"]
    assert "cannot be shown" not in data["result"]["why"]
    assert (centres_after(data, -1)[:, 2] - centres_after(data)[:, 2]).max() > 7.5


@pytest.mark.parametrize("engine", ["ideal", "pybullet"])
def test_every_kind_of_move_is_shown(scripted, engine):
    moves = ["straighten two-handed", "uno 2 blue", "switch", "probe 1a"]
    moves += [
        ("pull 2a", stacko.Technique("slide", speed_mm_s=100)),
        "switch",
        "place b",
        "colour red",
    ]
    record = scripted(TOWER.replace("G3", "W"), *moves, engine=engine, loose=["2a"])
    replay = Replay(record)
    clips = data_of(replay)["clips"]
    assert replay.warning is None and [clip["move"] for clip in clips] == record.moves
    held = [0, 0, 0, 0, 2, 2, 0, 0] if engine == "pybullet" else [0] * 8
    assert [len(clip["keys"][-1]["fingers"]) for clip in clips] == held
    assert replay.to_gif().startswith(b"GIF89a")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"failed_layer": 99}, "it ends in another way"),
        ({"seed": 77, "versions": {"numpy": "1.0"}}, "has another effect (recorded with numpy 1.0"),
        ({"versions": {"stacko": "0.0.1"}}, "it has the physics of stacko 0.0.1"),
    ],
)
def test_a_game_that_comes_out_otherwise_is_shown_as_recorded(simulated_record, change, reason):
    replay = Replay(replace(simulated_record, **change))
    data = data_of(replay)
    assert reason in replay.warning
    assert data["warning"] == replay.warning
    assert [clip["move"] for clip in data["clips"]] == simulated_record.moves
    square = Arrangement.nominal(simulated_record.tower, simulated_record.scenario.blocks)
    assert centres_after(data, 0) == pytest.approx(square.centres_mm, abs=0.005)


def test_a_fall_is_shown_slowly_and_to_its_end(saved_record):
    fall, clip = saved_record.poses.unpacked().moves[-1], Replay(saved_record)._timeline.clips[-1]
    poses = np.array([snapshot.poses[:, :3] for snapshot in fall.snapshots])
    moving = np.abs(np.diff(poses, axis=0)).max(axis=(1, 2)) > 0.1
    moving_s = np.diff([snapshot.time_s for snapshot in fall.snapshots])[moving].sum()
    assert clip.seconds >= 2.5 * moving_s > 0 and not clip.keys[-1].fingers


def test_each_block_is_drawn_at_its_own_size(scripted):
    def animated(lengths_mm):
        measured = {"length_mm": lengths_mm, "position": ["1a", "1b", "1c", "2a", "2b", "2c"]}
        settings = {"blocks.measured": measured, "hand.model": "flick"}
        return Replay(scripted("R1 R2 R3\nR4 G1 G2", engine="pybullet", **settings))

    uneven = animated([72, 73, 74, 76, 77, 78])
    assert [size[0] for size in data_of(uneven)["set"]["sizes_mm"]] == [72, 73, 74, 76, 77, 78]
    assert uneven.to_gif() != animated([75] * 6).to_gif()


def test_a_recorded_fall_that_does_not_happen_is_not_invented(scripted):
    record = scripted(TOWER, "pull 1a")
    fall = record.log[0]._replace(move=stacko.Move("fall"), asked=None, margin_mm=None)
    replay = Replay(replace(record, log=(*record.log, fall), ending="collapse", toppler=1))
    data = data_of(replay)
    assert replay.warning and data["clips"][-1]["kind"] == "fall"
    assert centres_after(data) == pytest.approx(centres_after(data, -1))
    assert data["result"]["why"].endswith("The fall itself cannot be shown.")


def test_a_fall_that_was_not_recorded_is_not_shown(scripted):
    record = scripted(TOWER, "pull 1b", "place b", "pull 1a", **{"rules.matching": False})
    replay = Replay(replace(record, log=record.log[:-1], ending="unfinished"))
    assert "now followed by fall" in replay.warning
    assert data_of(replay)["clips"][-1]["kind"] == "pull"


def test_a_pull_is_told_as_a_pull_whatever_the_record_says_was_asked(scripted):
    record = scripted(TOWER, "pull 1a")
    edited = record.log[0]._replace(asked=stacko.Move.parse("pull 2c"))
    data = data_of(Replay(replace(record, log=(edited,))))
    assert data["clips"][0]["words"] == "pushes B2 out of 1a"


def test_a_game_that_was_cut_short_has_no_result_and_a_single_pull_stood(scripted):
    record = scripted(TOWER, "pull 1a")
    assert data_of(Replay(record))["result"]["otherwise"] == "No result"
    result = data_of(Replay(replace(record, ending="stood")))["result"]
    assert (result["otherwise"], result["why"]) == ("It stood", "The tower stood.")


def test_the_die_edition_shows_no_block_to_match():
    options = {"physics.engine": "ideal", "limits.max_blocks": 2}
    for scenario, shown in (("die", False), ("classic", True)):
        data = data_of(Replay(stacko.play(scenario, seed=1, settings=options)))
        assert any(clip["table"]["last_block"] for clip in data["clips"]) == shown


@pytest.mark.parametrize("last", [-1, 1.5, "2"])
def test_last_is_a_whole_number_from_zero(ideal_record, last):
    with pytest.raises(InputError, match="number of blocks from 0"):
        Replay(ideal_record, last=last)


def test_a_solver_failure_gives_a_warning(ideal_record, monkeypatch):
    def fail(*arguments):
        raise SolverError("the solver blew up")

    monkeypatch.setattr(stacko.Game, "step", fail)
    assert "the solver blew up" in Replay(ideal_record).warning


def test_an_illegal_record_is_refused(ideal_record):
    with pytest.raises(IllegalMoveError, match="move 1 of the record is illegal"):
        Replay(replace(ideal_record, log=ideal_record.log[1:]))


def test_last_keeps_the_end_of_the_game(ideal_record):
    whole, moved = data_of(Replay(ideal_record)), ideal_record.blocks_moved
    for last in (0, 2, 1000):
        part = data_of(Replay(ideal_record, last=last))
        placed = [clip["kind"] for clip in part["clips"]].count("place")
        assert placed == min(last, moved)
        assert part["table"]["blocks_moved"] == moved - placed
        assert centres_after(part) == pytest.approx(centres_after(whole))


def test_a_page_over_the_limit_is_thinned_and_keeps_every_move(saved_record, monkeypatch):
    replay = Replay(saved_record)
    whole, size = data_of(replay), len(replay.to_html().encode())
    monkeypatch.setattr(page, "MAX_PAGE_BYTES", size - 1000)
    thin = data_of(replay)
    assert len(replay.to_html().encode()) < size - 1000
    for count in range(len(whole["clips"]) + 1):
        assert centres_after(thin, count) == pytest.approx(centres_after(whole, count))
    monkeypatch.setattr(page, "MAX_PAGE_BYTES", 1000)
    with pytest.raises(InputError, match="too long"):
        replay.to_html()


def test_the_fall_keeps_the_words_of_its_move_and_marks_the_block_and_the_layer(scripted):
    record = scripted(TOWER, "pull 1b", "place b", "pull 1a", **{"rules.matching": False})
    data = data_of(Replay(record))
    (pull, fall), collapse = data["clips"][-2:], data["result"]["collapse"]
    tokens = data["set"]["tokens"]
    assert fall["words"] == pull["words"] == "pushes B2 out of 1a" and fall["note"]
    assert (tokens[collapse["row"]], collapse["layer"]) == ("B2", 1)
    assert [tokens[row] for row in collapse["layer_rows"]] == ["B4"]
    assert data_of(Replay(scripted(TOWER, "pull 1b")))["result"]["collapse"] is None


@pytest.mark.parametrize("engine", ["ideal", "pybullet"])
def test_two_side_blocks_share_a_centred_load_and_a_lone_block_has_it_all(scripted, engine):
    tower = "R1 R2 R3\nR4 G1 G2\n- G4 -\nB2 B3 B4"
    record = scripted(tower, "pull 1b", engine=engine, loose=["1b"])
    data = data_of(Replay(record))
    loads = dict(zip(data["set"]["tokens"], data["clips"][0]["loads"], strict=True))
    # A pull may shift the tower by a millimetre or two of the 51 between the side blocks.
    expected = {"B2": 0.5, "B3": 0, "B4": 0.5, "G4": 1, "R1": 0}
    assert {token: loads[token] for token in expected} == pytest.approx(expected, abs=0.04)


def test_a_slow_pull_is_shown_for_as_long_as_it_takes(scripted):
    move = "pull 1a", stacko.Technique("slide", speed_mm_s=40)
    record = with_poses(scripted("R1 R2 R3\nR4 G1 G2", move, engine="pybullet", loose=["1a"]))
    pull = record.poses.unpacked().moves[0].snapshots
    true_s = max(snapshot.time_s for snapshot in pull if snapshot.felt_n)
    assert true_s > 25 / 40  # a block's width, at no more than that speed
    assert true_s < Replay(record)._timeline.clips[0].seconds < pull[-1].time_s + 0.2
