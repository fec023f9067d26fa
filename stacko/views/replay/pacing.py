"""From a move's snapshots to keys. A quick pull is over in a blink, and real waiting is dull."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import UNSEEN_MM, Snapshot, Tips, shifts_mm
from stacko.physics.engine import FRAMES_PER_S
from stacko.views.replay.clips import Key
from stacko.views.replay.fingers import faded

SLOW_MOTION = 2.5  # how many times slower than life a collapse is shown

_KEY_GAP_S = 1 / 35
_PAUSE_S = 0.1  # after each move
_LOSING_S = 1.0  # the end of the move that loses, which is slowed like the collapse
_SHORTEST_CLIP_S, _LONGEST_SWAY_S, _LONGEST_FALL_S = 0.5, 0.5, 15.0


class Pace(NamedTuple):
    """The hand's work takes its true time, times `slowing`, unless that is outside these bounds."""

    shortest_s: float
    longest_s: float
    slowing: float = 1.0
    row: int | None = None  # the block that the hand works on


class _Moment(NamedTuple):
    snapshot: Snapshot
    seconds: float  # since the one before


def paced(
    start: Snapshot,
    snapshots: Sequence[Snapshot],
    pace: Pace | None,
    length_mm: float,
    *,
    falling: bool,
) -> tuple[Key, ...]:
    """`start` is what is on show before the move. The collapse itself has no `pace`."""
    moments, worked = _seen_to_move(start, snapshots, pace and pace.row, length_mm)
    if falling:
        left_s = np.cumsum([moment.seconds for moment in moments[::-1]])
        worked = int((left_s > _LOSING_S).sum()) if pace else 0
        work = _timed(moments[:worked], 1.0, 0.0, pace.longest_s if pace else 0.0)
        after = _timed(moments[worked:], SLOW_MOTION, 0.0, _LONGEST_FALL_S)
    else:
        assert pace is not None
        work = _timed(moments[:worked], pace.slowing, pace.shortest_s, pace.longest_s)
        after = _timed(moments[worked:], 1.0, 0.0, _LONGEST_SWAY_S)
    cutter, time_s = _Cutter(start, length_mm), 0.0
    for count, (snapshot, seconds) in enumerate(moments := work + after, start=1):
        time_s += seconds
        if time_s - cutter.keys[-1].time_s >= _KEY_GAP_S or count == len(moments):
            cutter.cut(time_s, snapshot)
        cutter.feel(snapshot.felt_n)
    if falling and pace and moments:  # the collapse follows with no pause
        return cutter.finish(time_s + 0.01, snapshots[-1])
    end_s = max(time_s + _PAUSE_S, _SHORTEST_CLIP_S, pace.shortest_s if pace else 0.0)
    return cutter.finish(end_s, snapshots[-1] if snapshots else start)


def _seen_to_move(
    start: Snapshot, snapshots: Sequence[Snapshot], row: int | None, length_mm: float
) -> tuple[list[_Moment], int]:
    """Each moment of the hand's work, then those in which anything moves; and the first's count."""
    times_s = [snapshot.time_s for snapshot in snapshots]
    steps_s = np.diff(times_s, prepend=times_s[:1]).clip(min=0.5 / FRAMES_PER_S).tolist()
    moments = list(map(_Moment, snapshots, steps_s))
    seen, moving, worked = start, [], 0
    for count, snapshot in enumerate(snapshots, start=1):
        moved = shifts_mm(snapshot.poses, seen.poses, length_mm) > UNSEEN_MM
        busy = snapshot.felt_n or _have_moved(snapshot.fingers, seen.fingers)
        if busy or (row is not None and moved[row]):
            worked = count
        moving.append(bool(moved.any()))
        if busy or moving[-1]:
            seen = snapshot
    return [*moments[:worked], *compress(moments[worked:], moving[worked:])], worked


def _have_moved(tips: Tips, before: Tips) -> bool:
    return tips.keys() != before.keys() or any(
        np.abs(tip[:3] - before[number][:3]).max() > UNSEEN_MM for number, tip in tips.items()
    )


def _timed(
    moments: list[_Moment], slowing: float, shortest_s: float, longest_s: float
) -> list[_Moment]:
    true_s = sum(moment.seconds for moment in moments)
    shown_s = min(max(slowing * true_s, shortest_s), longest_s)
    return [moment._replace(seconds=moment.seconds * shown_s / true_s) for moment in moments]


class _Cutter:
    """Makes keys that hold only the blocks that have moved."""

    def __init__(self, start: Snapshot, length_mm: float) -> None:
        self.keys: list[Key] = []
        self._shown: Floats = start.poses.copy()
        self._length_mm = length_mm
        self.cut(0.0, start)

    def cut(self, time_s: float, snapshot: Snapshot) -> None:
        poses = snapshot.poses
        rows = np.flatnonzero(shifts_mm(poses, self._shown, self._length_mm) > UNSEEN_MM)
        self._shown[rows] = poses[rows]
        if self.keys:  # a page counts in whole milliseconds, and no two keys may share one
            time_s = max(time_s, self.keys[-1].time_s + 0.002)
        self.keys.append(Key(time_s, rows, poses[rows], snapshot.fingers))

    def feel(self, felt_n: float) -> None:
        """A key has the most that is felt until the next."""
        self.keys[-1] = self.keys[-1]._replace(felt_n=max(self.keys[-1].felt_n, felt_n))

    def finish(self, time_s: float, last: Snapshot) -> tuple[Key, ...]:
        self.cut(time_s, last)
        keys = self.keys
        fingers = faded([key.time_s for key in keys], [key.fingers for key in keys])
        return tuple(key._replace(fingers=now) for key, now in zip(keys, fingers, strict=True))
