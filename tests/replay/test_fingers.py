"""The fingertips that are kept and drawn are those of the frames, and no others."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import stacko
from stacko.errors import InputError
from stacko.game import packing
from stacko.game.motion import FingerTracks, Snapshot
from stacko.game.record import record_from_dict
from stacko.physics import Frame
from stacko.views.replay import Replay
from stacko.views.replay.clips import _FINGER_UNITS, packed_fingers
from stacko.views.replay.live import LiveAnimator, PlayerView, only_the_reach
from stacko.views.replay.poses import RINGS, facing_the_blocks, rotated
from stacko.views.replay.rasteriser import Rasteriser

SAMPLES = Path(__file__).parents[1] / "samples"
SIZE_MM = np.array([75.0, 25, 15])
UPRIGHT, QUARTER_TURN = [0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]
TIP_MM = [9.0, 18, 9]
ROUNDING_MM = 0.025 + 1e-9  # half of the unit in which a fingertip is kept
BLOCK = np.array([[0.0, 0, 0, *UPRIGHT]])


def tip(x, y=0.0, z=0.0, turn=UPRIGHT):
    return np.array([x, y, z, *turn, *TIP_MM])


@pytest.fixture(scope="module")
def watched(loosened):
    """A person and then a child, seen as frames, as a saved record and as live clips."""
    settings = {
        **loosened("R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nR2 R3 R4", "3a"),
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


def test_a_fingertip_tells_nothing_of_a_blocks_true_height():
    def seen(true_mm):
        poses = BLOCK + np.eye(7)[2] * true_mm
        snapshot = Snapshot(0.0, poses, {0: tip(42, z=true_mm)})
        return PlayerView(snapshot, [10], 15.0).see(snapshot).fingers[0][2]

    assert seen(141.0) == seen(144.0) == 9.5 * 15


def test_anothers_probe_looks_the_same_however_far_the_block_gives():
    def shown(gives_mm, beats):
        path = [82, 62, 43, *[42 - gives_mm] * beats, 62, 82]
        probe = [
            Snapshot(n / 10, BLOCK + np.eye(7)[0] * min(x - 42, 0), {0: tip(x)}, 0.1 * (x <= 42))
            for n, x in enumerate(path)
        ]
        reach = only_the_reach([*probe, Snapshot(9.0, BLOCK)], 0, SIZE_MM)
        return [
            (s.time_s, s.poses[0, 0], s.felt_n, [f[0] for f in s.fingers.values()]) for s in reach
        ]

    assert shown(3, 5) == shown(0, 1)
    assert [at for *_, at in shown(3, 5)] == [[82], [62], [43], [43], [62], [82], []]


def test_a_fingertip_keeps_its_number_as_others_come_and_go():
    def numbers(*tips, block_mm=0.0):
        frame = Frame(0.0, np.array([[0, 0, block_mm]]), np.array([UPRIGHT]), ())
        frame.fingers_mm, frame.finger_quaternions, _ = np.split(
            np.reshape(tips, (-1, 10)), [3, 7], 1
        )
        return list(tracks.follow(frame))

    tracks = FingerTracks()
    assert numbers(tip(42), tip(-42)) == [0, 1]
    assert numbers(tip(42, 25), tip(-40), tip(44)) == [2, 1, 0]
    assert numbers(tip(-40, z=20), tip(44, z=20), block_mm=20) == [1, 0]  # carried quickly
    assert numbers(tip(-40, 25, 20), tip(44, 5, 20, QUARTER_TURN), block_mm=20) == [3, 4]
    assert numbers() == [] and numbers(tip(-40, 25, 20)) == [5]


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_the_stub_leads_away_from_the_face_that_is_touched(way):
    spot, turn = np.multiply(way, (42, 17)), QUARTER_TURN if way[1] else UPRIGHT
    # A pinch on the sides comes from beyond the block's end.
    path = [tip(*spot + np.array([80, 0]) * abs(way[1]), turn=turn), tip(*spot, turn=turn)]
    for snapshot in facing_the_blocks([Snapshot(0, BLOCK, {7: t}) for t in path], SIZE_MM):
        axes = rotated(snapshot.fingers[7][3:7], np.eye(3))
        assert axes[0] == pytest.approx([*way, 0]) and axes[2] == pytest.approx([0, 0, 1])


def test_a_drawn_finger_reaches_the_face_of_its_box_and_no_farther():
    x, width, opacity = np.array(RINGS).T
    assert (x.min(), width.max()) == (-0.5, 1) and (opacity[x <= 0.5] == 1).all()


def test_the_gif_paints_a_fingertip_at_its_place_and_a_block_hides_it():
    (block,) = (block for _, block in stacko.parse_tower("- B1 -").items())
    rasteriser = Rasteriser([block], SIZE_MM, np.array([[-90.0, -50], [90, 50]]), 2)

    def changed(finger, opacity=1.0):
        pictures = (rasteriser.paint(BLOCK, tips) for tips in ([], [np.append(finger, opacity)]))
        return np.not_equal(*map(np.asarray, pictures)).any(axis=2)

    for finger in (tip(42), tip(0, 17, turn=QUARTER_TURN), tip(-60, z=25)):
        right, down = map(round, rasteriser.pixel_of(finger[:3]))
        assert changed(finger)[down - 4 : down + 4, right - 4 : right + 4].all()
    assert not changed(tip(-25)).any() and not changed(tip(42), 0.0).any()


def test_no_fingers_are_invented_where_none_were_recorded(watched, ideal):
    old = stacko.load_record(SAMPLES / "record-with-poses-v2.json")
    square = replace(record_from_dict(watched[1]), poses=None, versions={"stacko": "0.0.1"})
    for record in (old, square, ideal):
        keys = [key for clip in Replay(record)._timeline.clips for key in clip.keys]
        assert any(len(key.rows) for key in keys) and not any(key.fingers for key in keys)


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
def test_damaged_fingers_are_refused(watched, stays, table, message):
    saved = watched[1]
    poses = saved["poses"] | {"fingers": {"stays": stays, "table": table}}
    with pytest.raises(InputError, match=message):
        record_from_dict(saved | {"poses": poses})
