"""Drawn movement on a square tower, for a game that has no simulated movement to show."""

from itertools import pairwise

import numpy as np

from stacko.array_types import Floats
from stacko.game.motion import Snapshot
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings
from stacko.stability.arrangement import Arrangement
from stacko.stability.margins import margin_mm
from stacko.views.replay.poses import blended, poses_of, rotated, size_of

_CLEAR_MM = 12.0
_LONGEST_TUMBLE_S = 4.0
_LYING_STILL_MM = 0.05


def pull(poses: Floats, row: int, face: Floats, blocks: BlockSettings) -> list[Snapshot]:
    out = poses[row].copy()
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
    carried = _along(poses, row, [poses[row], beside, over, end])
    return [*carried, carried[-1]._replace(hand_mm=None)]


def straighten(poses: Floats, tower: Tower, blocks: BlockSettings) -> list[Snapshot]:
    heights = np.linspace(1, tower.height - 1, 6) * blocks.height_mm
    return [*(Snapshot(0.0, poses, z) for z in heights.tolist()), Snapshot(0.0, poses)]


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
            snapshots.append(Snapshot(0.0, now, float(now[row, 2])))
    return snapshots
