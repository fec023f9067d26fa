"""The geometry of posed boxes. A pose is a row of centre and quaternion."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.rotations import axes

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
