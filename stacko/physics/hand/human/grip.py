"""A person's fingers on one block: bounded forces, applied anew at every step."""

from math import hypot, sqrt

import numpy as np

from stacko.physics.hand.action import Action
from stacko.physics.hand.human.person import BEAT_S, Person, hurry, least_jerk, stable
from stacko.physics.hand.human.senses import Delayed
from stacko.physics.hand.limits import Tremor, clamped
from stacko.physics.sim.rotations import axes, turn_between, turned
from stacko.physics.sim.timestep import GRAVITY
from stacko.physics.sim.world import Quaternion, Vector

_WRENCH_RAD_S, _WRENCH_S = 2.0, 0.5  # assumed: the wrist's pace, and its time to full strength


class Grip:
    """Moves a block along one of its own axes (0 length, 1 width, 2 height).

    The arm makes strokes of least jerk. A spring and a damper join it to the fingertip's mass,
    and the fingertip's pad to the block. Across the stroke, the fingers are a spring alone.
    """

    def __init__(
        self,
        action: Action,
        person: Person,
        rng: np.random.Generator,
        block: int,
        axis: int,
        sign: int,
    ) -> None:
        self.block, self.axis = block, axis
        self.travel = self.seconds = self.impulse = 0.0
        self.resistance = 0.0  # over the last beat: the force, less what accelerated the block
        self.felt = 0.0  # that, as the person knows it: late, and with an error
        self.pinched = True  # or else the fingertip can only push, and leaves the block otherwise
        self.guided = True  # whether the other fingers steer the block
        self.carried = 0.0  # the share of the block's weight that the hand bears
        self.yaw = 0.0  # to which the fingers turn the block
        self.wrench = False  # whether the wrist rolls the block
        self._action, self._scene, self._person, self._rng = action, action.scene, person, rng
        self._tremor = Tremor(person.limits.tremor, rng)
        self._origin, self._turn = action.scene.pose(block)
        self._axes = axes(self._turn)
        x, y, z = self._axes[axis]
        self.direction = (sign * x, sign * y, sign * z)
        self._sides = [index for index in range(3) if index != axis]
        self._mass = float(action.scene.masses[block])
        misjudged, faint = rng.standard_normal(2).tolist()
        self._force_gain = max(1 + person.force_sense * misjudged, 0.1)
        self._force_bias = person.faintest * faint
        self._feeling = Delayed(person.reflex_s, (0.0, 0.0, 0.0, 0.0))

        self._tip = self._tip_speed = self._speed = self._pushed = self._effort = 0.0
        self._start = self._length = self._began_s = self._ends_s = 0.0
        self._skews = [0.0, 0.0, 0.0]  # of the stroke, across itself
        self._across = [0.0, 0.0, 0.0]  # where the hand was, along each axis, as the stroke began
        self._side_forces = [0.0, 0.0, 0.0]
        self._travel_before = 0.0
        self._set_springs()

    def _set_springs(self) -> None:
        """A finger and a thumb hold the block: by its ends to draw it sideways, else its sides."""
        length, width, height = self._scene.sizes[self.block].tolist()
        slack, span = self._person.slack_stiffness, length if self.axis == 1 else width
        self._side_spring = stable(4 * slack, self._mass) / 4
        self._side_damper = 2 * sqrt(self._side_spring * self._mass)
        self._torsions = []
        for a, b in ((width, height), (length, height), (length, width)):
            inertia = self._mass * (a * a + b * b) / 12
            spring = stable(4 * slack * span**2 / 2, inertia) / 4
            self._torsions.append((spring, 2 * sqrt(spring * inertia)))
        self._most_torque = self._person.limits.force * length / 2

    @property
    def level_force(self) -> float:
        along = 0.0 if self.axis == 2 else self.resistance
        return hypot(along, self._side_forces[0], self._side_forces[1])

    @property
    def stroke_force(self) -> tuple[float, float]:
        return self.resistance * self.direction[0], self.resistance * self.direction[1]

    @property
    def stroking(self) -> bool:
        return self.seconds < self._ends_s - 1e-9

    @property
    def meant(self) -> float:
        """Where the arm means the fingertip to be."""
        return self._arm()[0]

    @property
    def felt_travel(self) -> float:
        return float(self._feeling.known[3])

    def as_felt(self, force: float) -> float:
        return float(force * self._force_gain + self._force_bias)

    def stroke(self, to: float, speed: float, seconds: float = 0.0) -> None:
        """Begin a stroke to about this travel. It peaks at `speed`, or takes longer if told to."""
        person, start = self._person, self.meant
        for index in self._sides:
            self._across[index] += self._skews[index] * (self.travel - self._travel_before)
        self._travel_before = self.travel
        seconds = max(person.stroke_s(to - start, speed), seconds)
        error = person.aim * hurry(2 * abs(to - start) / seconds)
        self._skews = (error * self._rng.standard_normal(3)).tolist()
        self._start, self._length = start, (to - start) * (1 + self._skews[self.axis])
        self._began_s = self.seconds
        self._ends_s = self.seconds + max(seconds, person.stroke_s(self._length, np.inf))

    def _arm(self) -> tuple[float, float]:
        seconds = self._ends_s - self._began_s
        if not seconds:
            return 0.0, 0.0
        share, rate = least_jerk((self.seconds - self._began_s) / seconds)
        return self._start + self._length * share, self._length * rate / seconds

    def beat(self) -> None:
        action, before_s, speed = self._action, self.seconds, self._speed
        self._pushed = 0.0
        action.beat(self._apply_forces)
        self._speed = _dot(self._scene.velocity(self.block)[0], self.direction)
        passed_on = self._pushed - self._mass * (self._speed - speed)
        self.impulse += passed_on
        self.resistance = passed_on / (self.seconds - before_s)
        action.peak_force = max(action.peak_force, abs(self.resistance))
        first, second = self._sides
        sides = self._side_forces
        now = (self.resistance, sides[first], sides[second], self.travel)
        along, *across, _ = self._feeling.tell(self.seconds, now)
        self.felt = self.as_felt(along)
        # Without its delay, since a quick pull is over before any of it has been felt.
        action.show_feel(0.0 if self.axis == 2 else self.as_felt(self.resistance))
        # The hand gives way to what it feels across the stroke, which mends its aim.
        for index, force in zip(self._sides, across, strict=True):
            self._across[index] -= force / self._side_spring * BEAT_S / self._person.correcting_s
        action.watch(self)

    def finish_stroke(self) -> None:
        while self.stroking and not self._action.fell:
            self.beat()

    def wait(self, seconds: float) -> None:
        until = self.seconds + seconds - 1e-9
        while self.seconds < until and not self._action.fell:
            self.beat()

    def _apply_forces(self) -> None:
        scene, tremor, time_s = self._scene, self._tremor, self.seconds
        centre, turn = scene.pose(self.block)
        (vx, vy, vz), spin = scene.velocity(self.block)
        origin, (x, y, z) = self._origin, self.direction
        dx, dy, dz = centre[0] - origin[0], centre[1] - origin[1], centre[2] - origin[2]
        self.travel = dx * x + dy * y + dz * z
        pad = self._pad_force(vx * x + vy * y + vz * z)
        fx, fy, fz = pad * x, pad * y, pad * z + self.carried * self._mass * GRAVITY
        gone = self.travel - self._travel_before
        for index in self._sides:
            x, y, z = self._axes[index]
            offset = dx * x + dy * y + dz * z
            if self.guided:
                meant = self._across[index] + self._skews[index] * gone
                force = self._side_spring * (meant + tremor.shift(index, time_s) - offset)
                force -= self._side_damper * (vx * x + vy * y + vz * z)
            else:  # a knock that is not quite straight
                force = pad * self._skews[index]
                self._across[index] = offset - self._skews[index] * gone
            self._side_forces[index] = force
            fx, fy, fz = fx + force * x, fy + force * y, fz + force * z
        size, most = hypot(fx, fy, fz), self._person.limits.force
        if size > most:
            fx, fy, fz, pad = (part * most / size for part in (fx, fy, fz, pad))
        scene.push(self.block, (fx, fy, fz), centre)
        if self.guided:
            scene.twist(self.block, self._torque(turn, spin))
        self._pushed += pad * scene.dt
        self.seconds = time_s + scene.dt

    def _pad_force(self, block_speed: float) -> float:
        """The fingertip's force on the block. This also moves the fingertip on by one step."""
        person, tremor, dt = self._person, self._tremor, self._scene.dt
        most, (meant, meant_speed) = person.limits.force, self._arm()
        meant += tremor.shift(self.axis, self.seconds)
        meant_speed += tremor.speed(self.axis, self.seconds)
        dent = self._tip - self.travel
        pad = person.pad_stiffness * dent + person.pad_damping * (self._tip_speed - block_speed)
        if not self.pinched and (dent < 0 or pad < 0):
            pad = 0.0
        pad = clamped(pad, most)
        muscle = person.muscle_force(meant - self._tip, meant_speed - self._tip_speed)
        self._tip_speed += (clamped(muscle, most) - pad) / person.finger_mass * dt
        self._tip += self._tip_speed * dt
        return pad

    def _torque(self, turn: Quaternion, spin: Vector) -> Vector:
        ex, ey, ez = turn_between(turned(self._turn, self.yaw) if self.yaw else self._turn, turn)
        (wx, wy, wz), most = spin, self._most_torque
        tx = ty = tz = 0.0
        for (x, y, z), (spring, damper) in zip(self._axes, self._torsions, strict=True):
            rate = wx * x + wy * y + wz * z
            if self.wrench and (x, y, z) == self._axes[0]:
                rising = clamped(1 - rate / _WRENCH_RAD_S, 1.0)
                self._effort = clamped(
                    self._effort + most * rising * self._scene.dt / _WRENCH_S, most
                )
                torque = clamped(self._effort - damper * rate, most)
            else:
                torque = clamped(-spring * (ex * x + ey * y + ez * z) - damper * rate, most)
            tx, ty, tz = tx + torque * x, ty + torque * y, tz + torque * z
        return tx, ty, tz

    def take_hold(self) -> None:
        """Pinch the block where it lies, with a slack hand."""
        self.pinched = self.guided = True
        self._tip, self._tip_speed = self.travel, self._speed
        self._start, self._length = self.travel, 0.0


def _dot(first: Vector, second: Vector) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
