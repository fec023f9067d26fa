"""Probe a block, or take it out of the tower. Every constant here is assumed."""

from itertools import count
from math import asin, inf

from stacko.errors import SolverError
from stacko.physics.engine import Effect, Feel, Style, Technique
from stacko.physics.hand.flick.fingers import Fingers
from stacko.physics.hand.flick.grip import BEAT_S, Grip
from stacko.physics.hand.pulled_block import CLEAR_MM, SWING_RAD, Following, way_out
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_PROBE_MM, _PROBE_MM_S = 1.0, 50.0
_PROBE_WEIGHTS = 0.6  # a probe's force, beyond the friction under a lone block
_PROBE_STALL_S = 0.008  # a finger stops pushing at a block that has not given way by now
_LOOSE_MOVED_MM, _LOOSE_FOLLOWED_MM = 0.5, 0.1
_HOME_MM = 0.05

_BEATS_PER_TAP = 5  # one knock, then time for the tower to stop
_SETBACK_S = 1.0  # allowed beyond twice the time that a move should take
_WRENCH_S = 5.0


def _probe_force(fingers: Fingers) -> float:
    return min((fingers.action.scene.friction + _PROBE_WEIGHTS) * GRAVITY, fingers.limits.force)


def probe(fingers: Fingers, position: Position, technique: Technique, two_handed: bool) -> Effect:
    action = fingers.action
    block = action.stack.block_at[position]
    force = _probe_force(fingers)
    speed = min(_PROBE_MM_S * MM, fingers.limits.speed)
    action.shortcuts.before_probe(block, position.layer, force, _PROBE_MM * MM)
    grip = fingers.grip(block, 0, technique.direction)
    if two_handed:
        action.brace(position.layer + 1, fingers.second_hand)
    above = Following(action, position.layer + 1, grip.direction)
    for _ in range(round(2 * _PROBE_MM * MM / speed / BEAT_S)):
        grip.beat(action, speed, force)
        stalled = grip.seconds > _PROBE_STALL_S and grip.resistance > 0.8 * force
        if stalled or grip.travel > _PROBE_MM * MM - speed * BEAT_S:
            break
    moved_mm, followed_mm = max(grip.travel / MM, 0.0), above.look()
    loose = moved_mm > _LOOSE_MOVED_MM and followed_mm < _LOOSE_FOLLOWED_MM
    resistance = grip.impulse / (grip.seconds - action.scene.dt) if loose else grip.resistance
    feel = Feel(loose, action.newtons(min(max(resistance, 0.0), force)), moved_mm, followed_mm)
    _push_back(fingers, grip, speed, 3 * force)
    return action.finish(feel)


def pull(fingers: Fingers, position: Position, technique: Technique, two_handed: bool) -> Effect:
    action, stack = fingers.action, fingers.action.stack
    block = stack.take(position)
    action.shortcuts.before_pull(block, position.layer)
    style, axis, sign = way_out(position, technique)
    grip = fingers.grip(block, axis, sign)
    if two_handed:
        action.brace(position.layer + 1, fingers.second_hand, block)
    speed = min((technique.speed_mm_s or inf) * MM, fingers.limits.speed)
    above = Following(action, position.layer + 1, grip.direction)
    gave_up = _draw_out(fingers, grip, position, style, technique, speed, above)
    resistance = action.peak_force
    loose = not gave_up and resistance < _probe_force(fingers)
    feel = Feel(loose, action.newtons(resistance), grip.travel / MM, above.farthest_mm)
    if gave_up:
        _push_back(fingers, grip, speed, fingers.limits.force)
        stack.give(block, position, new_home=False)
    elif not action.fell:
        action.carry_away(block)
    return action.finish(feel, gave_up=gave_up)


def _draw_out(
    fingers: Fingers,
    grip: Grip,
    position: Position,
    style: Style,
    technique: Technique,
    speed: float,
    above: Following,
) -> bool:
    """Returns whether the hand gave up."""
    action, scene = fingers.action, fingers.action.scene
    length, distance = scene.sizes[grip.block, 0], scene.sizes[grip.block, grip.axis]
    period = _BEATS_PER_TAP if style == "tap" else 1
    stuck_s = 2 * period * length / speed + _SETBACK_S
    for beat in count():
        travel = max(grip.travel, 0.0)
        swinging = style == "swing" and abs(grip.yaw) < SWING_RAD
        if swinging:  # about the trailing end, so the leading end goes twice as fast as the middle
            grip.yaw = technique.direction * grip.sign * asin(min(2 * travel / length, 1.0))
        grip.carried = min(2 * travel / distance, 1.0)
        # A forced pull always ends: a block that is jammed, or takes the tower along, is twisted.
        stuck = beat * BEAT_S > stuck_s or travel > 2 * length
        grip.wrench = stuck
        wanted = None if beat % period else speed / 2 if swinging else speed
        grip.beat(action, wanted, fingers.limits.force)
        followed_mm = above.look()
        if action.fell:
            break
        if grip.travel > distance and action.is_clear(grip.block, position, CLEAR_MM * MM):
            break
        if technique.give_up_mm is not None and (stuck or followed_mm > technique.give_up_mm):
            return True
        if technique.give_up_n is not None and (
            stuck or action.newtons(grip.resistance) > technique.give_up_n
        ):
            return True
        if beat * BEAT_S > stuck_s + _WRENCH_S:
            raise SolverError(f"block {position} neither came out nor brought the tower down")
    return False


def _push_back(fingers: Fingers, grip: Grip, speed: float, most_force: float) -> None:
    """Return a block to where it was, as far as it will go, and stop it there."""
    action, most_force = fingers.action, min(most_force, fingers.limits.force)
    grip.wrench = False
    start, swung = max(abs(grip.travel), MM), grip.yaw
    for _ in range(round(2 * start / speed / BEAT_S) + 4):
        if action.fell or abs(grip.travel) < _HOME_MM * MM:
            break
        grip.yaw = swung * grip.travel / start
        grip.carried = min(grip.carried, abs(grip.travel) / start)
        closing = min(speed, 0.8 * abs(grip.travel) / BEAT_S)
        grip.beat(action, -closing if grip.travel > 0 else closing, most_force)
    if not action.fell:
        grip.yaw = 0.0
        grip.beat(action, None, most_force)
