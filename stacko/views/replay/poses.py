"""Blocks and fingers in space.

A pose is a row of seven numbers: the centre in millimetres, then a quaternion as x, y, z, w.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import Snapshot, Tips
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement


def poses_of(source: Arrangement) -> Floats:
    return np.hstack([source.centres_mm, source.quaternions])


def square_pose(tower: Tower, position: Position, blocks: BlockSettings) -> Floats:
    square = Arrangement.nominal(tower, blocks)
    return np.asarray(poses_of(square)[square.positions.index(position)])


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


# A fingertip is drawn rounded within its true box, with a stub of finger that fades away. A drawn
# finger is a fingertip's ten numbers, and then its opacity. Its own x points from the face that it
# touches to the knuckle.

Fingers = Mapping[int, Floats]

SKIN, NAIL = "#D9976B", "#F7D9C8"
SQUARENESS = 2.8  # the power of the oval that is a finger's section: 2 is an ellipse
# Sections along a finger, in a tip that is a unit cube: x, the share of its width, and opacity.
RINGS = (
    *((-0.5, 0.0, 1), (-0.5, 0.4, 1), (-0.44, 0.6, 1), (-0.3, 0.78, 1), (-0.1, 0.9, 1)),
    *((0.2, 0.98, 1), (0.5, 1, 1), (1.1, 1, 1), (1.7, 1, 0.9), (2.6, 1, 0.5), (3.6, 1, 0)),
)
NAIL_OVAL = (0.45, 0.68, 0.3)  # on top: the x of its middle, half its length, half its breadth

_FADE_S = 0.1


def gaps_mm(points: Floats, poses: Floats, size_mm: Floats) -> Floats:
    """From points to blocks. The two are broadcast together."""
    own = rotated(poses[..., 3:] * (-1, -1, -1, 1), points - poses[..., :3])
    return np.asarray(np.linalg.norm((np.abs(own) - size_mm / 2).clip(min=0), axis=-1))


def pads_mm(tips: Floats) -> Floats:
    """The middles of the two faces by which a fingertip may touch: at its own -x, and at +x."""
    out = rotated(tips[..., 3:7], tips[..., 7:8] * (0.5, 0, 0))
    return np.stack([tips[..., :3] - out, tips[..., :3] + out])


def facing_the_blocks(snapshots: Sequence[Snapshot], size_mm: Floats) -> list[Snapshot]:
    """A box is the same either way round. Turn each so that its -x face is the one that touches."""
    tracks = defaultdict(list)
    for snapshot in snapshots:
        for number in snapshot.fingers:
            tracks[number].append(snapshot)
    turned: dict[int, Floats] = {}
    for number, track in tracks.items():
        tips = np.array([snapshot.fingers[number] for snapshot in track])
        poses = np.array([snapshot.poses for snapshot in track])
        back, front = gaps_mm(pads_mm(tips)[:, :, None], poses, size_mm).min(axis=(1, 2))
        if front < back:  # half a turn about its own z
            tips[:, 3:7] = tips[:, [4, 3, 6, 5]] * (1, -1, 1, -1)
        turned[number] = tips
    rows = {number: iter(tips) for number, tips in turned.items()}
    return [
        snapshot._replace(fingers={number: next(rows[number]) for number in snapshot.fingers})
        for snapshot in snapshots
    ]


def faded(times_s: Sequence[float], tips: Sequence[Tips]) -> list[Fingers]:
    """Each fades in as it comes and out as it goes, unless it is there at that end of the clip."""
    moments = list(zip(times_s, tips, strict=True))
    came = {number: time_s for time_s, now in reversed(moments) for number in now}
    went = {number: time_s for time_s, now in moments for number in now}
    came |= dict.fromkeys(tips[0], -np.inf)
    went |= dict.fromkeys(tips[-1], np.inf)

    def opacity(number: int, time_s: float) -> float:
        return min((time_s - came[number]) / _FADE_S, (went[number] - time_s) / _FADE_S, 1.0)

    return [
        {number: np.append(tip, opacity(number, time_s)) for number, tip in now.items()}
        for time_s, now in moments
    ]


def fingers_between(earlier: Fingers, later: Fingers, share: float) -> Fingers:
    """Those that are in both, part of the way."""
    if share >= 1:
        return later
    return {
        number: np.append(
            blended(start[:7], end[:7], share), start[7:] + share * (end[7:] - start[7:])
        )
        for number, start in earlier.items()
        if (end := later.get(number)) is not None
    }
