"""A clip is one move, timed for the eye. The page, the GIF and the browser game all play clips."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stacko.array_types import Floats
from stacko.game import MoveRecord
from stacko.rules import Block, State
from stacko.views.replay.fingers import Fingers, as_lists, between
from stacko.views.replay.poses import blended

_POSE_UNITS = np.array([100] * 3 + [10_000] * 4)  # static/timeline.js divides by these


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
            yield now, between(last.fingers, key.fingers, share)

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
                    "fingers": as_lists(key.fingers),
                }
                for key in self.keys
            ],
        }


def packed(poses: Floats) -> list[int]:
    return [int(value) for value in np.rint(poses * _POSE_UNITS).ravel().tolist()]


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
