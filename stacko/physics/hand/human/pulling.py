"""Take a block out of the tower, or give up and put it back. Every constant here is assumed."""

from math import asin, inf

from stacko.errors import SolverError
from stacko.physics.engine import Effect, Feel, Technique
from stacko.physics.hand.human.fingers import Fingers
from stacko.physics.hand.human.person import EYE, PEAK_OVER_MEAN
from stacko.physics.hand.human.probing import lone_friction, nudge, tight_force
from stacko.physics.hand.human.senses import Delayed
from stacko.physics.hand.pulled_block import CLEAR_MM, SWING_RAD, Following, way_out
from stacko.physics.sim.timestep import MM
from stacko.rules import Position

_FOLLOW_THROUGH_MM = 15.0  # a stroke is aimed this far past clear, so it need not slow down
_CARRIED_FROM, _CARRIED_BY = 0.3, 0.6  # shares of the way out over which the hand takes the weight

_TAP_DEPTH = 0.25  # of the fingertip's swing, beyond the block's end
_FIRST_TAP, _HARDER = 0.5, 1.4  # as a share of the speed allowed, and from one tap to the next
_TAP_MM = (4.0, 12.0)  # the advance that is wanted from each
_CAUGHT, _TAPPED = 0.35, 0.67  # shares of the way out: the thumb steadies it, then draws it

_RETURN_MM_S, _RETURNS, _HOME_MM = 60.0, 3, 0.5
_STUCK_STROKES, _STUCK_TAPS = 3, 60
_WRENCH_S = 5.0


def pull(fingers: Fingers, position: Position, technique: Technique, two_handed: bool) -> Effect:
    action, stack = fingers.action, fingers.action.stack
    block = stack.take(position)
    action.shortcuts.before_pull(block, position.layer)
    attempt = _Pull(fingers, block, position, technique)
    if two_handed:
        action.brace(position.layer + 1, fingers.clasp, block)
    attempt.draw_out()
    feel = attempt.feel()
    if attempt.gave_up:
        attempt.put_back()
        stack.give(block, position, new_home=False)
    elif not action.fell:
        action.carry_away(block, fingers.person.limits.speed)
    return action.finish(feel, gave_up=attempt.gave_up)


class _Pull:
    def __init__(
        self, fingers: Fingers, block: int, position: Position, technique: Technique
    ) -> None:
        self.gave_up = self._clear = False
        self._fingers, self._person, self._action = fingers, fingers.person, fingers.action
        self._position, self._technique = position, technique
        self._style, axis, self._sign = way_out(position, technique)
        self._grip = grip = fingers.grip(block, axis, self._sign)
        self._length, self._distance = fingers.action.scene.sizes[block, [0, axis]].tolist()
        self._speed = min((technique.speed_mm_s or inf) * MM, fingers.person.limits.speed)
        self._above = Following(fingers.action, position.layer + 1, grip.direction)
        self._below = Following(fingers.action, position.layer - 1, grip.direction)
        self._seen_mm = Delayed(fingers.person.reaction_s, 0.0)
        self._misseen_mm = fingers.error(EYE) / MM

    @property
    def _going(self) -> bool:
        return not (self.gave_up or self._clear or self._action.fell)

    @property
    def _forced(self) -> bool:
        return self._technique.give_up_mm is None and self._technique.give_up_n is None

    def draw_out(self) -> None:
        grip = self._grip
        if self._technique.give_up_n is not None:  # feel the block before committing to it
            grip.stroke(*nudge(self._fingers))
            self._go_on(self._person.reflex_s)
        if self._style == "tap":
            self._tap()
        for _ in range(_STUCK_STROKES):
            self._stroke()
        if self._going:
            self.gave_up = not self._forced
            self._wrench()

    def _stroke(self) -> None:
        """Aim past where the block will be clear. One that is seen not to be gets another."""
        grip = self._grip
        if self._going:
            beyond = (CLEAR_MM + _FOLLOW_THROUGH_MM) * MM
            left = max(self._distance - grip.travel, self._distance / 2)
            # Its leading end goes twice as fast as its middle.
            speed = self._speed / 2 if self._style == "swing" else self._speed
            grip.stroke(grip.meant + left + beyond, speed)
            self._go_on(self._person.reaction_s)

    def _tap(self) -> None:
        """Knock the block with a free fingertip, lightly at first, until it sticks out enough."""
        grip, seconds, strength = self._grip, self._person.quickest_s, _FIRST_TAP
        grip.pinched = grip.guided = False
        last = 0.0
        for _ in range(_STUCK_TAPS):
            swing = strength * self._speed * seconds / PEAK_OVER_MEAN
            grip.stroke(last - (1 - _TAP_DEPTH) * swing, inf)
            self._go_on()
            advance, last = grip.felt_travel - last, grip.felt_travel
            if not self._going or last > _TAPPED * self._distance:
                break
            grip.stroke(last + _TAP_DEPTH * swing, inf)
            self._go_on()
            if advance < _TAP_MM[0] * MM:
                strength = min(strength * _HARDER, 1.0)
            elif advance > _TAP_MM[1] * MM:
                strength /= _HARDER
        grip.take_hold()

    def _wrench(self) -> None:
        """A forced pull always ends: a block that jams, or takes the tower along, is twisted."""
        grip = self._grip
        grip.wrench, until = True, grip.seconds + _WRENCH_S
        while self._going:
            if grip.seconds > until:
                raise SolverError(
                    f"block {self._position} neither came out nor brought the tower down"
                )
            self._beat()
        grip.wrench = False

    def _go_on(self, then_s: float = 0.0) -> None:
        """To the end of the stroke and for some time after, unless the pull ends first."""
        grip = self._grip
        while self._going and grip.stroking:
            self._beat()
        until = grip.seconds + then_s - 1e-9
        while self._going and grip.seconds < until:
            self._beat()

    def _beat(self) -> None:
        action, grip, technique = self._action, self._grip, self._technique
        self._steer()
        grip.beat()
        seen_mm = self._seen_mm.tell(grip.seconds, self._above.look() + self._misseen_mm)
        if grip.travel > self._distance:
            self._clear = action.is_clear(grip.block, self._position, CLEAR_MM * MM)
        too_far = seen_mm > (technique.give_up_mm or inf)
        too_tight = action.newtons(grip.felt) > (technique.give_up_n or inf)
        if too_far or too_tight:  # from halfway, the shorter way is onwards
            out = grip.travel - self._above.now()
            self.gave_up = out < self._distance / 2 and not action.fell

    def _steer(self) -> None:
        grip = self._grip
        share = grip.travel / self._distance
        grip.guided = grip.guided or share > _CAUGHT
        borne = min(max((share - _CARRIED_FROM) / (_CARRIED_BY - _CARRIED_FROM), 0.0), 1.0)
        grip.carried = borne if grip.guided else 0.0
        if self._style == "swing":  # about the trailing end
            turned = asin(min(2 * max(grip.travel, 0.0) / self._length, 1.0))
            grip.yaw = self._technique.direction * self._sign * min(turned, SWING_RAD)

    def feel(self) -> Feel:
        grip, action = self._grip, self._action
        resistance = max(grip.as_felt(action.peak_force), 0.0)
        loose = not self.gave_up and resistance < tight_force(self._fingers)
        followed_mm = max(self._above.farthest_mm + self._misseen_mm, 0.0)
        moved_mm = max(grip.travel + self._fingers.error(EYE), 0.0) / MM
        return Feel(loose, action.newtons(resistance), moved_mm, followed_mm)

    def put_back(self) -> None:
        """Ease off, so that the tower can right itself, and then work the block home."""
        grip, person = self._grip, self._person
        speed, past = _RETURN_MM_S * MM, person.stretch_for(lone_friction(self._fingers))
        grip.stroke(self._slip(), inf, person.stroke_s(grip.travel - self._slip(), speed))
        self._return()
        for _ in range(_RETURNS):
            grip.wait(person.reaction_s if abs(self._slip()) > _HOME_MM * MM else 0.0)
            slip = self._slip()
            if self._action.fell or abs(slip) <= _HOME_MM * MM:
                break
            grip.stroke(grip.meant - slip - (past if slip > 0 else -past), speed)
            self._return()
        grip.stroke(self._slip(), speed)
        self._return()

    def _slip(self) -> float:
        """How far the block is out of its layer, whichever way the tower leans."""
        return self._grip.travel - self._below.now()

    def _return(self) -> None:
        while self._grip.stroking and not self._action.fell:
            self._steer()
            self._grip.beat()
