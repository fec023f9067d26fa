"""Drawn movement on a square tower, for a game that has no simulated movement to show.

No fingers made these moves, so none are drawn.
"""

from itertools import pairwise

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import Snapshot
from stacko.physics import Technique
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement
from stacko.stability.margins import margin_mm
from stacko.views.replay.poses import blended, poses_of, rotated, size_of

_CLEAR_MM = 12.0
_LONGEST_TUMBLE_S = 4.0
_LYING_STILL_MM = 0.05


def pull(
    poses: Floats, row: int, position: Position, technique: Technique, blocks: BlockSettings
) -> list[Snapshot]:
    out, face = poses[row].copy(), np.array([technique.direction, 0.0, 0.0])
    if technique.style in ("slide", "swing") and position.slot != 1:
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        face = np.array([0.0, (position.slot - 1) * (1 if position.layer % 2 else -1), 0.0])
    out[:3] += rotated(out[3:], face * (size_of(blocks) + _CLEAR_MM))
    return _along(poses, row, [poses[row], out])


def place(
    poses: Floats, row: int, tower: Tower, position: Position, blocks: BlockSettings
) -> list[Snapshot]:
    """Up the side of the tower, over, and down. `tower` has the block in its new place."""
    square = Arrangement.nominal(tower, blocks)
    end = poses_of(square)[square.positions.index(position)]
    beside, over = poses[row].copy(), end.copy()
    beside[2] = over[2] = end[2] + blocks.height_mm + _CLEAR_MM
    return _along(poses, row, [poses[row], beside, over, end])


def tumble(
    poses: Floats, rows: dict[Position, int], tower: Tower, blocks: BlockSettings
) -> list[Snapshot]:
    """Let PyBullet drop a square tower that cannot stand. One that can has no snapshots."""
    from stacko.physics.sim.frames import FrameSource
    from stacko.physics.sim.settling import farthest_mm
    from stacko.physics.sim.stack import Stack
    from stacko.physics.sim.timestep import Solver

    square = Arrangement.nominal(tower, blocks)
    if margin_mm(square) > 0:
        return []
    stack, seen = Stack(square, Solver()), list[Snapshot]()
    frames = FrameSource(stack)
    frames.on_frame = lambda frame: seen.append(Snapshot.of(frame))
    try:
        while stack.scene.time_s < _LONGEST_TUMBLE_S:
            before = stack.centres()
            frames.run(stack.scene.steps_in(0.1))
            if stack.has_fallen() and farthest_mm(stack.centres(), before) < _LYING_STILL_MM:
                break
    finally:
        stack.scene.close()
    replay = np.repeat(poses[None], len(seen), axis=0)
    replay[:, [rows[position] for position in square.positions]] = [one.poses for one in seen]
    return [one._replace(poses=now) for one, now in zip(seen, replay, strict=True)]


def _along(poses: Floats, row: int, corners: list[Floats]) -> list[Snapshot]:
    snapshots = []
    for start, end in pairwise(corners):
        for share in (0.16, 0.5, 0.84, 1.0):  # slow at both ends
            now = poses.copy()
            now[row] = blended(start, end, share)
            snapshots.append(Snapshot(0.0, now))
    return snapshots
