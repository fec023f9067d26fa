"""How a game's blocks and fingers moved. Rows follow the starting tower's `items()`."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import Frame
from stacko.physics.sim.geometry import frames_of

UNSEEN_MM = 0.05

# Each fingertip by its number, which is its own for as long as it is in the world: its pose, and
# then its depth, breadth and thickness.
Tips = Mapping[int, Floats]
NO_TIPS: Tips = {}

_CREEP_MM = 4.0  # no two fingertips are this near, so one that has gone no farther is the same
_STRIDE_MM = 12.0  # the farthest that one goes between two frames, unless a block goes too
_LEAST_AGREEMENT = 0.8  # the cosine of the turn between two frames


class Snapshot(NamedTuple):
    """A pose is seven numbers: the centre in millimetres, then a quaternion as x, y, z, w."""

    time_s: float
    poses: Floats
    fingers: Tips = NO_TIPS
    felt_n: float = 0.0  # the resistance, as the working hand feels it

    @staticmethod
    def of(frame: Frame, fingers: Tips = NO_TIPS) -> "Snapshot":
        poses = np.hstack([frame.centres_mm, frame.quaternions])
        return Snapshot(frame.time_s, poses, fingers, frame.felt_n)


class Motion(NamedTuple):
    """One entry of a game's log, or the tower before the first."""

    snapshots: Sequence[Snapshot] = ()  # none, if nothing was simulated
    # Each block's share of the weight on its layer afterwards, if that may have changed.
    loads: Floats | None = None

    def thinned(self, gap_s: float) -> "Motion":
        """Snapshots that are at least this far apart, and the last. No peak of force is lost."""
        kept, felt_n = list(self.snapshots[:1]), 0.0
        for snapshot in self.snapshots[1:]:
            felt_n = max(felt_n, snapshot.felt_n)
            if snapshot.time_s - kept[-1].time_s > gap_s - 1e-4 or snapshot is self.snapshots[-1]:
                kept.append(snapshot._replace(felt_n=felt_n))
                felt_n = 0.0
        return self._replace(snapshots=kept)


class GameMotion(NamedTuple):
    sizes_mm: Floats  # of each block
    start: Motion
    moves: Sequence[Motion]  # one for each entry of the log


def shifts_mm(poses: Floats, before: Floats, length_mm: float) -> Floats:
    """About how far each block's corners have gone."""
    change = np.abs(poses - before)
    return np.asarray(change[:, :3].max(axis=1) + length_mm * change[:, 3:].max(axis=1))


class FingerTracks:
    """Numbers each fingertip for as long as it stays, since a frame lists them in any order."""

    def __init__(self) -> None:
        self._unused = count()
        self._numbers: list[int] = []
        self._tips = np.empty((0, 10))
        self._blocks_mm: Floats | float = 0.0

    def follow(self, frame: Frame) -> Tips:
        """Call it with every frame, in order."""
        tips = np.empty((len(frame.fingers_mm), 10))
        tips[:, :3], tips[:, 3:7] = frame.fingers_mm, frame.finger_quaternions
        tips[:, 7:] = frame.finger_size_mm
        same_count = len(tips) == len(self._tips)
        if not same_count or np.abs(tips - self._tips).max(initial=0) > _CREEP_MM:
            carried_mm = np.linalg.norm(frame.centres_mm - self._blocks_mm, axis=1).max()
            self._numbers = self._matched(tips, _STRIDE_MM + carried_mm)
        self._tips, self._blocks_mm = tips, frame.centres_mm
        return dict(zip(self._numbers, tips, strict=True))

    def _matched(self, tips: Floats, within_mm: float) -> list[int]:
        """The nearest pairs first, of those that face the same way."""
        apart = np.linalg.norm(tips[:, None, :3] - self._tips[:, :3], axis=2)
        normals, earlier = (frames_of(each[:, :7])[:, 0] for each in (tips, self._tips))
        alike = (apart < within_mm) & (np.abs(normals @ earlier.T) > _LEAST_AGREEMENT)
        known: dict[int, int] = {}
        for new, old in np.argwhere(alike)[apart[alike].argsort()].tolist():
            if self._numbers[old] not in known.values():
                known.setdefault(new, self._numbers[old])
        return [known[new] if new in known else next(self._unused) for new in range(len(tips))]
