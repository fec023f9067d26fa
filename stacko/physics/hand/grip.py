"""Fingertips that one arm moves together: a finger that pushes, or a finger and a thumb."""

from math import cos, sin

import numpy as np

from stacko.array_types import Floats
from stacko.physics.hand.action import Action
from stacko.physics.hand.fingers import Fingers
from stacko.physics.hand.person import BEAT_S, hurry, least_jerk
from stacko.physics.hand.senses import Delayed
from stacko.physics.hand.touches import Touch
from stacko.physics.sim.rotations import turned
from stacko.physics.sim.timestep import GRAVITY, MM

STANDOFF = 1 * MM  # assumed: from here the last of the way in is made by feel
_SQUEEZE_S = 0.08  # assumed: the time that a pinch takes to build or to fade
_MOST_SQUEEZE = 0.8  # of a finger's force, which leaves it some to pull with
_SLIPPED = 4 * MM
_UP = np.array([0.0, 0.0, 1.0])


class Grip(Fingers):
    """Its arm makes strokes of least jerk, in one direction or back.

    `meant` is how far the arm means to have gone. A lone finger meets the block when that is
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
    def meant(self) -> float:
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
        arm = (self._arm(time_s) + self._given) @ self._axes + self.stray(time_s)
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
