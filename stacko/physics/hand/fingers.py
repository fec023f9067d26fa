"""Fingertips that work together: a grip, which one arm moves, or props, which each hold a place."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import cos, sin

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.action import Action
from stacko.physics.hand.finger import Finger
from stacko.physics.hand.person import BEAT_S, Delayed, Tremor, hurry, least_jerk
from stacko.physics.hand.touches import (
    Touch,
    free_distance,
    is_open,
    missed,
    touch_on,
    touches_against,
)
from stacko.physics.sim.geometry import turned
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Vector

_ARRIVING = 100 * MM  # assumed: a second
STANDOFF = 1 * MM  # assumed: from here the last of the way in is made by feel
_SQUEEZE_S = 0.08  # assumed: the time that a pinch takes to build or to fade
_MOST_SQUEEZE = 0.8  # of a finger's force, which leaves it some to pull with
_SLIPPED = 4 * MM
_UP = np.array([0.0, 0.0, 1.0])
_SPARE_SHARE = 0.25  # assumed: of the hand's force, for a finger whose neighbours are busy


class Fingers(ABC):
    """Fingertips that come into the world together, each at a standoff from its face."""

    # Of those that move the block: which way, and the force that it resists with.
    direction: Floats | None = None
    resistance = 0.0

    def __init__(
        self, action: Action, touches: list[Touch], standoff: float, *, second_hand: bool = False
    ) -> None:
        person, stack = action.person, action.stack
        self._action, self._person, self.second_hand = action, person, second_hand
        self.seconds = self._arriving_s = 0.0
        errors = [person.touching * action.rng.standard_normal(2) for _ in touches]
        self.tremor = Tremor(person.tremor, action.rng).shift
        self._line_up(touches, errors, standoff)
        if standoff and action.reach_in(self):  # the eye follows a tower that is moving
            now = (touch_on(stack, person, *t.on)._replace(way_out=t.way_out) for t in touches)
            self._line_up(now, errors, standoff)
        action.bring_in(self)

    def _line_up(self, touches: Iterable[Touch], errors: list[Floats], standoff: float) -> None:
        action, person = self._action, self._person
        lowest = person.tip_size[2] / 2 + 3 * person.tremor  # the table is felt, and kept off
        self.touches = touches = list(map(missed, touches, errors))
        for touch in touches:
            touch.centre[2] = max(touch.centre[2], lowest)
        self.spots = np.array([touch.centre for touch in touches])
        self.normals = np.array([touch.normal for touch in touches])
        outs = [standoff and free_distance(action.stack, person, t, standoff) for t in touches]
        self._held_off = max(outs)
        self._to_come = np.array([t.way_out * out for t, out in zip(touches, outs, strict=True)])
        starts = self.spots + self.normals * standoff + self._to_come
        self.fingers = [
            Finger(person, action.scene, tuple(start), touch.turn)
            for start, touch in zip(starts.tolist(), touches, strict=True)
        ]

    @abstractmethod
    def aim(self, time_s: float) -> None:
        """Before a beat, tell each finger where to be when it ends at this time."""

    @abstractmethod
    def sense(self) -> None:
        """After a beat."""

    def arrive(self) -> None:
        """A fingertip with a block in its way has started farther out, and now meets it."""
        if self._held_off:
            self._arriving_s = self._person.stroke_s(self._held_off, _ARRIVING)
            self.wait(self._arriving_s)

    def still_to_come(self, time_s: float) -> Floats | float:
        if time_s >= self._arriving_s:
            return 0.0
        return self._to_come * (1 - least_jerk(time_s / self._arriving_s))

    def poses(self) -> Floats:
        return self._action.scene.tip_poses([finger.tip for finger in self.fingers])

    def force(self) -> Vector:
        x, y, z = map(sum, zip(*(finger.force for finger in self.fingers), strict=True))
        return x, y, z

    def wait(self, seconds: float) -> None:
        until = self.seconds + seconds - 1e-9
        while self.seconds < until and not self._action.fell:
            self._action.beat()

    def leave(self) -> None:
        self._action.take_out(self)


class Grip(Fingers):
    """Its arm makes strokes of least jerk, in one direction or back.

    `advance` is how far the arm means to have gone. A lone finger meets the block when that is
    STANDOFF, and a pinch does when it is closed.
    """

    direction: Floats

    def __init__(
        self,
        action: Action,
        block: int,
        touches: list[Touch],
        direction: Floats,
        standoff: float = STANDOFF,
    ) -> None:
        super().__init__(action, touches, standoff)
        person, rng = action.person, action.rng
        self.block, self.direction = block, direction
        self.felt = 0.0  # the resistance, as the person knows it: late, and with an error
        self.carried = 0.0  # the share of the block's weight that the hand means to bear
        self.yaw = 0.0  # by which the hand turns about the middle of its fingers
        self._weight = GRAVITY * float(action.scene.masses[block])
        across = np.cross(_UP, direction) if abs(direction[2]) < 0.5 else touches[0].normal
        self._axes = np.array([direction, across, np.cross(direction, across)])
        misjudged, faint = rng.standard_normal(2).tolist()
        self._force_gain = max(1 + person.force_sense * misjudged, 0.1)
        self._force_bias = person.faintest * faint
        self._feeling = Delayed(person.reflex_s, np.zeros(3))

        # The arm's place is kept along the stroke and the two ways across it.
        self._from, self._to, self._given = np.zeros((3, 3))
        self._began_s = self._ends_s = 0.0
        self._gap = self._gap_to = self._gap_from = standoff
        self._gap_began_s = self._squeeze = self._wanted = 0.0
        self.arrive()
        self._first_reach = self._reach()

    @property
    def stroking(self) -> bool:
        return self.seconds < self._ends_s - 1e-9

    @property
    def advance(self) -> float:
        return float(self._arm(self.seconds)[0])

    @property
    def holds(self) -> bool:
        """Whether the finger and the thumb both press on the block, about where they took it."""
        scene = self._action.scene
        touched = ({c.other for c in scene.tip_contacts(each.tip)} for each in self.fingers)
        pinched = len(self.fingers) > 1 and all(self.block in others for others in touched)
        return pinched and abs(self._reach() - self._first_reach) < _SLIPPED

    def _reach(self) -> float:
        """From the middle of the fingertips to that of the block."""
        middle = self.poses()[:, :3].mean(axis=0)
        return float(np.linalg.norm(middle - self._action.scene.pose(self.block)[0]))

    def as_felt(self, force: float) -> float:
        return float(force * self._force_gain + self._force_bias)

    def stroke(self, to: float, speed: float, seconds: float = 0.0) -> None:
        """Begin a stroke to about here. It peaks at `speed`, or takes longer if told to."""
        person = self._person
        self._from, self._given = self._arm(self.seconds) + self._given, np.zeros(3)
        length = to - self._from[0]
        seconds = max(person.stroke_s(length, speed), seconds)
        error = person.aim * hurry(2 * abs(length) / seconds, person.unhurried)
        # The eye aims a free finger afresh. A pinch goes on from where the block has led it.
        self._to = self._from * (0, *[bool(self._wanted)] * 2)
        self._to += (to, 0, 0) + length * error * self._action.rng.standard_normal(3)
        self._began_s, self._ends_s = self.seconds, self.seconds + seconds

    def pinch(self, load: float, harder: float) -> None:
        """Close on the block, hard enough for the load that is expected."""
        self._move_gap(0.0)
        self.wait(self._person.quickest_s * 0.8)
        self.squeeze_for(load)
        self._wanted = min(harder * self._wanted, _MOST_SQUEEZE * self._person.most_force)
        self.wait(_SQUEEZE_S)

    def already_pinching(self, load: float) -> None:
        """For a block that has been carried here."""
        self.squeeze_for(load)
        self._squeeze = self._wanted
        for finger, normal in zip(self.fingers, self.normals, strict=True):
            finger.preload(-normal * self._squeeze)

    def squeeze_for(self, load: float) -> None:
        person = self._person
        needed = max(person.pinch_margin * load / (2 * person.skin_friction), person.lightest_pinch)
        self._wanted = max(self._wanted, min(needed, _MOST_SQUEEZE * person.most_force))

    def release(self) -> None:
        """Let the pinch fade, and open the fingers."""
        self._from = self._to = self._arm(self.seconds)
        self._wanted, self._ends_s = 0.0, 0.0
        self.wait(_SQUEEZE_S)
        self.carried = 0.0
        self._move_gap(3 * STANDOFF)
        self.wait(self._person.quickest_s)

    def _move_gap(self, to: float) -> None:
        self._gap_from, self._gap_to, self._gap_began_s = self._gap, to, self.seconds

    def _arm(self, time_s: float) -> Floats:
        if time_s >= self._ends_s:
            return self._to
        share = least_jerk((time_s - self._began_s) / (self._ends_s - self._began_s))
        return self._from + (self._to - self._from) * share

    def aim(self, time_s: float) -> None:
        person, spots, normals = self._person, self.spots, self.normals
        closed = least_jerk((time_s - self._gap_began_s) / person.quickest_s)
        self._gap = self._gap_from + (self._gap_to - self._gap_from) * closed
        most = max(self._wanted, self._squeeze, person.lightest_pinch) * BEAT_S / _SQUEEZE_S
        self._squeeze += min(max(self._wanted - self._squeeze, -most), most)
        if self.yaw:
            c, s, middle = cos(self.yaw), sin(self.yaw), spots.mean(axis=0)
            turning = np.array([(c, s, 0), (-s, c, 0), (0, 0, 1)])
            spots, normals = middle + (spots - middle) @ turning, normals @ turning
        arm = (self._arm(time_s) + self._given) @ self._axes + self.tremor(time_s)
        # The pad gives under the squeeze, and the finger means to be in by as much.
        gap = self._gap - self._squeeze / person.pad_stiffness
        goals = (spots + normals * gap + arm + self.still_to_come(time_s)).tolist()
        lift = self.carried * self._weight / len(goals)
        for finger, touch, goal, (x, y, z) in zip(
            self.fingers, self.touches, goals, (normals * -self._squeeze).tolist(), strict=True
        ):
            finger.aim(goal, turned(touch.turn, self.yaw) if self.yaw else None, (x, y, z + lift))

    def sense(self) -> None:
        action, person = self._action, self._person
        x, y, z = self.force()
        ax, ay, az = action.inertial_force if self.block == action.block else (0.0, 0.0, 0.0)
        passed_on = self._axes @ (x - ax, y - ay, z - az - self.carried * self._weight)
        self.resistance = float(passed_on[0])
        action.peak_force = max(action.peak_force, abs(self.resistance))
        known = self._feeling.tell(self.seconds, passed_on)
        self.felt = self.as_felt(known[0])
        # Without its delay, since a quick pull is over before any of it has been felt.
        action.show_feel(0.0 if self.direction[2] < -0.5 else self.as_felt(self.resistance))
        # The hand gives way to what it feels across the stroke, which mends its aim.
        stiffness = person.slack_stiffness * len(self.fingers)
        self._given[1:] -= known[1:] * (BEAT_S / person.correcting_s / stiffness)
        if self._wanted:
            self.squeeze_for(abs(self.felt))

    def finish_stroke(self) -> None:
        while self.stroking and not self._action.fell:
            self._action.beat()


class Props(Fingers):
    """Each fingertip goes in by its own depth. A firm one pushes until it feels it is there."""

    def __init__(
        self,
        action: Action,
        touches: list[Touch],
        depths: Floats | None = None,
        seconds: float = 1.0,
        *,
        firm: bool,
        second_hand: bool = False,
    ) -> None:
        super().__init__(action, touches, action.person.resting_gap, second_hand=second_hand)
        self._depths = np.zeros(len(touches)) if depths is None else depths
        self._stroke_s, self._firm = seconds, firm
        self._harder, self._wanted_depths = np.zeros((2, len(touches)))
        self._feeling = Delayed(action.person.reflex_s, np.zeros(len(touches)))
        self._easing_off: tuple[float, Floats] | None = None
        self._began_s = np.inf
        self.arrive()
        self._began_s = self.seconds

    def aim(self, time_s: float) -> None:
        share = least_jerk(max(time_s - self._began_s, 0.0) / self._stroke_s)
        gap = self._person.resting_gap
        self._wanted_depths = np.where(self._depths > 0, (self._depths + gap) * share, 0.0) - gap
        depths = self._wanted_depths + self._harder
        if self._easing_off:
            since_s, start = self._easing_off
            eased = least_jerk((time_s - since_s) / (2 * self._person.quickest_s))
            depths = start + (self._depths - 4 * gap - start) * eased
        goals = self.spots - self.normals * depths[:, None] + self.tremor(time_s)
        for finger, goal in zip(
            self.fingers, (goals + self.still_to_come(time_s)).tolist(), strict=True
        ):
            finger.aim(goal)

    def sense(self) -> None:
        action, person = self._action, self._person
        pressing = -(np.array([each.force for each in self.fingers]) * self.normals).sum(axis=1)
        if self._depths.any():
            action.peak_force = max(action.peak_force, float(pressing.max()))
        if not self._firm or self.seconds < self._began_s:
            return
        places = self.poses()[:, :3]
        short = self._wanted_depths - ((self.spots - places) * self.normals).sum(axis=1)
        self._harder += self._feeling.tell(self.seconds, short) * BEAT_S / person.correcting_s
        self._harder = self._harder.clip(0, person.stretch_for(person.most_force))

    @property
    def farthest_short(self) -> float:
        """As it is felt: how far any fingertip still has to go."""
        return float(self._feeling.known[self._depths > 0].max(initial=0))

    def ease_off(self) -> None:
        self._easing_off = self.seconds, self._wanted_depths + self._harder
        self.wait(2 * self._person.quickest_s)


def second_hand(action: Action, layer: int, *directions: Floats) -> None:
    """The other hand's fingers keep a layer from going these ways, until the move ends."""
    stack, person = action.stack, action.person
    touches = [touch for way in directions for touch in touches_against(stack, person, layer, way)]
    if touches := [touch for touch in touches if is_open(stack, person, touch)]:
        Props(action, touches, firm=True, second_hand=True)


def spare_finger(action: Action, layer: int, direction: Floats) -> Props | None:
    """One finger of the working hand rests on a layer. It gives, and does not push back."""
    touches = touches_against(action.stack, action.person, layer, direction, most=1)
    if not touches:
        return None
    props = Props(action, touches, firm=False)
    props.fingers[0].most_force *= _SPARE_SHARE
    return props
