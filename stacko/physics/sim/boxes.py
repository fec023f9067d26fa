"""The geometry of posed boxes. A pose is a row of centre and quaternion."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.rotations import axes
from stacko.stability.contacts import Integers

_PARALLEL = 1e-3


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
