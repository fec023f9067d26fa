"""Set the block in hand down on top of the tower. Every constant here is assumed."""

from math import pi

import numpy as np

from stacko.physics.engine import Effect, Technique
from stacko.physics.hand.action import BEAT_S, Action
from stacko.physics.hand.straightening import square_layer
from stacko.physics.sim.rotations import axes, turned
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Quaternion
from stacko.rules import Position
from stacko.stability.arrangement import Floats

_HOVER_MM = 0.4
_LOWERING_MM_S = 10.0
_BESIDE_MM = 0.05  # the least gap left to a neighbour
_SEATED = 0.5 * GRAVITY  # the hand lets go once the tower bears this much


def place(action: Action, block: int, position: Position, technique: Technique) -> Effect:
    """Carry a block to just above its slot, wholly clear of the tower, and lower it from there."""
    stack, world = action.stack, action.world
    if len(stack.blocks_in(position.layer, position.layer)) == 2 and position.slot == 1:
        square_layer(action, position.layer, stack.settings.gap_mm / 2)  # to make room
        if action.fell:
            return action.finish()
    _hover(action, block, position, technique.offset_mm)
    action.camera.show_carry(block, world.poses()[block])
    action.shortcuts.before_place(block, position.layer)
    speed = min((technique.speed_mm_s or _LOWERING_MM_S) * MM, action.limits.speed)
    if speed > _LOWERING_MM_S * MM:  # no shortcut allows for a blow from above
        action.shortcuts.free_all(block)
    grip = action.grip(block, 2, -1)
    grip.carried = 1.0
    for _ in range(round(2 * world.sizes[block, 2] / speed / BEAT_S) + 1):
        action.drive(grip, speed, max(GRAVITY, speed / BEAT_S))
        if action.fell or grip.resistance > _SEATED:
            break
    stack.give(block, position, new_home=True)
    return action.finish()


def _hover(action: Action, block: int, position: Position, offset_mm: float) -> None:
    stack, world = action.stack, action.world
    below = stack.blocks_in(position.layer - 1, position.layer - 1)
    beside = stack.blocks_in(position.layer, position.layer)
    centre, turn = _aim(action, position, below, beside)
    along, across, up = np.array(axes(turn))
    height = world.sizes[block, 2]
    stray_along, stray_across, _ = action.tremor.start
    centre = (
        centre + along * (offset_mm * MM + stray_along) + across * stray_across + up * height / 2
    )

    def gap_at(point: Floats, others: list[int]) -> float:
        world.carry(block, point.tolist(), turn)
        return world.distance(block, others, height)

    centre -= up * (gap_at(centre, below) - _HOVER_MM * MM)
    for neighbour in beside:  # the fingers feel a neighbour's side, and go round it
        overlap = _BESIDE_MM * MM - gap_at(centre, [neighbour])
        if overlap > 0:
            centre += across * np.sign((centre - stack.centres()[neighbour]) @ across) * overlap
    while gap_at(centre, below + beside) <= 0:
        centre += up * _HOVER_MM * MM


def _aim(
    action: Action, position: Position, below: list[int], beside: list[int]
) -> tuple[Floats, Quaternion]:
    """A player lines a block up with its neighbour or, in a new layer, with the layer below."""
    stack, settings = action.stack, action.stack.settings
    centres, odd = stack.centres(), position.layer % 2
    middle = centres[below].mean(axis=0)
    if beside:
        slot, guide = min(
            ((at.slot, block) for at, block in stack.block_at.items() if block in beside),
            key=lambda pair: abs(pair[0] - position.slot),
        )
        turn = action.world.pose(guide)[1]
        along = np.array(axes(turn)[0])
        origin = centres[guide] + along * ((middle - centres[guide]) @ along)
    else:
        slot, guide = 1, stack.block_at[Position(position.layer - 1, 1)]
        turn = turned(action.world.pose(guide)[1], -pi / 2 if odd else pi / 2)
        origin = middle + np.array(axes(turn)[2]) * settings.height_mm * MM
    towards_c = np.array(axes(turn)[1]) * (1 if odd else -1)
    return origin + towards_c * (position.slot - slot) * settings.pitch_mm * MM, turn
