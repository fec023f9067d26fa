"""Poses as rows of seven numbers: the centre in millimetres, then a quaternion as x, y, z, w."""

import numpy as np

from stacko.array_types import Floats
from stacko.physics import Frame
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement


def poses_of(source: Frame | Arrangement) -> Floats:
    return np.hstack([source.centres_mm, source.quaternions])


def size_of(blocks: BlockSettings) -> Floats:
    return np.array([blocks.length_mm, blocks.width_mm, blocks.height_mm])


def rotated(quaternions: Floats, vectors: Floats) -> Floats:
    axis, w = quaternions[..., :3], quaternions[..., 3:]
    return np.asarray(vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors))


def blended(start: Floats, end: Floats, share: float) -> Floats:
    """The poses part of the way from `start` to `end`, turning the short way round."""
    end = end.copy()
    end[..., 3:] *= np.where((start[..., 3:] * end[..., 3:]).sum(-1, keepdims=True) < 0, -1, 1)
    poses = start + share * (end - start)
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    return poses
