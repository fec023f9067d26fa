"""From an engine's frames to keys. A real pull is over in a blink, and real waiting is dull."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics import Frame
from stacko.physics.engine import FRAMES_PER_S
from stacko.views.replay.clips import Key
from stacko.views.replay.hands import Hand
from stacko.views.replay.poses import poses_of, shifts_mm

SLOW_MOTION = 2.5  # how many times slower than life a collapse is shown

_UNSEEN_MM = 0.05
_KEY_GAP_S = 1 / 30
_REACH_S, _REACH_MM = 0.2, 30.0  # a hand comes in, and goes away again
_LONGEST_SWAY_S = 0.5

HandsAt = Callable[[Frame], tuple[Hand, ...]]


class Pace(NamedTuple):
    work_s: float  # how long the hand's work is shown for
    row: int | None = None  # the block that the hand works on
    reaches: bool = True  # false if the hand already holds the block
    falling: bool = False


class _Moment(NamedTuple):
    frame: Frame
    poses: Floats
    working: bool


def paced(
    start: Frame, frames: Sequence[Frame], hands_at: HandsAt, pace: Pace, length_mm: float
) -> tuple[Key, ...]:
    """`start` is what is on show before the move."""
    moments = _visible(start, frames, pace.row, length_mm)
    cutter = _Cutter(poses_of(start), length_mm)
    hands = hands_at(start)
    if hands and pace.reaches:
        cutter.cut(0.0, cutter.shown, _drawn_back(hands, _REACH_S))
    time_s = _REACH_S if hands and pace.reaches else 0.0
    cutter.cut(time_s, cutter.shown, hands)
    if not any(moment.working for moment in moments):
        time_s += pace.work_s
        cutter.cut(time_s, cutter.shown, hands)
    let_go_s = time_s
    for moment, step_s in zip(moments, _steps_s(moments, pace), strict=True):
        time_s += step_s
        if moment.frame.hands_mm:
            hands, let_go_s = hands_at(moment.frame), time_s
        if time_s - cutter.keys[-1].time_s >= _KEY_GAP_S or moment is moments[-1]:
            cutter.cut(time_s, moment.poses, _drawn_back(hands, time_s - let_go_s))
    last = frames[-1] if frames else start._replace(hands_mm=())
    gone = _drawn_back(hands, 0.0 if last.hands_mm else _REACH_S)
    cutter.cut(time_s + (_KEY_GAP_S if pace.falling else _REACH_S), poses_of(last), gone)
    cutter.cut(cutter.keys[-1].time_s + 0.01, cutter.shown, gone[:1] if last.hands_mm else ())
    return tuple(cutter.keys)


def _visible(
    start: Frame, frames: Sequence[Frame], row: int | None, length_mm: float
) -> list[_Moment]:
    """The frames in which something is seen to move."""
    moments, seen, hands_mm = [], poses_of(start), start.hands_mm
    for frame in frames:
        poses = poses_of(frame)
        moved = shifts_mm(poses, seen, length_mm) > _UNSEEN_MM
        busy = frame.hands_mm != hands_mm if row is None else bool(moved[row])
        working = busy and bool(frame.hands_mm)
        if working or moved.any():
            moments.append(_Moment(frame, poses, working))
            seen, hands_mm = poses, frame.hands_mm
    return moments


def _steps_s(moments: list[_Moment], pace: Pace) -> list[float]:
    working = sum(moment.working for moment in moments)
    swaying_s = min(1 / FRAMES_PER_S, _LONGEST_SWAY_S / max(len(moments) - working, 1))
    idle_s = SLOW_MOTION / FRAMES_PER_S if pace.falling else swaying_s
    return [pace.work_s / working if moment.working else idle_s for moment in moments]


def _drawn_back(hands: tuple[Hand, ...], after_s: float) -> tuple[Hand, ...]:
    return tuple(hand.drawn_back(_REACH_MM * min(after_s / _REACH_S, 1.0)) for hand in hands)


class _Cutter:
    """Makes keys that hold only the blocks that have moved."""

    def __init__(self, start: Floats, length_mm: float) -> None:
        self.keys: list[Key] = []
        self.shown, self._length_mm = start.copy(), length_mm

    def cut(self, time_s: float, poses: Floats, hands: tuple[Hand, ...]) -> None:
        rows = np.flatnonzero(shifts_mm(poses, self.shown, self._length_mm) > _UNSEEN_MM)
        self.shown[rows] = poses[rows]
        self.keys.append(Key(time_s, rows, poses[rows], hands))
