"""Where a fingertip meets a block, and how it gets there from outside the tower."""

from collections.abc import Iterable
from math import pi
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.person import Person
from stacko.physics.sim.geometry import axes, face_gaps, turned
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM
from stacko.physics.sim.world import Quaternion

LENGTHWISE, SIDEWAYS = 0, 1  # a block's own axes
REACH = 40 * MM  # from this far out a fingertip is shown coming in
_ROOM = 0.3 * MM  # a fingertip that is this near a block is simulated


class Touch(NamedTuple):
    """A fingertip as it just meets a face."""

    centre: Floats
    turn: Quaternion  # its own axes are its depth, breadth and thickness
    normal: Floats  # out of the face
    way_out: Floats  # along which it comes and goes
    on: tuple[int, int, int, float]  # the block, and where on it, as `touch_on` takes them


def touch_on(
    stack: Stack, person: Person, block: int, axis: int, sign: int, along: float = 0.0
) -> Touch:
    """On an end of a block or on a side, at mid height, and this far along its length."""
    centre, turn = stack.scene.pose(block)
    own = np.array(axes(turn))
    normal = sign * own[axis]
    out = (stack.scene.sizes[block, axis] + person.tip_size[0]) / 2
    spot = centre + normal * out + own[LENGTHWISE] * along
    return Touch(
        spot, turned(turn, pi / 2) if axis else turn, normal, normal, (block, axis, sign, along)
    )


def missed(touch: Touch, error: Floats) -> Touch:
    """Where it really lands. The face itself is found by feel, so it errs only across that."""
    centre = touch.centre + error @ np.array(axes(touch.turn))[1:]
    return touch._replace(centre=centre)


def free_distance(stack: Stack, person: Person, touch: Touch, standoff: float) -> float:
    """How far out a fingertip must start, beyond its standoff, for its way in to be clear so far.

    It is 0 unless a block is in its way. Then it starts short of that one, and brushes it.
    """
    return _first_clear(stack, person, touch, standoff, np.arange(0, REACH, 2 * MM))


def _first_clear(
    stack: Stack, person: Person, touch: Touch, standoff: float, distances: Iterable[float]
) -> float:
    scene, size = stack.scene, person.tip_size
    poses, start = scene.poses(), touch.centre + touch.normal * standoff
    start[2] = max(start[2], size[2] / 2 + _ROOM)
    present = np.array([*stack.blocks_in(1), *stack.in_the_fingers()])
    level = np.abs(poses[present, 2] - start[2]) < size[2] + scene.sizes[present, 2]
    rows = present if touch.way_out[2] > 0.5 else present[level]
    sweep = np.abs(np.array(axes(touch.turn)) @ touch.way_out)

    def is_blocked(nearest: float) -> bool:
        middle = start + touch.way_out * (nearest + REACH) / 2
        swept = np.vstack([(*middle, *touch.turn), poses[rows]])
        sizes = np.vstack([size + sweep * (REACH - nearest), scene.sizes[rows]])
        return bool(
            face_gaps(swept, sizes, 0, slice(1, None)).min(initial=np.inf)
            < min(_ROOM, standoff / 2)
        )

    return next((out for out in distances if not is_blocked(out)), REACH)


def is_open(stack: Stack, person: Person, touch: Touch) -> bool:
    """Whether a fingertip can get there past the other blocks."""
    return _first_clear(stack, person, touch, 2 * _ROOM, [0.0]) == 0


def touches_against(
    stack: Stack, person: Person, layer: int, direction: Floats, *, most: int = 3
) -> list[Touch]:
    """Fingertips that would stop a layer from moving this way: on its ends, or along its side."""
    blocks = stack.blocks_in(layer, layer) if layer > 0 else []
    if not blocks:
        return []
    scene, centres = stack.scene, stack.centres()
    facing = np.array(axes(scene.pose(blocks[0])[1]))[:2] @ direction
    axis = int(np.abs(facing).argmax())

    def towards(block: int) -> int:
        return 1 if np.dot(axes(scene.pose(block)[1])[axis], direction) > 0 else -1

    if axis == LENGTHWISE:
        middle = centres[stack.blocks_in(layer)].mean(axis=0)
        blocks.sort(key=lambda block: float(np.hypot(*(centres[block] - middle)[:2])))
        return [touch_on(stack, person, block, axis, towards(block)) for block in blocks[:most]]
    block = max(blocks, key=lambda block: float(centres[block] @ direction))
    spots = side_spots(stack, person, block) if most > 1 else (0.0,)
    return [touch_on(stack, person, block, axis, towards(block), along) for along in spots]


def side_spots(stack: Stack, person: Person, block: int) -> tuple[float, float]:
    """Near each end of a side, with the whole pad on the block."""
    along = float(stack.scene.sizes[block, 0] - person.tip_size[1]) / 2 - 2 * MM
    return -along, along
