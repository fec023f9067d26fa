"""Posed boxes, and their turns. A pose is a row of centre and quaternion.

The turns are worked on plain tuples: the hand needs them at every step, where numpy is slow.
"""

from math import atan2, cos, pi, sin

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.physics.sim.timestep import MM
from stacko.physics.sim.world import Quaternion, Vector
from stacko.stability.contacts import Integers

_PARALLEL = 1e-3

MOST_OVERLAP_MM = 1.0  # a thousand times what a block's weight gives
_UNMOVED = 0.05 * MM


def axes(quaternion: Quaternion) -> tuple[Vector, Vector, Vector]:
    """The directions of a block's length, width and height."""
    x, y, z, w = quaternion
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


def yaw(quaternion: Quaternion) -> float:
    x, y, z, w = quaternion
    return atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z))


def turned(quaternion: Quaternion, angle: float) -> Quaternion:
    """The same block turned about its own vertical axis."""
    x, y, z, w = quaternion
    c, s = cos(angle / 2), sin(angle / 2)
    return (x * c + y * s, y * c - x * s, z * c + w * s, w * c - z * s)


def turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """The small rotation from one to the other, as a vector in the world's frame."""
    (a, b, c, d), (x, y, z, w) = start, end
    twice = 2.0 if w * d + x * a + y * b + z * c >= 0 else -2.0
    return (
        twice * (x * d - w * a - y * c + z * b),
        twice * (y * d - w * b - z * a + x * c),
        twice * (z * d - w * c - x * b + y * a),
    )


def wrapped(angle: float) -> float:
    """The same angle, between -pi and pi."""
    return (angle + pi) % (2 * pi) - pi


def frames_of(poses: Floats) -> Floats:
    """For each box, the directions of its length, width and height, as rows."""
    return np.array(axes(poses[:, 3:].T)).transpose(2, 0, 1)  # type: ignore[arg-type]


def reaches(poses: Floats, sizes: Floats, direction: Floats) -> Floats:
    """How far each box extends in a direction."""
    half: Floats = (np.abs(frames_of(poses) @ direction) * sizes).sum(axis=1) / 2
    return poses[:, :3] @ direction + half


def gaps(poses: Floats, sizes: Floats) -> Floats:
    """From the first box to each other one, along the axis that best separates them.

    That is the distance when a face is nearest, and never more. It is negative in an overlap.
    """
    frames, count = frames_of(poses), len(poses) - 1
    own, others = frames[0], frames[1:]
    edges = np.cross(own[None, :, None], others[:, None]).reshape(count, 9, 3)
    lengths = np.linalg.norm(edges, axis=2, keepdims=True)
    edges = np.where(lengths > _PARALLEL, edges / np.maximum(lengths, _PARALLEL), own[0])
    tried = np.concatenate([np.broadcast_to(own, others.shape), others, edges], axis=1)
    apart = np.abs(tried @ (poses[1:, :3] - poses[0, :3])[..., None])
    reach = np.abs(tried @ others.transpose(0, 2, 1)) @ sizes[1:, :, None]
    widest: Floats = ((apart - reach / 2)[..., 0] - np.abs(tried @ own.T) @ sizes[0] / 2).max(1)
    return widest


def face_gaps(
    poses: Floats, sizes: Floats, first: Integers | int, second: Integers | slice
) -> Floats:
    """Between pairs of rows, along their faces' normals alone. It is never more than `gaps`.

    That is several times quicker, and as good for boxes that lie level.
    """
    frames = frames_of(poses)
    one, other, half = frames[first], frames[second], sizes / 2
    apart = (poses[second, :3] - poses[first, :3])[..., None]
    crossing = np.abs(one @ other.transpose(0, 2, 1))
    along_one = np.abs(one @ apart) - crossing @ half[second, :, None]
    along_other = np.abs(other @ apart) - crossing.transpose(0, 2, 1) @ half[first, :, None]
    widest: Floats = np.maximum(along_one[..., 0] - half[first], along_other[..., 0] - half[second])
    return widest.max(axis=1)  # type: ignore[no-any-return]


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
