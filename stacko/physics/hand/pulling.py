"""Take a block out of the tower, or give up and put it back. Every constant here is assumed."""

from math import asin, inf, sin, sqrt

import numpy as np

from stacko.errors import SolverError
from stacko.physics.engine import Effect, Feel, Technique, way_out
from stacko.physics.hand.action import Action, Following, reason_for_pull
from stacko.physics.hand.fingers import STANDOFF, Grip, Props, second_hand, spare_finger
from stacko.physics.hand.person import BEAT_S, PEAK_BRAKING, PEAK_OVER_MEAN, Delayed
from stacko.physics.hand.probing import NUDGE_SPEED, lone_friction, nudge_length, tight_force
from stacko.physics.hand.straightening import put_back, put_back_dragged
from stacko.physics.hand.touches import LENGTHWISE, SIDEWAYS, touch_on, touches_against
from stacko.physics.sim.geometry import axes, reaches
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Position

_CLEAR_MM = 2.0
_SWING_RAD = 0.5
_FOLLOW_THROUGH = 10 * MM  # a stroke is aimed this far past clear, so it need not slow down
_KEEP_OFF = 4 * MM  # between a pinch on a block's sides and the tower
_PAD_SHARE = 0.75  # of a fingertip's breadth, which must be on the block for a pinch
_CARRIED_FROM, _CARRIED_BY = 0.3, 0.6  # shares of the way out over which the hand takes the weight
_GOING_ROUND_S = 0.2  # for the hand to get to the other side of the tower

_TAP_DEPTH = 0.25  # of the fingertip's swing, beyond the block's end
_FIRST_TAP, _HARDER = 0.3, 1.4  # as a share of the speed allowed, and from one tap to the next
_TAP_MM = (2.0, 6.0)  # the advance that is wanted from each

_HARDER_PINCH = 3.0  # after a slip
_EASING = 60 * MM  # a second
_STROKES, _PINCHES, _TAPS = 3, 2, 30  # before the hand tries another way
_FORCING = 150 * MM  # a second


def pull(action: Action, position: Position, technique: Technique, two_handed: bool) -> Effect:
    stack, person = action.stack, action.person
    block = stack.take(position)
    speed = min((technique.speed_mm_s or inf) * MM, person.top_speed)
    action.shortcuts.begin(block, position.layer, speed)
    attempt = _Pull(action, block, position, technique, speed)
    if two_handed:
        second_hand(action, position.layer + 1, attempt.direction)
    elif technique.brace:
        spare_finger(action, position.layer + 1, attempt.direction)
    attempt.draw_out()
    feel = attempt.feel()
    if attempt.gave_up:
        attempt.put_back()
    if not (attempt.gave_up or action.fell):
        action.carry_away()
    put_back_dragged(action, position.layer)
    reason = reason_for_pull(action, position, feel, attempt.gave_up) if action.fell else None
    return action.finish(reason, feel, gave_up=attempt.gave_up)


class _Pull:
    def __init__(
        self, action: Action, block: int, position: Position, technique: Technique, speed: float
    ) -> None:
        self.gave_up = self._out = False
        self._action, self._person, self._block = action, action.person, block
        self._position, self._technique, self._speed = position, technique, speed
        self._style, self._axis, self._sign = way_out(position, technique)
        self._grip: Grip | None = None
        self._home = action.scene.pose(block)[0]
        self._seen_mm = Delayed(action.person.reaction_s, 0.0)
        self._misseen_mm, self._followed_mm = action.error(action.person.sight) / MM, 0.0
        self._seconds = 0.0
        self._head(self._axis, self._sign)

    def _head(self, axis: int, sign: int) -> None:
        action, layer = self._action, self._position.layer
        self._axis, self._sign = axis, sign
        self.direction = sign * np.array(axes(action.scene.pose(self._block)[1])[axis])
        self._distance = float(action.scene.sizes[self._block, axis])
        self._own = Following.of(action, self._block, self.direction)
        self._above = Following(action, layer + 1, self.direction)
        self._below = Following(action, layer - 1, self.direction)

    @property
    def _going(self) -> bool:
        return not (self.gave_up or self._out or self._action.fell)

    @property
    def _forced(self) -> bool:
        return self._technique.give_up_mm is None and self._technique.give_up_n is None

    def draw_out(self) -> None:
        if self._axis == LENGTHWISE:
            self._push_until_it_sticks_out()
        for attempt in range(_PINCHES):
            if self._going and (self._axis == SIDEWAYS or self._still_to_push() < _KEEP_OFF):
                self._draw(harder=attempt > 0)
        if self._going and not self._forced:
            self.gave_up = True
        elif self._going:
            self._force()

    def _finger_on_the_end(self) -> Grip:
        action = self._action
        end = touch_on(action.stack, self._person, self._block, LENGTHWISE, -self._sign)
        self._grip = Grip(action, self._block, [end], -end.normal)
        return self._grip

    def _still_to_push(self) -> float:
        """Until the far end is out past the layers about it by enough for a pinch."""
        stack, scene, layer = self._action.stack, self._action.scene, self._position.layer
        rows = [self._block, *stack.blocks_in(layer, layer)]
        if len(rows) == 1:
            rows += stack.blocks_in(layer + 1, layer + 1)
        fronts = reaches(scene.poses()[rows], scene.sizes[rows], self.direction)
        wanted = _KEEP_OFF + _PAD_SHARE * self._person.tip_size[1]
        return float(wanted - fronts[0] + fronts[1:].max(initial=fronts[0] - self._own.now()))

    def _push_until_it_sticks_out(self) -> None:
        action, person, layer = self._action, self._person, self._position.layer
        grip = self._finger_on_the_end()
        if self._technique.give_up_n is not None:  # feel the block before committing to it
            grip.stroke(STANDOFF + nudge_length(action, layer), NUDGE_SPEED)
            self._go_on(person.reflex_s)
        elif self._style == "push":  # land on it first, or the push would begin with a knock
            grip.stroke(STANDOFF, NUDGE_SPEED)
            self._go_on()
        if self._style == "tap":
            self._tap(grip)
        lag = person.stretch_for(lone_friction(action, layer))
        for stroke in range(_STROKES):
            left = self._still_to_push()
            if not self._going or left < 1 * MM:
                break
            if stroke:  # the first was seen to fall short
                self._go_on(person.reaction_s)
            start = max(grip.advance, STANDOFF + self._own.now() + lag)
            length = min(left, self._distance / 2) + 0.5 * MM
            # A finger that stopped harder than friction can would fling the block.
            unflung_s = sqrt(PEAK_BRAKING * length / lone_friction(action, layer))
            grip.stroke(start + length, self._speed, unflung_s)
            self._go_on()
        if self._going:
            self._take_finger_out(grip)
            action.pass_time(_GOING_ROUND_S)

    def _take_finger_out(self, grip: Grip) -> None:
        """Ease off, so that the tower can right itself, and come back out of the hole."""
        off = min(self._own.now(), grip.advance)
        if grip.advance - off > 2 * STANDOFF:
            grip.stroke(off, _EASING)
            grip.finish_stroke()
        grip.stroke(min(self._below.now(), 0.0) - STANDOFF, 2 * _FORCING)
        grip.finish_stroke()
        grip.leave()
        self._grip = None

    def _tap(self, grip: Grip) -> None:
        """Knock the block, lightly at first and harder if it hardly moves."""
        seconds, strength, last = self._person.quickest_s, _FIRST_TAP, self._own.now()
        for _ in range(_TAPS):
            swing = strength * self._speed * seconds / PEAK_OVER_MEAN
            grip.stroke(STANDOFF + last - (1 - _TAP_DEPTH) * swing, inf)
            self._go_on()
            last = self._own.now()
            if not self._going or self._still_to_push() < 1 * MM:
                return
            grip.stroke(STANDOFF + self._own.now() + _TAP_DEPTH * swing, inf)
            self._go_on()
            if (gained := self._own.now() - last) < _TAP_MM[0] * MM:
                strength = min(strength * _HARDER, 1.0)
            elif gained > _TAP_MM[1] * MM:
                strength /= _HARDER

    def _pinch(self, *, harder: bool) -> Grip:
        """By the ends to go sideways, and otherwise by the sides of the part that sticks out."""
        action, person, block = self._action, self._person, self._block
        stack, along = action.stack, 0.0
        if self._axis == LENGTHWISE:
            on_block = _PAD_SHARE * person.tip_size[1] - self._still_to_push()
            inset = min(on_block - person.tip_size[1] / 2, self._distance / 2)
            along = self._sign * (self._distance / 2 - inset)
        faces = [touch_on(stack, person, block, 1 - self._axis, side, along) for side in (-1, 1)]
        out = self._sign * np.array(axes(action.scene.pose(block)[1])[self._axis])  # as it now lies
        touches = [touch._replace(way_out=out) for touch in faces]
        self._grip = grip = Grip(action, block, touches, out)
        # A person expects a block to bear half of what is above it.
        above = GRAVITY * action.scene.masses[stack.blocks_in(self._position.layer + 1)].sum()
        grip.pinch(action.scene.friction * above + 2 * GRAVITY, _HARDER_PINCH if harder else 1.0)
        return grip

    def _draw(self, *, harder: bool) -> None:
        """Aim past where the block will be clear. One that is seen not to be is drawn again."""
        action, person, layer = self._action, self._person, self._position.layer
        grip = self._pinch(harder=harder)
        if self._technique.give_up_n is not None and self._axis == SIDEWAYS:
            grip.stroke(nudge_length(action, layer) / 2, NUDGE_SPEED)
            self._go_on(person.reflex_s)
        # Its leading end goes twice as fast as its middle.
        speed = self._speed / 2 if self._style == "swing" else self._speed
        trailing = sin(_SWING_RAD) * action.scene.sizes[self._block, 0] / 2
        way = self._distance + (trailing if self._style == "swing" else 0.0)
        for _ in range(_STROKES):
            if not (self._going and grip.holds):
                break
            left = max(way - self._own.now(), self._distance / 4)
            grip.stroke(grip.advance + left + _CLEAR_MM * MM + _FOLLOW_THROUGH, speed)
            self._go_on(person.reaction_s)
        if self._going:  # it has slipped from the fingers, or has not come
            self._let_go(grip)

    def _let_go(self, grip: Grip) -> None:
        grip.release()
        grip.leave()
        self._grip = None
        self._go_on(self._person.reaction_s)

    def _force(self) -> None:
        """A forced pull always ends: the block is pushed right through, against the other fingers.

        They hold the layer above or, if the hand is too weak to part the two, the top one.
        """
        action, stack = self._action, self._action.stack
        action.withdraw()
        action.shortcuts.forgo()
        if self._axis == SIDEWAYS:
            self._head(LENGTHWISE, self._technique.direction)
        for layer in (self._position.layer + 1, stack.height):
            if self._going and (
                against := touches_against(stack, self._person, layer, self.direction)
            ):
                Props(action, against, firm=True)
            if self._going:
                grip = self._finger_on_the_end()
                give = self._person.stretch_for(self._person.most_force)
                grip.stroke(self._distance + give + _FOLLOW_THROUGH, _FORCING)
                self._go_on(self._person.reaction_s)
            if not self._going:
                return
            action.withdraw()
        raise SolverError(f"block {self._position} neither came out nor brought the tower down")

    def _go_on(self, then_s: float = 0.0) -> None:
        """To the end of any stroke and for some time after, unless the pull ends first."""
        while self._going and self._grip and self._grip.stroking:
            self._beat()
        until = self._seconds + then_s - 1e-9
        while self._going and self._seconds < until:
            self._beat()

    def _beat(self) -> None:
        action, grip, technique = self._action, self._grip, self._technique
        self._steer()
        action.beat()
        self._seconds += BEAT_S
        travel = self._own.now()
        self._followed_mm = max(self._followed_mm, self._above.look())
        seen_mm = self._seen_mm.tell(self._seconds, self._followed_mm + self._misseen_mm)
        if self._has_come_out(travel):
            self._out = True
            if not (grip and grip.holds):
                action.let_it_land()
            return
        too_far = seen_mm > (technique.give_up_mm or inf)
        too_tight = grip is not None and action.newtons(grip.felt) > (technique.give_up_n or inf)
        if too_far or too_tight:  # from halfway, the shorter way is onwards
            self.gave_up = travel - self._above.now() < self._distance / 2 and not action.fell

    def _has_come_out(self, travel: float) -> bool:
        stack, scene, layer = self._action.stack, self._action.scene, self._position.layer
        if scene.pose(self._block)[0][2] < self._home[2] - scene.sizes[self._block, 2]:
            return True  # it is dropping
        if travel < self._distance / 2 or (travel < self._distance and self._grip is not None):
            return False
        near = stack.blocks_in(max(layer - 1, 1), layer + 1)
        return scene.distance(self._block, near, _CLEAR_MM * MM) >= _CLEAR_MM * MM

    def _steer(self) -> None:
        grip = self._grip
        if grip is None or len(grip.fingers) == 1:
            return
        travel = self._own.now()
        share = (travel / self._distance - _CARRIED_FROM) / (_CARRIED_BY - _CARRIED_FROM)
        # Held by one end, it rests on the tower by the other until it is out.
        grip.carried = min(max(share, 0.0), 1.0) * (1.0 if self._axis == SIDEWAYS else 0.6)
        if self._style == "swing":  # about the trailing end
            length = self._action.scene.sizes[self._block, 0]
            turned = asin(min(2 * max(grip.advance, 0.0) / length, 1.0))
            grip.yaw = self._technique.direction * self._sign * min(turned, _SWING_RAD)

    def feel(self) -> Feel:
        action, person = self._action, self._person
        resistance = action.peak_force * max(1 + action.error(person.force_sense), 0.1)
        resistance = max(resistance + action.error(person.faintest), 0.0)
        loose = not self.gave_up and resistance < tight_force(action, self._position.layer)
        followed_mm = max(self._followed_mm + self._misseen_mm, 0.0)
        moved_mm = max(self._own.now() + action.error(person.sight), 0.0) / MM
        return Feel(loose, action.newtons(resistance), moved_mm, followed_mm)

    def put_back(self) -> None:
        """Ease off, so that the tower can right itself, and then work the block home."""
        action, grip = self._action, self._grip
        if grip and len(grip.fingers) == 1:
            self._take_finger_out(grip)
        elif grip:
            slip = self._own.now() - self._below.now()
            home = 0.0 if self._axis == SIDEWAYS else grip.advance - (self._own.now() - slip)
            grip.stroke(home, _EASING)
            while grip.stroking and not action.fell:
                self._steer()
                action.beat()
            grip.release()
        action.withdraw()
        action.stack.give(self._block, self._position, new_home=False)
        put_back(action, self._block)
        if not action.fell and action.stack.has_dropped(self._block):  # so it is out after all
            action.stack.take(self._position)
            action.let_it_land()
            self.gave_up = False
