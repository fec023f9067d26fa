"""Fingers on blocks: bounded forces, applied anew at every step. They never set a pose."""

from collections.abc import Sequence
from math import cos, hypot, sin, sqrt, tau
from typing import NamedTuple

import numpy as np

from stacko.physics.sim.rotations import axes, turned, wrapped, yaw
from stacko.physics.sim.timestep import GRAVITY
from stacko.physics.sim.world import Vector, World

# Every gain is assumed, and is for unit mass or inertia.
_DRIVE_PER_S = 700.0  # how hard the fingers correct their speed
_FEEL_PER_S = 500.0  # how soon they feel a change in resistance
_SOFT, _SOFT_DAMPING = 2000.0, 70.0  # across the motion; a stiff grip would jack up the tower
_FIRM, _FIRM_DAMPING = 1e5, 500.0
_TREMOR_HZ = (8.0, 12.0)  # assumed: the usual band of physiological tremor


class Limits(NamedTuple):
    force: float
    speed: float
    tremor: float  # rms, along each axis


class Tremor:
    """One move's shaking: a sine along each axis, with its own frequency and phase."""

    def __init__(self, rms: float, rng: np.random.Generator) -> None:
        self._amplitude = rms * sqrt(2)
        self._rates = (tau * rng.uniform(*_TREMOR_HZ, 3)).tolist()
        self._phases = rng.uniform(0, tau, 3).tolist()
        self.start = tuple(self._amplitude * sin(phase) for phase in self._phases)

    def shift(self, axis: int, time_s: float) -> float:
        """How far the hand has strayed since it took hold."""
        now = self._amplitude * sin(self._rates[axis] * time_s + self._phases[axis])
        return now - self.start[axis]

    def speed(self, axis: int, time_s: float) -> float:
        rate: float = self._rates[axis]
        return self._amplitude * rate * cos(rate * time_s + self._phases[axis])


class Grip:
    """Drives one block along one of its own axes (0 length, 1 width, 2 height)."""

    def __init__(
        self, world: World, block: int, axis: int, sign: int, limits: Limits, tremor: Tremor
    ) -> None:
        self.block, self.axis, self.sign = block, axis, sign
        self.travel = 0.0
        self.resistance = 0.0  # what the fingers feel: their force, less what accelerates the block
        self.force = 0.0
        self.impulse = 0.0  # passed on to the tower
        self.carried = 0.0  # the share of the block's weight that the hand bears
        self.yaw = 0.0  # to which the fingers turn the block
        self.wrench = False  # whether the wrist rolls the block
        self._effort = 0.0  # the torque that the wrist has built up against resistance
        self._world, self._limits, self._tremor = world, limits, tremor
        self._origin, self._turn = world.pose(block)
        self.axes = axes(self._turn)
        length, width, height = world.sizes[block].tolist()
        self._inertias = [
            (a * a + b * b) / 12 for a, b in ((width, height), (length, height), (length, width))
        ]
        self._most_torque = limits.force * length / 2
        self._speed, self.seconds = 0.0, 0.0

    def drive(self, speed: float | None, most_force: float) -> None:
        """Apply one step's forces. A speed of None only brakes the block, between taps."""
        world, tremor, time_s = self._world, self._tremor, self.seconds
        centre, turn = world.pose(self.block)
        (vx, vy, vz), spin = world.velocity(self.block)
        dx, dy, dz = (
            centre[0] - self._origin[0],
            centre[1] - self._origin[1],
            centre[2] - self._origin[2],
        )
        fx, fy, fz = 0.0, 0.0, self.carried * GRAVITY
        for index, (x, y, z) in enumerate(self.axes):
            offset, velocity = dx * x + dy * y + dz * z, vx * x + vy * y + vz * z
            if index == self.axis:
                self.travel = self.sign * offset
                force = self.sign * self._drive_force(speed, self.sign * velocity, most_force)
            else:
                force = _SOFT * (tremor.shift(index, time_s) - offset) - _SOFT_DAMPING * velocity
            fx, fy, fz = fx + force * x, fy + force * y, fz + force * z
        size = hypot(fx, fy, fz)
        if size > self._limits.force:
            scale = self._limits.force / size
            fx, fy, fz = fx * scale, fy * scale, fz * scale
        world.push(self.block, (fx, fy, fz), centre)
        world.twist(self.block, self._torque(turn, spin))
        self.seconds = time_s + world.dt

    def _drive_force(self, wanted: float | None, speed: float, most: float) -> float:
        dt, fastest = self._world.dt, self._limits.speed
        felt = self.force - (speed - self._speed) / dt if self.seconds else 0.0
        self.impulse += felt * dt
        self._speed = speed
        if wanted is None:
            self.resistance, wanted = 0.0, 0.0
        else:
            self.resistance += (felt - self.resistance) * _FEEL_PER_S * dt
            wanted = _clamped(wanted + self._tremor.speed(self.axis, self.seconds), fastest)
        self.force = _clamped(self.resistance + _DRIVE_PER_S * (wanted - speed), most)
        return self.force

    def _torque(self, turn: Sequence[float], spin: Vector) -> Vector:
        x, y, z, w = turn
        a, b, c, d = turned(self._turn, self.yaw) if self.yaw else self._turn
        twice = 2.0 if w * d + x * a + y * b + z * c >= 0 else -2.0
        ex = twice * (x * d - w * a - y * c + z * b)
        ey = twice * (y * d - w * b - z * a + x * c)
        ez = twice * (z * d - w * c - x * b + y * a)
        tx = ty = tz = 0.0
        for index, (x, y, z) in enumerate(self.axes):
            error, rate = ex * x + ey * y + ez * z, spin[0] * x + spin[1] * y + spin[2] * z
            # A block drawn out sideways is held by both ends, so it cannot slew.
            firm = index == 2 and self.axis == 1
            spring, damper = (_FIRM, _FIRM_DAMPING) if firm else (_SOFT, _SOFT_DAMPING)
            torque = -self._inertias[index] * (spring * error + damper * rate)
            if self.wrench and index == 0:
                torque = self._wrenching_torque(rate)
            torque = _clamped(torque, self._most_torque)
            tx, ty, tz = tx + torque * x, ty + torque * y, tz + torque * z
        return tx, ty, tz

    def _wrenching_torque(self, rate: float) -> float:
        """Roll at a rate that keeps the block's edges within the hand's speed."""
        inertia: float = self._inertias[0]
        correction = inertia * _DRIVE_PER_S * (self._limits.speed / sqrt(inertia) / 4 - rate)
        self._effort += correction * _FEEL_PER_S / 2 * self._world.dt
        self._effort = _clamped(self._effort, self._most_torque)
        return self._effort + correction


class Spot(NamedTuple):
    """Where a block lies, seen from above."""

    x: float
    y: float
    yaw: float


def spot_of(world: World, block: int) -> Spot:
    centre, turn = world.pose(block)
    return Spot(centre[0], centre[1], yaw(turn))


class Clasp:
    """A hand round several blocks, which holds them where they were or eases them on."""

    def __init__(
        self, world: World, goals: dict[int, Spot], limits: Limits, tremor: Tremor
    ) -> None:
        self.blocks = list(goals)
        self.peak_force = 0.0
        self._world, self._limits, self._tremor = world, limits, tremor
        self._paths = [(block, spot_of(world, block), goal) for block, goal in goals.items()]
        self.seconds = 0.0

    def hold(self, progress: float = 0.0) -> None:
        """Apply one step's forces, towards the given share of the way to the goals."""
        world = self._world
        shake_x, shake_y = (self._tremor.shift(axis, self.seconds) for axis in (0, 1))
        efforts, total = [], 0.0
        for block, start, goal in self._paths:
            centre, turn = world.pose(block)
            velocity, spin = world.velocity(block)
            length, width, _ = world.sizes[block].tolist()
            x = start.x + progress * (goal.x - start.x) + shake_x
            y = start.y + progress * (goal.y - start.y) + shake_y
            slew = wrapped(start.yaw + progress * wrapped(goal.yaw - start.yaw) - yaw(turn))
            fx = _FIRM * (x - centre[0]) - _FIRM_DAMPING * velocity[0]
            fy = _FIRM * (y - centre[1]) - _FIRM_DAMPING * velocity[1]
            torque = (length**2 + width**2) / 12 * (_FIRM * slew - _FIRM_DAMPING * spin[2])
            efforts.append((block, centre, fx, fy, torque))
            total += hypot(fx, fy) + abs(torque) / length
        scale = min(1.0, self._limits.force / total) if total else 1.0
        for block, centre, fx, fy, torque in efforts:
            world.push(block, (fx * scale, fy * scale, 0.0), centre)
            world.twist(block, (0.0, 0.0, torque * scale))
        self.peak_force = max(self.peak_force, total * scale)
        self.seconds += world.dt


def _clamped(value: float, most: float) -> float:
    return most if value > most else -most if value < -most else value
