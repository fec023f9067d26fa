"""A saved record shows the true game without simulating it, and its poses are not trusted."""

import base64
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko.errors import InputError
from stacko.game import packing, playback
from stacko.game.motion import GameMotion, Motion, Snapshot
from stacko.game.record import record_from_dict
from stacko.views.replay import Replay

SAMPLE = Path(__file__).parents[1] / "samples" / "record-with-poses-v2.json"
# A pose is kept until a corner has gone 0.05 mm, and is then rounded to 0.02 mm.
TRUE_MM = 0.05 + 0.01


def no_engine(*arguments, **options):
    raise AssertionError("the game was simulated")


def sample():
    return json.loads(SAMPLE.read_text())


def last_centres(record):
    return record.poses.unpacked().moves[-1].snapshots[-1].poses[:, :3]


def test_a_saved_game_is_the_same_game_and_ends_as_the_blocks_did(simulated_record, saved_record):
    with simulated_record.game() as game:
        game.play_out()
        assert last_centres(saved_record) == pytest.approx(game.frame().centres_mm, abs=TRUE_MM)
    assert saved_record == simulated_record and simulated_record.poses is None


def test_the_sample_shows_its_dragged_tower_falling_with_no_engine(monkeypatch):
    monkeypatch.setattr(stacko.Game, "__init__", no_engine)
    record = stacko.load_record(SAMPLE)
    replay = Replay(record)
    *_, fall = replay._timeline.clips
    heights = [key.poses[:, 2] for key in fall.keys if len(key.rows)]
    assert (record.cause, replay.warning) == ("dragged", None)
    assert heights and last_centres(record)[:, 2].max() < replay._timeline.start[:, 2].max()
    assert record.to_dict()["poses"] == sample()["poses"] | {"standings": {}, "fingers": None}


def test_the_command_records_the_game_that_python_plays_and_prints_no_poses(
    cli, tmp_path, monkeypatch
):
    short = {"tower.layers": 3, "limits.max_blocks": 1}
    stacko.play(seed=1, settings=short).save(tmp_path / "python.json")
    monkeypatch.setattr(playback, "_watched_again", no_engine)
    flags = ["--seed", 1, *(f"--set={key}={value}" for key, value in short.items()), "--json"]
    ran = cli("play", *flags, "--record", tmp_path / "game.json")
    assert (tmp_path / "game.json").read_text() == (tmp_path / "python.json").read_text()
    assert "poses" not in json.loads(ran.out)


def test_poses_can_be_left_out_and_the_ideal_engine_has_none(
    saved_record, ideal_record, tmp_path, monkeypatch
):
    monkeypatch.setattr(stacko.Game, "__init__", no_engine)
    saved_record.save(tmp_path / "plain.json", poses=False)
    ideal_record.save(tmp_path / "ideal.json")
    for name in ("plain.json", "ideal.json"):
        assert "poses" not in json.loads((tmp_path / name).read_text())


def test_a_game_that_cannot_be_played_again_is_saved_without_poses(scripted, tmp_path):
    record = scripted("R1 R2 R3\nG1 G2 G3", "pull 1a", engine="pybullet")
    other = replace(record, seed=77)
    with pytest.warns(UserWarning, match="saved without its poses"):
        other.save(tmp_path / "game.json")
    again = stacko.load_record(tmp_path / "game.json")
    assert again == other and again.poses is None


def test_a_record_that_would_be_too_large_is_thinned_and_keeps_where_each_move_ends(saved_record):
    whole = saved_record.poses.unpacked()
    size = len(json.dumps(saved_record.poses.model_dump()))
    thin = packing.pack(whole, len(saved_record.log) - 2, size // 2)
    assert len(json.dumps(thin.model_dump())) <= size // 2
    for one, other in zip(whole.moves, thin.unpacked().moves, strict=True):
        for end, thin_end in zip(one.snapshots[-1:], other.snapshots[-1:], strict=True):
            assert thin_end.poses[:, :3] == pytest.approx(end.poses[:, :3], abs=TRUE_MM)
    assert packing.pack(whole, 0, 100) is None


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 4), st.lists(st.integers(0, 3), max_size=4))
def test_any_motion_is_read_back_as_it_was_packed(seed, blocks, counts):
    rng = np.random.default_rng(seed)

    def snapshot(time_s):
        turns = rng.normal(size=(blocks, 4))
        turns /= np.linalg.norm(turns, axis=1, keepdims=True)
        poses = np.hstack([rng.uniform(-5000, 5000, (blocks, 3)), turns])
        return Snapshot(time_s, poses, {}, rng.uniform(0, 4))

    motions = [Motion([snapshot(n / 10) for n in range(count)]) for count in [1, *counts]]
    motion = GameMotion(np.tile([75.0, 25, 15], (blocks, 1)), motions[0], motions[1:])
    again = packing.pack(motion, 0, 10**6).unpacked()
    for one, other in zip(motions, [again.start, *again.moves], strict=True):
        for was, now in zip(one.snapshots, other.snapshots, strict=True):
            assert now.poses == pytest.approx(was.poses, abs=0.01)
            assert (now.time_s, now.felt_n) == pytest.approx((was.time_s, was.felt_n), abs=1e-3)


def table_of(byte, poses, rows=None):
    count = 4 * (rows or sum(poses["snapshots"])) * (3 + 7 * len(poses["sizes_mm"]))
    return base64.b64encode(zlib.compress(bytes([byte]) * count)).decode()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda poses: {"table": "not base64!"}, "table is damaged"),
        (lambda poses: {"table": poses["table"][:400]}, "does not hold"),
        (lambda poses: {"table": table_of(0, poses, rows=20_000)}, "does not hold"),
        (lambda poses: {"table": table_of(0, poses)}, "no rotation"),
        (lambda poses: {"table": table_of(0x7E, poses)}, "that no game reaches"),
        (lambda poses: {"snapshots": [10**12, *poses["snapshots"][1:]]}, "over 10,000,000"),
        (lambda poses: {"snapshots": [0, *poses["snapshots"][1:]]}, "starting tower"),
        (lambda poses: {"snapshots": [-1]}, "snapshots item 1"),
        (lambda poses: {"sizes_mm": [[0, 25, 15]]}, "sizes_mm item 1"),
        (lambda poses: {"loads": [[50]] * len(poses["loads"])}, "a list of loads"),
        (lambda poses: {"loads": []}, "different numbers of moves"),
        (
            lambda poses: {"loads": [*poses["loads"], None], "snapshots": [*poses["snapshots"], 0]},
            "but the game has",
        ),
    ],
)
def test_damaged_poses_are_refused_with_the_cause_and_a_way_on(cli, tmp_path, edit, message):
    record = sample()
    record["poses"] |= edit(record["poses"])
    (tmp_path / "game.json").write_text(json.dumps(record))
    ran = cli("replay", tmp_path / "game.json", "--to", tmp_path / "game.html")
    assert ran.code == 2 and message in ran.err and "game.json: poses" in ran.err
    assert 'without its "poses"' in ran.err


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=30)
@given(st.sampled_from(["sizes_mm", "snapshots", "loads", "table"]), JUNK)
def test_any_junk_in_the_poses_is_an_input_error(key, junk):
    record = sample()
    record["poses"][key] = junk
    with pytest.raises(InputError):
        record_from_dict(record)


def test_poses_of_another_game_are_refused():
    record = stacko.load_record(SAMPLE)
    with pytest.raises(InputError, match="but the game has"):
        Replay(replace(record, log=record.log[:-1]))


def tips_table(row, count=1):
    return packing._encoded(np.tile(np.array(row, np.int32), (count, 1)))


SOUND = [0, 0, 0, 0, 0, 0, 1000, 180, 360, 180]


@pytest.mark.parametrize(
    ("stays", "table", "message"),
    [
        ([[0, 1]], "not base64!", "table is damaged"),
        ([[0, 2]], tips_table(SOUND), "does not hold"),
        ([[9999, 1]], tips_table(SOUND), "beyond the last snapshot"),
        ([[0, 10**30]], tips_table(SOUND), "stays item 1"),
        ([[-1, 1]], tips_table(SOUND), "stays item 1"),
        ([], tips_table(SOUND), "stays"),
        ([[0, 1]] * 65, tips_table(SOUND, 65), "over 64 fingertips at once"),
        ([[0, 1]], tips_table([0] * 7 + [180] * 3), "no rotation"),
        ([[0, 1]], tips_table([*SOUND[:9], 0]), "a size that no hand has"),
    ],
)
def test_damaged_fingers_are_refused(saved_record, stays, table, message):
    saved = json.loads(saved_record.to_json())
    poses = saved["poses"] | {"fingers": {"stays": stays, "table": table}}
    with pytest.raises(InputError, match=message):
        record_from_dict(saved | {"poses": poses})
