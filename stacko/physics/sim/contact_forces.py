"""The forces between the blocks of a tower at rest, measured on a copy of it."""

from collections import defaultdict

import numpy as np

from stacko.physics.engine import ContactForce
from stacko.physics.sim.geometry import gaps
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY
from stacko.physics.sim.world import TABLE
from stacko.rules import Position

# A layer that a shortcut held still has not felt the latest change in its load. In this time its
# springs take that up, and the shares of the load come within 2% of their final values.
_BEDDING_S = 0.1
_LEVEL = 0.5  # a contact's normal is more upright than this, unless it is between two sides


def contact_forces(stack: Stack) -> list[ContactForce]:
    """Each pair of which one presses down on the other, from the bottom up."""
    scene, newtons = stack.scene.still_copy(), stack.settings.weight_n / GRAVITY
    places: dict[int, Position | None] = {block: at for at, block in stack.block_at.items()}
    places[TABLE] = None
    forces: dict[tuple[Position, Position | None], float] = defaultdict(float)
    try:
        scene.free_only(stack.blocks_in(1))
        scene.run(scene.steps_in(_BEDDING_S))
        for position, block in sorted(stack.block_at.items()):
            for other, upward, force, _ in sorted(scene.contacts(block)):
                if upward > _LEVEL:
                    forces[position, places[other]] += force * newtons
    finally:
        scene.close()
    return [ContactForce(upper, lower, force) for (upper, lower), force in forces.items()]


def load_n(stack: Stack, position: Position) -> float:
    return (
        weight_on(stack, stack.block_at[position], position.layer)
        / GRAVITY
        * stack.settings.weight_n
    )


def weight_on(stack: Stack, block: int, number: int) -> float:
    """The weight above a layer, shared among its blocks as their contacts are pressed now.

    It needs no world, so it is cheap enough for every move, and less exact than `contact_forces`.
    """
    layer = stack.blocks_in(number, number)
    weight = float(stack.scene.masses[stack.blocks_in(number + 1)].sum()) * -stack.gravity[2]
    if not weight:
        return weight
    own = _pressed_in(stack, block, number + 1)
    others = sum(_pressed_in(stack, other, number + 1) for other in layer if own and other != block)
    return weight * own / (own + others) if own else 0.0


def _pressed_in(stack: Stack, block: int, layer: int) -> float:
    """How deep the blocks above lie in this one, all told."""
    rows = [block, *stack.blocks_in(layer, layer)]
    return float(np.maximum(-gaps(stack.scene.poses()[rows], stack.scene.sizes[rows]), 0).sum())
