"""One finger. Its tip is a body in the world, and it acts on blocks only by touching them.

    where it is meant to be --muscle-- bone --pad-- tip

The muscle and the pad are each a spring and a damper. The pad also resists the tip's turning.
"""

from collections.abc import Sequence
from math import sqrt

from stacko.array_types import Floats
from stacko.physics.hand.person import BEAT_S, Person
from stacko.physics.sim.rotations import turn_between
from stacko.physics.sim.scene import Scene, Tip
from stacko.physics.sim.world import STILL, Body, Quaternion, Vector, World


class Finger:
    def __init__(self, person: Person, scene: Scene, centre: Vector, turn: Quaternion) -> None:
        inertia = person.skin_mass * person.pad_radius**2
        half_size = (person.tip_size / 2).tolist()
        body = Body(person.skin_mass, centre, turn, half_size, STILL, STILL, inertia)
        self.tip = Tip(body._replace(friction=person.skin_friction))
        self.most_force = person.most_force
        self.force: Vector = STILL  # that it put on what it touched, over the last beat
        self._person, self._scene, self._turn = person, scene, turn
        self._goal, self._press = centre, STILL
        # The bone's place and speed, and where it aims.
        self._state: tuple[float, ...] = (*centre, *STILL, *centre)
        self._speed: Vector = STILL  # of the tip, as the beat began

    def preload(self, press: Floats) -> None:
        """Start with the pad already pressed, as it is on a block that is being carried."""
        centre = self.tip.body.centre + press / (4 * self._scene.solver.contact_stiffness)
        self.tip.body = self.tip.body._replace(centre=tuple(centre.tolist()))
        bone = (centre + press / self._person.pad_stiffness).tolist()
        self._state = (*bone, *STILL, *bone)

    def aim(
        self, goal: Sequence[float], turn: Quaternion | None = None, press: Vector = STILL
    ) -> None:
        """Where it is meant to be when the next beat ends, and a force to add to its spring's."""
        self._goal, self._turn, self._press = (goal[0], goal[1], goal[2]), turn or self._turn, press

    def begin_beat(self) -> None:
        """Nothing lasts until `end_beat`, so a beat can be made again."""
        x, y, z, _, _, _, ax, ay, az = self._now = self._state
        self._pace = [(to - at) / BEAT_S for to, at in zip(self._goal, (ax, ay, az), strict=True)]
        stretch = sqrt((ax - x) ** 2 + (ay - y) ** 2 + (az - z) ** 2)
        self._spring, self._damper = self._person.muscle(stretch)
        self._impulse: Vector = STILL

    def drive(self, world: World, dt: float) -> None:
        """Move the bone on by a step, and put the pad's force on the tip. It is written out flat,
        since it runs at every step.
        """
        person, body = self._person, self.tip.number
        centre, turn = world.pose(body)
        (vx, vy, vz), (wx, wy, wz) = world.velocity(body)
        x, y, z, ux, uy, uz, ax, ay, az = self._now
        k, c = person.pad_stiffness, person.pad_damping
        px = k * (x - centre[0]) + c * (ux - vx)
        py = k * (y - centre[1]) + c * (uy - vy)
        pz = k * (z - centre[2]) + c * (uz - vz)

        (sx, sy, sz), (qx, qy, qz) = self._pace, self._press
        spring, damper, h = self._spring, self._damper, dt / person.bone_mass
        implicit = 1 / (1 + damper * h)
        mx = (spring * (ax - x) + damper * (sx - ux + px * h) + qx) * implicit
        my = (spring * (ay - y) + damper * (sy - uy + py * h) + qy) * implicit
        mz = (spring * (az - z) + damper * (sz - uz + pz * h) + qz) * implicit
        if (size := mx * mx + my * my + mz * mz) > self.most_force**2:
            share = self.most_force / sqrt(size)
            mx, my, mz = mx * share, my * share, mz * share
        ux, uy, uz = ux + (mx - px) * h, uy + (my - py) * h, uz + (mz - pz) * h
        x, y, z = x + ux * dt, y + uy * dt, z + uz * dt
        self._now = (x, y, z, ux, uy, uz, ax + sx * dt, ay + sy * dt, az + sz * dt)

        (gx, gy, gz), mass = self._scene.gravity, person.skin_mass  # the arm bears its weight
        force = px - mass * gx, py - mass * gy, pz - mass * gz
        ex, ey, ez = turn_between(turn, self._turn)
        k, c = k * person.pad_radius**2, c * person.pad_radius**2
        world.drive(body, force, (k * ex - c * wx, k * ey - c * wy, k * ez - c * wz))
        ix, iy, iz = self._impulse
        self._impulse = (ix + px * dt, iy + py * dt, iz + pz * dt)

    def measure(self, world: World) -> Vector:
        """After a beat's steps: the pad's mean force, less what accelerated the tip."""
        self._end_speed = vx, vy, vz = world.velocity(self.tip.number)[0]
        (ix, iy, iz), (ux, uy, uz), mass = self._impulse, self._speed, self._person.skin_mass
        self.force = (
            (ix - mass * (vx - ux)) / BEAT_S,
            (iy - mass * (vy - uy)) / BEAT_S,
            (iz - mass * (vz - uz)) / BEAT_S,
        )
        return self.force

    def end_beat(self) -> None:
        self._state, self._speed = self._now, self._end_speed
