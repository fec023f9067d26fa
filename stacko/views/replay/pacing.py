"""From a move's snapshots to keys. A quick pull is over in a blink, and real waiting is dull."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import UNSEEN_MM, Snapshot, shifts_mm
from stacko.physics.engine import FRAMES_PER_S
from stacko.views.replay.clips import Key
from stacko.views.replay.hands import Hand

SLOW_MOTION = 2.5  # how many times slower than life a collapse is shown

_KEY_GAP_S = 1 / 35
_REACH_S, _REACH_MM = 0.2, 30.0  # a hand comes in, and goes away again
_SHORTEST_CLIP_S, _LONGEST_SWAY_S, _LONGEST_FALL_S = 0.5, 0.5, 15.0

HandsAt = Callable[[Snapshot], tuple[Hand, ...]]


class Pace(NamedTuple):
    """The hand's work takes its true time, unless that is outside these bounds."""

    shortest_s: float
    longest_s: float
    row: int | None = None  # the block that the hand works on
    reaches: bool = True  # false if the hand already holds the block
    falling: bool = False


class _Moment(NamedTuple):
    snapshot: Snapshot
    seconds: float  # since the one before


def paced(
    start: Snapshot, snapshots: Sequence[Snapshot], hands_at: HandsAt, pace: Pace, length_mm: float
) -> tuple[Key, ...]:
    """`start` is what is on show before the move."""
    work, after = _work_and_after(start, snapshots, pace.row, length_mm)
    slowing = SLOW_MOTION if pace.falling else 1.0
    moments = [
        *_timed(work, slowing, pace.shortest_s, pace.longest_s),
        *_timed(after, slowing, 0.0, _LONGEST_FALL_S if pace.falling else _LONGEST_SWAY_S),
    ]
    cutter = _Cutter(start.poses, length_mm)
    hands = hands_at(start)
    if hands and pace.reaches:
        cutter.cut(0.0, cutter.shown, _drawn_back(hands, _REACH_S))
    time_s = _REACH_S if hands and pace.reaches else 0.0
    cutter.cut(time_s, cutter.shown, hands)
    if not work:
        time_s += pace.shortest_s
        cutter.cut(time_s, cutter.shown, hands)
    let_go_s = time_s
    for count, (snapshot, seconds) in enumerate(moments, start=1):
        time_s += seconds
        if snapshot.hand_mm is not None:
            hands, let_go_s = hands_at(snapshot), time_s
        if time_s - cutter.keys[-1].time_s >= _KEY_GAP_S or count == len(moments):
            cutter.cut(time_s, snapshot.poses, _drawn_back(hands, time_s - let_go_s))
        cutter.feel(snapshot.felt_n)
    last = snapshots[-1] if snapshots else start._replace(hand_mm=None)
    holding = last.hand_mm is not None
    gone = _drawn_back(hands, 0.0 if holding else _REACH_S)
    cutter.cut(time_s + (_KEY_GAP_S if pace.falling else _REACH_S), last.poses, gone)
    end_s = max(cutter.keys[-1].time_s + 0.01, _SHORTEST_CLIP_S)
    cutter.cut(end_s, cutter.shown, gone[:1] if holding else ())
    return tuple(cutter.keys)


def _work_and_after(
    start: Snapshot, snapshots: Sequence[Snapshot], row: int | None, length_mm: float
) -> tuple[list[_Moment], list[_Moment]]:
    """All until the hand has done, and then only the moments in which something is seen to move."""
    times_s = [snapshot.time_s for snapshot in snapshots]
    steps_s = np.diff(times_s, prepend=times_s[:1]).clip(min=0.5 / FRAMES_PER_S).tolist()
    moments = list(map(_Moment, snapshots, steps_s))
    seen, moving, worked = start, [], 0
    for count, snapshot in enumerate(snapshots, start=1):
        moved = shifts_mm(snapshot.poses, seen.poses, length_mm) > UNSEEN_MM
        busy = snapshot.hand_mm != seen.hand_mm if row is None else moved[row] or snapshot.felt_n
        if busy and snapshot.hand_mm is not None:
            worked = count
        moving.append(bool(moved.any()))
        if busy or moving[-1]:
            seen = snapshot
    return moments[:worked], list(compress(moments[worked:], moving[worked:]))


def _timed(
    moments: list[_Moment], slowing: float, shortest_s: float, longest_s: float
) -> list[_Moment]:
    true_s = sum(moment.seconds for moment in moments)
    shown_s = min(max(slowing * true_s, shortest_s), longest_s)
    return [moment._replace(seconds=moment.seconds * shown_s / true_s) for moment in moments]


def _drawn_back(hands: tuple[Hand, ...], after_s: float) -> tuple[Hand, ...]:
    return tuple(hand.drawn_back(_REACH_MM * min(after_s / _REACH_S, 1.0)) for hand in hands)


class _Cutter:
    """Makes keys that hold only the blocks that have moved."""

    def __init__(self, start: Floats, length_mm: float) -> None:
        self.keys: list[Key] = []
        self.shown, self._length_mm = start.copy(), length_mm

    def cut(self, time_s: float, poses: Floats, hands: tuple[Hand, ...]) -> None:
        rows = np.flatnonzero(shifts_mm(poses, self.shown, self._length_mm) > UNSEEN_MM)
        self.shown[rows] = poses[rows]
        self.keys.append(Key(time_s, rows, poses[rows], hands))

    def feel(self, felt_n: float) -> None:
        """A key has the most that is felt until the next."""
        self.keys[-1] = self.keys[-1]._replace(felt_n=max(self.keys[-1].felt_n, felt_n))
