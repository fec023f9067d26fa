"""A clip is one move, timed for the eye. The page, the GIF and the browser game all play clips."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stacko.array_types import Floats
from stacko.game import MoveRecord
from stacko.game.motion import UNSEEN_MM, Snapshot, Tips, shifts_mm
from stacko.physics.engine import FRAMES_PER_S
from stacko.rules import Block, Position, State
from stacko.views.replay.poses import Fingers, blended, faded, fingers_between

# static/timeline.js divides by these.
_POSE_UNITS = np.array([100] * 3 + [10_000] * 4)
_FINGER_UNITS = np.array([20] * 3 + [1000] * 4 + [20] * 3 + [100])


class Key(NamedTuple):
    """A moment of a clip, with the blocks that have moved since the key before."""

    time_s: float
    rows: NDArray[np.intp]
    poses: Floats
    fingers: Fingers
    felt_n: float = 0.0


class Clip(NamedTuple):
    entry: MoveRecord
    state: State  # after the move
    rows: Mapping[Position, int]  # of the blocks in the tower, after the move
    blocks_moved: int
    words: str  # what the seat did
    note: str  # what follows from it, if anything
    keys: tuple[Key, ...]  # the first is at time 0, and moves nothing
    loads: Floats | None = None  # as in `Motion`

    @property
    def seconds(self) -> float:
        return self.keys[-1].time_s

    @property
    def is_touch(self) -> bool:
        """Whether this is a probe, and no pull that was given up."""
        return self.entry.move.kind == "probe" and not self.entry.gave_up

    def end_poses(self, start: Floats) -> Floats:
        poses = start.copy()
        for key in self.keys:
            poses[key.rows] = key.poses
        return poses

    def sample(self, start: Floats, times_s: Iterable[float]) -> Iterator[tuple[Floats, Fingers]]:
        """The blocks and fingers at each of some rising times."""
        spans = pairwise(self.keys)
        poses, (last, key) = start.copy(), next(spans)
        for time_s in times_s:
            while time_s > key.time_s and key is not self.keys[-1]:
                poses[key.rows] = key.poses
                last, key = next(spans)
            share = min((time_s - last.time_s) / (key.time_s - last.time_s), 1.0)
            now = poses.copy()
            now[key.rows] = blended(poses[key.rows], key.poses, share)
            yield now, fingers_between(last.fingers, key.fingers, share)

    def thinned(self, gap_s: float) -> "Clip":
        """The same clip, from keys that are at least `gap_s` apart."""
        keys, moved = [self.keys[0]], dict[int, Floats]()
        for key in self.keys[1:]:
            moved.update(zip(key.rows.tolist(), key.poses, strict=True))
            if key.time_s - keys[-1].time_s >= gap_s or key is self.keys[-1]:
                poses = np.array(list(moved.values())).reshape(-1, 7)
                keys.append(key._replace(rows=np.array(list(moved), dtype=np.intp), poses=poses))
                moved = {}
        return self._replace(keys=tuple(keys))

    def told(self) -> dict[str, Any]:
        """The move in words. A `minor` one has changed nothing that a player need remember."""
        move = self.entry.move
        fell = self.entry.margin_mm is None
        return {
            "seat": self.entry.seat,
            "kind": move.kind,
            "words": self.words,
            "note": self.note,
            "fell": fell,
            "minor": self.is_touch and not (move.two_handed or fell),
        }

    def to_dict(self, *, with_feel: bool = True) -> dict[str, Any]:
        """What anyone at the table sees of the move, and what the hand felt if that is known."""
        felt = with_feel and any(key.felt_n for key in self.keys)
        return {
            **self.told(),
            "move": str(self.entry.move),
            "table": table_as_dict(self.state, self.blocks_moved),
            "felt_n": [round(key.felt_n, 3) for key in self.keys] if felt else None,
            "keys": [
                {
                    "ms": round(1000 * key.time_s),
                    "rows": key.rows.tolist(),
                    "poses": packed(key.poses),
                    "fingers": packed_fingers(key.fingers),
                }
                for key in self.keys
            ],
        }


def packed(poses: Floats) -> list[int]:
    return [int(value) for value in np.rint(poses * _POSE_UNITS).ravel().tolist()]


def packed_fingers(fingers: Fingers) -> list[list[int]]:
    """Each one's number, and then the rest as integers."""
    return [
        [number, *np.rint(finger * _FINGER_UNITS).astype(int).tolist()]
        for number, finger in fingers.items()
    ]


def block_to_match(state: State) -> Block | None:
    """The last block placed, unless it is a die that says what to pull."""
    return None if state.rules.edition == "die" else state.last_block


def table_as_dict(state: State, blocks_moved: int) -> dict[str, Any]:
    last = block_to_match(state)
    return {
        "to_move": None if state.outcome else state.to_move,
        "direction": state.direction,
        "last_block": last and str(last),
        "named_colour": state.named_colour,
        "blocks_moved": blocks_moved,
        "layers": state.tower.height,
    }


# From a move's snapshots to keys. A quick pull is over in a blink, and real waiting is dull.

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
