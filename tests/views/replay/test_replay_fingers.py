"""The fingertips that are kept and drawn are those of the frames, and no others."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import stacko
from stacko.game.record import record_from_dict
from stacko.views.replay import Replay
from stacko.views.replay.clips import _FINGER_UNITS, packed_fingers
from stacko.views.replay.live import LiveAnimator
from stacko.views.replay.poses import rotated

SAMPLES = Path(__file__).parents[2] / "samples"
ROUNDING_MM = 0.025 + 1e-9  # half of the unit in which a fingertip is kept


@pytest.fixture(scope="module")
def watched(with_loose):
    """A person and then a child, seen as frames, as a saved record and as live clips."""
    settings = {
        **with_loose("R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nR2 R3 R4", "3a"),
        "players": ["careful", "careful@child"],
    }
    gently = stacko.Technique("slide", speed_mm_s=100)
    moves = [("probe 2b", None), ("pull 3a two-handed", gently), ("place b", None)]
    frames, clips = [], []
    with stacko.Game(stacko.load_scenario("classic", settings), seed=0) as game:
        live = LiveAnimator(game, people=[1])
        game.watch(lambda frame: frames[-1].append(frame))
        for move in [*moves, ("probe 1b", None)]:
            frames.append([])
            game.step(*move)
            frames[-1].append(game.frame())
            clips += live.catch_up()
        saved = json.loads(live.recorder.record().to_json())
    return frames, saved, clips


def are_of(frame, tips):
    """Whether these are all of the frame's boxes, either way round."""
    if len(tips) != len(frame.fingers_mm):
        return False
    true_axes = np.abs(rotated(frame.finger_quaternions[:, None], np.eye(3)))
    return all(
        np.abs(one[7:10] - frame.finger_size_mm).max() <= ROUNDING_MM
        and (
            (np.abs(frame.fingers_mm - one[:3]).max(axis=1) <= ROUNDING_MM)
            & (np.abs(true_axes - np.abs(rotated(one[3:7], np.eye(3)))).max(axis=(1, 2)) < 0.005)
        ).any()
        for one in tips
    )


def test_a_saved_record_has_the_fingertips_of_the_frames_at_their_times(watched):
    frames, saved, _ = watched
    moves = record_from_dict(saved).poses.unpacked().moves
    for seen, move in zip(frames, moves, strict=True):
        assert len(move.snapshots) > len(seen) / 4
        for snapshot in move.snapshots:
            then = [
                one for one in seen if abs(one.time_s - seen[0].time_s - snapshot.time_s) < 1e-3
            ]
            assert any(are_of(frame, snapshot.fingers.values()) for frame in then)


def test_each_key_of_a_page_has_the_fingertips_and_the_blocks_of_one_frame(watched):
    frames, saved, _ = watched
    timeline = Replay(record_from_dict(saved))._timeline
    poses = timeline.start.copy()
    for seen, clip in zip(frames, timeline.clips, strict=True):
        keys = clip.to_dict()["keys"]
        assert max(len(key["fingers"]) for key in keys) == max(len(f.fingers_mm) for f in seen) > 0
        for key, listed in zip(clip.keys[1:], keys[1:], strict=True):
            poses[key.rows] = key.poses
            tips = np.reshape(listed["fingers"], (-1, 12))[:, 1:] / _FINGER_UNITS
            alike = [one for one in seen if np.abs(one.centres_mm - poses[:, :3]).max() < 0.12]
            assert any(are_of(frame, tips) for frame in alike)


def test_each_seat_has_fingers_of_its_own_size(watched):
    _, saved, _ = watched
    record = record_from_dict(saved)
    first, *_, last = Replay(record)._timeline.clips
    breadths = [{f[8] for key in one.keys for f in key.fingers.values()} for one in (first, last)]
    assert breadths == [{record.scenario.hand_of(seat).finger_mm} for seat in (1, 2)]
    assert breadths[0] != breadths[1]


def test_the_block_in_hand_is_held_from_one_clip_to_the_next(watched):
    _, saved, live = watched
    for _, pull, place, _ in (Replay(record_from_dict(saved))._timeline.clips, live):
        held = packed_fingers(pull.keys[-1].fingers)
        assert len(held) == 2 and held == packed_fingers(place.keys[0].fingers)
        assert not place.keys[-1].fingers


def test_live_fingers_are_seen_no_more_finely_than_blocks(watched):
    _, _, clips = watched
    for clip in clips:
        tips = np.array([one for key in clip.keys for one in key.fingers.values()])
        assert len(tips) and not (tips[:, :2] % 0.5).any()


def test_no_fingers_are_invented_where_none_were_recorded(watched, ideal_record):
    old = stacko.load_record(SAMPLES / "record-with-poses-v2.json")
    square = replace(record_from_dict(watched[1]), poses=None, versions={"stacko": "0.0.1"})
    for record in (old, square, ideal_record):
        keys = [key for clip in Replay(record)._timeline.clips for key in clip.keys]
        assert any(len(key.rows) for key in keys) and not any(key.fingers for key in keys)
