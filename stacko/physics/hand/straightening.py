"""Push blocks back into line with the fingertips. Every constant here is assumed."""

from cmath import rect
from itertools import islice, product
from math import cos, hypot, pi, sin
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import Effect
from stacko.physics.hand.action import Action
from stacko.physics.hand.fingers import Props, second_hand
from stacko.physics.hand.touches import (
    LENGTHWISE,
    SIDEWAYS,
    Touch,
    is_open,
    side_spots,
    touch_on,
    touches_against,
)
from stacko.physics.sim.contact_forces import weight_on
from stacko.physics.sim.geometry import axes, wrapped, yaw
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM

_CROOKED_MM = 5.0  # a smaller step between two layers is no worse than placings leave
_ASTRAY_MM = 3.0
_HOME_MM = 1.0
_LOOSE = 1.0  # block weights on top
_EASING_MM_S = 30.0
_TRIES = 4
_SQUEEZED = 0.3  # of the error in placing: the edges of the layer below guide the fingers
_THERE = 0.2 * MM
_LONGEST_S = 1.0  # for which the fingers go on pressing after their stroke


class Spot(NamedTuple):
    """Where a block lies, seen from above."""

    x: float
    y: float
    yaw: float


def straighten(action: Action, two_handed: bool) -> Effect:
    for layer in range(1, action.stack.height + 1):
        square_layer(action, layer, _CROOKED_MM, two_handed=two_handed)
    action.settle()
    return action.finish("knocked")


def square_layer(
    action: Action, layer: int, beyond_mm: float, *, two_handed: bool = False, by_feel: bool = False
) -> None:
    """Ease a layer into line, if a block's end is over `beyond_mm` out of place, and look again."""
    stack = action.stack
    for _ in range(_TRIES):
        goals = squared(stack, layer)
        farthest = max((distance_to(stack, *pair) for pair in goals.items()), default=0.0)
        if action.fell or farthest < beyond_mm * MM:
            return
        action.shortcuts.forgo()
        x, y = (action.error(0.0 if by_feel else _SQUEEZED * action.person.placing) for _ in "xy")
        goals = {block: at._replace(x=at.x + x, y=at.y + y) for block, at in goals.items()}
        _ease(action, layer, goals, two_handed=two_handed)


def put_back(action: Action, block: int, beyond_mm: float = _HOME_MM) -> None:
    """Push a block to where it lay on the layer below when the move began."""
    stack = action.stack
    for _ in range(_TRIES):
        goal = where_it_was(stack, block, action.before)
        if action.fell or distance_to(stack, block, goal) < beyond_mm * MM:
            return
        _ease(action, int(stack.layers[block]), {block: goal})


def put_back_dragged(action: Action, layer: int) -> None:
    """Once the tower is at rest, put back the loose blocks that a move has carried out of place.

    They lie beside its block or above it. A layer that has shifted under a load is straightened.
    """
    stack = action.stack
    action.settle()
    for block in [] if action.fell else stack.blocks_in(layer, layer + 1):
        own, before = int(stack.layers[block]), action.before
        if action.fell or (stack.scene.poses()[block] == before[block]).all():
            continue
        astray = distance_to(stack, block, where_it_was(stack, block, before))
        if astray > _ASTRAY_MM * MM and weight_on(stack, block, own) < _LOOSE * GRAVITY:
            action.frames.lay_down()  # the hand is needed
            stack.resting_margin_mm = stack.margin_mm()
            action.shortcuts.begin(block, own, _EASING_MM_S * MM)
            put_back(action, block, _ASTRAY_MM)
            action.settle()
    if not action.fell:
        action.frames.pick_up()


def _ease(action: Action, layer: int, goals: dict[int, Spot], *, two_handed: bool = False) -> None:
    """Push on the sides or the ends, whichever are farther out, and hold the layer below."""
    stack, person = action.stack, action.person
    by_axis = [
        sorted(
            (push for block, goal in goals.items() for push in _pushes(action, block, goal, axis)),
            key=lambda push: -push[1],
        )[:fingers]
        for axis, fingers in ((LENGTHWISE, 3), (SIDEWAYS, 2))
    ]
    pushes = max(by_axis, key=lambda found: found[0][1] if found else 0.0)
    if not pushes:
        return
    touches, depths = [touch for touch, _ in pushes], np.array([depth for _, depth in pushes])
    way = -depths @ np.array([touch.normal for touch in touches])
    if two_handed:
        second_hand(action, layer - 2, way)
    if stack.in_hand is None and (thumbs := touches_against(stack, person, layer - 1, way)):
        Props(action, thumbs, firm=False)
    seconds = person.stroke_s(float(depths.max()), _EASING_MM_S * MM)
    props = Props(action, touches, depths, seconds, firm=True)
    # A person presses no harder than the blocks from there up could resist.
    weight = GRAVITY * action.scene.masses[stack.blocks_in(layer)].sum()
    for finger in props.fingers:
        finger.most_force = min(finger.most_force, 2 * action.scene.friction * weight + GRAVITY)
    props.wait(seconds + person.reflex_s)
    until = props.seconds + _LONGEST_S
    while props.farthest_short > _THERE and props.seconds < until and not action.fell:
        action.beat()
    props.ease_off()
    action.withdraw()


def _reachable(action: Action, block: int, axis: int) -> list[Touch]:
    stack, person = action.stack, action.person
    ends = [touch_on(stack, person, block, LENGTHWISE, end) for end in (-1, 1)]
    if axis == LENGTHWISE:
        return [end for end in ends if is_open(stack, person, end)]
    touches: list[Touch] = []
    for side, along in product((-1, 1), side_spots(stack, person, block)):
        touch = touch_on(stack, person, block, SIDEWAYS, side, along)
        # Between two blocks, a finger comes in from above or through the end of the gap.
        ways = (touch.normal, np.array([0.0, 0.0, 1.0]), ends[along > 0].normal)
        options = (touch._replace(way_out=way) for way in ways)
        touches += islice((option for option in options if is_open(stack, person, option)), 1)
    return touches


def _pushes(action: Action, block: int, goal: Spot, axis: int) -> list[tuple[Touch, float]]:
    """Each place on the block that a finger can reach, and that has to go inwards, and how far."""
    person, now = action.person, spot_of(action.scene, block)
    touches = _reachable(action, block, axis)
    turn, pushes = rect(1, wrapped(goal.yaw - now.yaw)), []
    for touch in touches:
        face = complex(*(touch.centre - touch.normal * person.tip_size[0] / 2)[:2])
        shift = complex(goal.x, goal.y) + (face - complex(now.x, now.y)) * turn - face
        depth = -(shift.real * touch.normal[0] + shift.imag * touch.normal[1])
        if depth > _THERE:
            pushes.append((touch, float(depth)))
    return pushes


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
