"""Where the blocks of a crooked layer belong."""

from math import cos, hypot, pi, sin

import numpy as np

from stacko.physics.hand.clasp import Spot, spot_of
from stacko.physics.sim.rotations import axes, wrapped
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM


def farthest_to_go(stack: Stack, goals: dict[int, Spot]) -> float:
    return max((_distance(stack, *pair) for pair in goals.items()), default=0.0)


def held_below(stack: Stack, layer: int) -> dict[int, Spot]:
    """The hand spans the layer below too, so that their friction does not push the tower over."""
    below = stack.blocks_in(layer - 1, layer - 1) if layer > 1 else []
    return {block: spot_of(stack.scene, block) for block in below}


def _distance(stack: Stack, block: int, goal: Spot) -> float:
    """How far an end of the block has to go."""
    spot = spot_of(stack.scene, block)
    swing = abs(wrapped(goal.yaw - spot.yaw)) * stack.settings.length_mm * MM / 2
    return hypot(goal.x - spot.x, goal.y - spot.y) + swing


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
