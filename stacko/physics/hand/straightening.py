"""Square a tower up, a layer at a time. Every constant here is assumed."""

from math import cos, hypot, pi, sin

import numpy as np

from stacko.physics.engine import Effect
from stacko.physics.hand.action import BEAT_S, Action
from stacko.physics.hand.grip import Clasp, Spot, spot_of
from stacko.physics.sim.rotations import axes, wrapped
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM

_VISIBLE_MM = 0.5  # a smaller step between two layers is left alone
_EASING_MM_S = 20.0
_HOLD_S = 0.05


def straighten(action: Action, two_handed: bool) -> Effect:
    """From the bottom up, ease each crooked layer into line with the one below.

    The hand spans both layers, so the friction between them does not push the tower over. A second
    hand steadies the layer under those.
    """
    for layer in range(1, action.stack.height + 1):
        square_layer(action, layer, _VISIBLE_MM, two_handed)
    return action.finish()


def square_layer(action: Action, layer: int, beyond_mm: float, two_handed: bool = False) -> None:
    """Ease a layer into line, if a block's end is over `beyond_mm` out of place."""
    stack, world = action.stack, action.world
    goals = _squared(stack, layer)
    distance = max((_distance(stack, *pair) for pair in goals.items()), default=0.0)
    if action.fell or distance < beyond_mm * MM:
        return
    action.shortcuts.free_all()
    action.camera.touched = [list(goals)]
    if layer > 1:
        goals |= {block: spot_of(world, block) for block in stack.blocks_in(layer - 1, layer - 1)}
    if two_handed:
        action.brace(layer - 2)
    _ease(action, Clasp(world, goals, action.limits, action.tremor), distance)


def _ease(action: Action, clasp: Clasp, distance: float) -> None:
    seconds = distance / min(_EASING_MM_S * MM, action.limits.speed)
    for _ in range(round((seconds + _HOLD_S) / BEAT_S)):
        action.beat(lambda: clasp.hold(min(clasp.seconds / seconds, 1.0)))
        if action.fell:
            break
    action.peak_force = max(action.peak_force, clasp.peak_force)


def _distance(stack: Stack, block: int, goal: Spot) -> float:
    """How far an end of the block has to go."""
    spot = spot_of(stack.world, block)
    swing = abs(wrapped(goal.yaw - spot.yaw)) * stack.settings.length_mm * MM / 2
    return hypot(goal.x - spot.x, goal.y - spot.y) + swing


def _squared(stack: Stack, layer: int) -> dict[int, Spot]:
    """Where the blocks of a layer belong: over the layer below, or in line for the bottom one."""
    guides = _slots(stack, max(layer - 1, 1))
    if not guides:
        return {}
    world, pitch = stack.world, stack.settings.pitch_mm * MM
    guide_turn = 0.0 if max(layer - 1, 1) % 2 else pi / 2
    slew = float(np.mean([wrapped(spot_of(world, block).yaw - guide_turn) for block in guides]))

    def from_middle(layer: int, slot: int) -> tuple[float, float]:
        x, y = (-sin(slew), cos(slew)) if layer % 2 else (cos(slew), sin(slew))
        return x * (slot - 1) * pitch, y * (slot - 1) * pitch

    middles = []
    for block, slot in guides.items():
        centre, turn = world.pose(block)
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
