"""Push blocks back into line with the fingertips. Every constant here is assumed."""

from cmath import rect

import numpy as np

from stacko.physics.engine import Effect
from stacko.physics.hand.action import Action
from stacko.physics.hand.props import Props, second_hand
from stacko.physics.hand.squaring import Spot, distance_to, spot_of, squared, where_it_was
from stacko.physics.hand.touches import (
    LENGTHWISE,
    SIDEWAYS,
    Touch,
    side_spots,
    touch_on,
    touches_against,
)
from stacko.physics.sim.contact_forces import weight_on
from stacko.physics.sim.rotations import wrapped
from stacko.physics.sim.timestep import GRAVITY, MM

WORTH_MENDING_MM = 3.0  # a smaller step between two layers is no worse than a placing
_HOME_MM = 1.0
_LOOSE = 1.0  # block weights on top
_EASING_MM_S = 30.0
_TRIES = 2
_SQUEEZED = 0.3  # of the error in placing: the edges of the layer below guide the fingers
_THERE = 0.2 * MM
_LONGEST_S = 1.0  # for which the fingers go on pressing after their stroke


def straighten(action: Action, two_handed: bool) -> Effect:
    for layer in range(1, action.stack.height + 1):
        square_layer(action, layer, WORTH_MENDING_MM, two_handed=two_handed)
    action.settle()
    effect = action.finish()
    return effect._replace(reason="knocked") if effect.fell else effect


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
        if astray > WORTH_MENDING_MM * MM and weight_on(stack, block, own) < _LOOSE * GRAVITY:
            stack.resting_margin_mm = stack.margin_mm()
            action.shortcuts.begin(block, own, _EASING_MM_S * MM)
            put_back(action, block, WORTH_MENDING_MM)
            action.settle()


def _ease(action: Action, layer: int, goals: dict[int, Spot], *, two_handed: bool = False) -> None:
    """A fingertip goes on each face that must move in, and the thumb on the layer below."""
    stack, person = action.stack, action.person
    pushes = [push for block, goal in goals.items() for push in _pushes(action, block, goal)]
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
    props.wait(seconds + person.reflex_s)
    until = props.seconds + _LONGEST_S
    while props.farthest_short > _THERE and props.seconds < until and not action.fell:
        action.beat()
    props.ease_off()
    action.withdraw()


def _pushes(action: Action, block: int, goal: Spot) -> list[tuple[Touch, float]]:
    """Each place on the block that a finger can reach, and that has to go inwards, and how far."""
    stack, person = action.stack, action.person
    now, position = spot_of(stack.scene, block), stack.positions()[block]
    assert position is not None
    touches = [touch_on(stack, person, block, LENGTHWISE, end) for end in (-1, 1)]
    for side in (-1, 1):  # the width axis of an odd layer points to slot c
        step = side if position.layer % 2 else -side
        beside = [
            position._replace(slot=position.slot + n * step) in stack.block_at for n in (1, 2)
        ]
        for along in () if beside[0] else side_spots(stack, person, block):
            touch = touch_on(stack, person, block, SIDEWAYS, side, along)
            if beside[1]:  # it comes in through the end of the gap between the two
                touch = touch._replace(way_out=touches[along > 0].normal)
            touches.append(touch)
    turn, pushes = rect(1, wrapped(goal.yaw - now.yaw)), []
    for touch in touches:
        face = complex(*(touch.centre - touch.normal * person.tip_size[0] / 2)[:2])
        shift = complex(goal.x, goal.y) + (face - complex(now.x, now.y)) * turn - face
        depth = -(shift.real * touch.normal[0] + shift.imag * touch.normal[1])
        if depth > _THERE:
            pushes.append((touch, float(depth)))
    return pushes
