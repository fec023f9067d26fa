"""Where the blocks of a crooked layer belong."""

from cmath import rect
from math import cos, hypot, pi, sin
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.rotations import axes, wrapped, yaw
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM


class Spot(NamedTuple):
    """Where a block lies, seen from above."""

    x: float
    y: float
    yaw: float


def spot_of(scene: Scene, block: int) -> Spot:
    centre, turn = scene.pose(block)
    return Spot(centre[0], centre[1], yaw(turn))


def distance_to(stack: Stack, block: int, goal: Spot) -> float:
    """How far an end of the block has to go."""
    spot = spot_of(stack.scene, block)
    swing = abs(wrapped(goal.yaw - spot.yaw)) * stack.settings.length_mm * MM / 2
    return hypot(goal.x - spot.x, goal.y - spot.y) + swing


def where_it_was(stack: Stack, block: int, before: Floats) -> Spot:
    """Its earlier place on the layer below, which may itself have moved since."""
    layer = int(stack.layers[block])
    below = stack.blocks_in(layer - 1, layer - 1) if layer > 1 else []
    was = Spot(before[block, 0], before[block, 1], yaw(before[block, 3:].tolist()))
    if not below:
        return was
    guide = min(below, key=lambda b: hypot(*(stack.centres()[b] - before[b, :3])[:2]))
    now = spot_of(stack.scene, guide)
    turn = wrapped(now.yaw - yaw(before[guide, 3:].tolist()))
    place = complex(now.x, now.y) + rect(1, turn) * complex(*(before[block] - before[guide])[:2])
    return Spot(place.real, place.imag, was.yaw + turn)


def squared(stack: Stack, layer: int) -> dict[int, Spot]:
    """Where the blocks of a layer belong: over the layer below, or in line for the bottom one."""
    guides = _slots(stack, max(layer - 1, 1))
    if not guides:
        return {}
    scene, pitch = stack.scene, stack.settings.pitch_mm * MM
    guide_turn = 0.0 if max(layer - 1, 1) % 2 else pi / 2
    slew = float(np.mean([wrapped(spot_of(scene, block).yaw - guide_turn) for block in guides]))

    def from_middle(layer: int, slot: int) -> tuple[float, float]:
        x, y = (-sin(slew), cos(slew)) if layer % 2 else (cos(slew), sin(slew))
        return x * (slot - 1) * pitch, y * (slot - 1) * pitch

    middles = []
    for block, slot in guides.items():
        centre, turn = scene.pose(block)
        rise = np.array(axes(turn)[2][:2]) * stack.settings.height_mm * MM * (layer > 1)
        middles.append(np.array(centre[:2]) + rise - from_middle(max(layer - 1, 1), slot))
    middle = np.mean(middles, axis=0)
    turn_by = slew + (0.0 if layer % 2 else pi / 2)
    return {
        block: Spot(*(middle + from_middle(layer, slot)).tolist(), turn_by)  # type: ignore[call-arg]
        for block, slot in _slots(stack, layer).items()
    }


def _slots(stack: Stack, layer: int) -> dict[int, int]:
    return {block: at.slot for at, block in stack.block_at.items() if at.layer == layer}
