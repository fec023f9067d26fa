"""Bring the block in hand to just above its slot, wholly clear of the tower."""

from math import pi
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.action import Action
from stacko.physics.sim.rotations import axes, turned
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM
from stacko.physics.sim.world import Quaternion
from stacko.rules import Position

_BESIDE_MM = 0.05  # assumed: the least gap left to a neighbour


class Miss(NamedTuple):
    """How far from the true slot the hand brings a block, in the block's own directions."""

    along: float
    across: float
    yaw: float = 0.0


def needs_room(stack: Stack, position: Position) -> bool:
    """Whether the slot is between two blocks, which must be eased into line first."""
    return len(stack.blocks_in(position.layer, position.layer)) == 2 and position.slot == 1


def hover(action: Action, block: int, position: Position, miss: Miss, gap: float) -> None:
    stack, scene = action.stack, action.scene
    held, stack.held_away = scene.poses()[block].copy(), False
    below = stack.blocks_in(position.layer - 1, position.layer - 1)  # none, on the table
    beside = stack.blocks_in(position.layer, position.layer)
    centre, turn = _aim(action, position, below, beside)
    turn = turned(turn, miss.yaw) if miss.yaw else turn
    along, across, up = np.array(axes(turn))
    height = scene.sizes[block, 2]
    centre = centre + along * miss.along + across * miss.across + up * height / 2

    def gap_at(point: Floats, others: list[int]) -> float:
        scene.carry(block, point.tolist(), turn)
        return scene.distance(block, others, height)

    seated = min(gap, height / 4)  # low enough to meet the neighbours' sides
    centre -= up * ((gap_at(centre, below) if below else centre[2] - height / 2) - seated)
    for neighbour in beside:  # the fingers feel a neighbour's side, and go round it
        overlap = _BESIDE_MM * MM - gap_at(centre, [neighbour])
        if overlap > 0:
            centre += across * np.sign((centre - stack.centres()[neighbour]) @ across) * overlap
    centre += up * (gap - seated)
    while gap_at(centre, below + beside) <= 0:
        centre += up * seated
    action.frames.show_carry(block, held)


def _aim(
    action: Action, position: Position, below: list[int], beside: list[int]
) -> tuple[Floats, Quaternion]:
    """A player lines a block up with its neighbour or, in a new layer, with the layer below."""
    stack, settings = action.stack, action.stack.settings
    centres, odd = stack.centres(), position.layer % 2
    middle = centres[below or beside].mean(axis=0)
    if beside:
        slot, guide = min(
            ((at.slot, block) for at, block in stack.block_at.items() if block in beside),
            key=lambda pair: abs(pair[0] - position.slot),
        )
        turn = action.scene.pose(guide)[1]
        along = np.array(axes(turn)[0])
        origin = centres[guide] + along * ((middle - centres[guide]) @ along)
    else:
        # House rules can empty the top layer, over one that has lost its centre.
        slot, guide = 1, stack.block_at.get(Position(position.layer - 1, 1), below[0])
        turn = turned(action.scene.pose(guide)[1], -pi / 2 if odd else pi / 2)
        origin = middle + np.array(axes(turn)[2]) * settings.height_mm * MM
    towards_c = np.array(axes(turn)[1]) * (1 if odd else -1)
    return origin + towards_c * (position.slot - slot) * settings.pitch_mm * MM, turn
