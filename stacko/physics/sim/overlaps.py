"""The guard against one block passing through another."""

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.physics.sim.boxes import face_gaps, frames_of, gaps
from stacko.physics.sim.timestep import MM

MOST_OVERLAP_MM = 1.0  # a thousand times what a block's weight gives
_UNMOVED = 0.05 * MM


class OverlapError(SolverError):
    """Two blocks are inside each other, so whatever happens next is not mechanics."""


def deepest_overlap_mm(poses: Floats, sizes: Floats, rows: list[int], over_mm: float) -> float:
    """How deep any of these rows lies in another, if that is more than `over_mm`. Otherwise 0."""
    reaches = np.einsum("nij,ni->nj", np.abs(frames_of(poses)), sizes / 2)
    apart = np.abs(poses[rows, None, :3] - poses[:, :3])
    close = (reaches[rows, None] + reaches - apart).min(axis=2) > over_mm * MM
    close[range(len(rows)), rows] = False
    indices, others = np.nonzero(close)
    if not len(others):
        return 0.0
    pairs = np.column_stack([np.array(rows)[indices], others])
    suspects = pairs[face_gaps(poses, sizes, pairs[:, 0], others) < -over_mm * MM]
    deepest = max((-float(gaps(poses[pair], sizes[pair])[0]) / MM for pair in suspects), default=0)
    return deepest if deepest > over_mm else 0.0


class OverlapGuard:
    """Looks only at the blocks that have moved since it last did."""

    def __init__(self, poses: Floats, sizes: Floats) -> None:
        self._seen, self._sizes = poses.copy(), sizes
        self._scale = np.array([1, 1, 1, *[sizes.max()] * 4])  # a turn, as the shift of a corner

    def check(self, poses: Floats) -> None:
        moved = np.flatnonzero((np.abs(poses - self._seen) * self._scale).max(axis=1) > _UNMOVED)
        if not len(moved):
            return
        self._seen[moved] = poses[moved]
        if depth := deepest_overlap_mm(poses, self._sizes, moved.tolist(), MOST_OVERLAP_MM):
            raise OverlapError(f"the simulation failed: two blocks overlap by {depth:.1f} mm")
