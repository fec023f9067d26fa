"""Probe a block, or take it out of the tower. Every constant here is assumed."""

from itertools import count
from math import asin, inf

from stacko.errors import SolverError
from stacko.physics.engine import Effect, Feel, Style, Technique
from stacko.physics.hand.action import BEAT_S, Action
from stacko.physics.hand.grip import Grip
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_PROBE_MM, _PROBE_MM_S = 1.0, 50.0
_PROBE_WEIGHTS = 0.6  # a probe's force, beyond the friction under a lone block
_PROBE_STALL_S = 0.008  # a finger stops pushing at a block that has not given way by now
_LOOSE_MOVED_MM, _LOOSE_FOLLOWED_MM = 0.5, 0.1
_HOME_MM = 0.05

_BEATS_PER_TAP = 5  # one knock, then time for the tower to stop
_SWING_RAD = 0.5
_CLEAR_MM = 2.0
_SETBACK_S = 1.0  # allowed beyond twice the time that a move should take
_WRENCH_S = 5.0
_OUT_OF_THE_WAY = (500.0, 0.0, 100.0)


class _LayerAbove:
    """How far the layer above a block has gone along with it."""

    def __init__(self, action: Action, position: Position, grip: Grip) -> None:
        self._world = action.world
        self._direction = [grip.sign * part for part in grip.axes[grip.axis]]
        above = action.stack.blocks_in(position.layer + 1, position.layer + 1)
        self._starts = {block: self._along(block) for block in above}
        self.farthest_mm = 0.0

    def _along(self, block: int) -> float:
        (x, y, _), direction = self._world.pose(block)[0], self._direction
        return x * direction[0] + y * direction[1]

    def look(self) -> float:
        for block, start in self._starts.items():
            if block not in self._world.frozen:
                self.farthest_mm = max(self.farthest_mm, (self._along(block) - start) / MM)
        return self.farthest_mm


def _probe_force(action: Action) -> float:
    return min((action.world.friction + _PROBE_WEIGHTS) * GRAVITY, action.limits.force)


def probe(action: Action, position: Position, technique: Technique, two_handed: bool) -> Effect:
    """Nudge a block lengthwise with a light force, and put it back."""
    block = action.stack.block_at[position]
    force = _probe_force(action)
    speed = min(_PROBE_MM_S * MM, action.limits.speed)
    action.shortcuts.before_probe(block, position.layer, force)
    grip = action.grip(block, 0, technique.direction)
    if two_handed:
        action.brace(position.layer + 1)
    above = _LayerAbove(action, position, grip)
    for _ in range(round(2 * _PROBE_MM * MM / speed / BEAT_S)):
        action.drive(grip, speed, force)
        stalled = grip.seconds > _PROBE_STALL_S and grip.resistance > 0.8 * force
        if stalled or grip.travel > _PROBE_MM * MM - speed * BEAT_S:
            break
    moved_mm, followed_mm = max(grip.travel / MM, 0.0), above.look()
    loose = moved_mm > _LOOSE_MOVED_MM and followed_mm < _LOOSE_FOLLOWED_MM
    resistance = grip.impulse / (grip.seconds - action.world.dt) if loose else grip.resistance
    feel = Feel(loose, action.newtons(min(max(resistance, 0.0), force)), moved_mm, followed_mm)
    _push_back(action, grip, speed, 3 * force)
    return action.finish(feel)


def pull(action: Action, position: Position, technique: Technique, two_handed: bool) -> Effect:
    """Draw a block out until it is wholly clear, or give up and push it back."""
    stack = action.stack
    block = stack.take(position)
    action.shortcuts.before_pull(block, position.layer)
    style = "tap" if position.slot == 1 and technique.style != "push" else technique.style
    if style in ("slide", "swing"):
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        grip = action.grip(block, 1, (position.slot - 1) * (1 if position.layer % 2 else -1))
    else:
        grip = action.grip(block, 0, technique.direction)
    if two_handed:
        action.brace(position.layer + 1, block)
    speed = min((technique.speed_mm_s or inf) * MM, action.limits.speed)
    above = _LayerAbove(action, position, grip)
    gave_up = _draw_out(action, grip, position, style, technique, speed, above)
    resistance = action.peak_force
    loose = not gave_up and resistance < _probe_force(action)
    feel = Feel(loose, action.newtons(resistance), grip.travel / MM, above.farthest_mm)
    if gave_up:
        _push_back(action, grip, speed, action.limits.force)
        stack.give(block, position, new_home=False)
    elif not action.fell:
        action.camera.held = (block, action.world.poses()[block].copy())
        action.world.carry(block, _OUT_OF_THE_WAY, (0.0, 0.0, 0.0, 1.0))
    return action.finish(feel, gave_up=gave_up)


def _draw_out(
    action: Action,
    grip: Grip,
    position: Position,
    style: Style,
    technique: Technique,
    speed: float,
    above: _LayerAbove,
) -> bool:
    """Returns whether the hand gave up."""
    world = action.world
    length, distance = world.sizes[grip.block, 0], world.sizes[grip.block, grip.axis]
    near = action.stack.blocks_in(max(position.layer - 1, 1), position.layer + 1)
    period = _BEATS_PER_TAP if style == "tap" else 1
    stuck_s = 2 * period * length / speed + _SETBACK_S
    for beat in count():
        travel = max(grip.travel, 0.0)
        swinging = style == "swing" and abs(grip.yaw) < _SWING_RAD
        if swinging:  # about the trailing end, so the leading end goes twice as fast as the middle
            grip.yaw = technique.direction * grip.sign * asin(min(2 * travel / length, 1.0))
        grip.carried = min(2 * travel / distance, 1.0)
        # A forced pull always ends: a block that is jammed, or takes the tower along, is twisted.
        stuck = beat * BEAT_S > stuck_s or travel > 2 * length
        grip.wrench = stuck
        wanted = None if beat % period else speed / 2 if swinging else speed
        action.drive(grip, wanted, action.limits.force)
        followed_mm = above.look()
        if action.fell:
            break
        if (
            grip.travel > distance
            and world.distance(grip.block, near, _CLEAR_MM * MM) >= _CLEAR_MM * MM
        ):
            break
        if technique.give_up_mm is not None and (stuck or followed_mm > technique.give_up_mm):
            return True
        if beat * BEAT_S > stuck_s + _WRENCH_S:
            raise SolverError(f"block {position} neither came out nor brought the tower down")
    return False


def _push_back(action: Action, grip: Grip, speed: float, most_force: float) -> None:
    """Return a block to where it was, as far as it will go, and stop it there."""
    most_force = min(most_force, action.limits.force)
    grip.wrench = False
    start, swung = max(abs(grip.travel), MM), grip.yaw
    for _ in range(round(2 * start / speed / BEAT_S) + 4):
        if action.fell or abs(grip.travel) < _HOME_MM * MM:
            break
        grip.yaw = swung * grip.travel / start
        grip.carried = min(grip.carried, abs(grip.travel) / start)
        closing = min(speed, 0.8 * abs(grip.travel) / BEAT_S)
        action.drive(grip, -closing if grip.travel > 0 else closing, most_force)
    if not action.fell:
        grip.yaw = 0.0
        action.drive(grip, None, most_force)
