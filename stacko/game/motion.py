"""How a game's blocks and fingers moved. Rows follow the starting tower's `items()`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import Frame

UNSEEN_MM = 0.05

# Each fingertip by its number, which is its own for as long as it is in the world: its pose, and
# then its depth, breadth and thickness.
Tips = Mapping[int, Floats]
NO_TIPS: Tips = {}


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
