"""Push blocks back into line with the fingertips. Every constant here is assumed."""

from cmath import rect
from itertools import islice, product

import numpy as np

from stacko.physics.engine import Effect
from stacko.physics.hand.action import Action
from stacko.physics.hand.props import Props, second_hand
from stacko.physics.hand.squaring import Spot, distance_to, spot_of, squared, where_it_was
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
from stacko.physics.sim.rotations import wrapped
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


def put_back_strays(action: Action, layer: int) -> None:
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
