"""One finger. Its tip is a body in the world, and it acts on blocks only by touching them.

    where it is meant to be --muscle-- bone --pad-- tip

The muscle and the pad are each a spring and a damper. The pad also resists the tip's turning.
"""

from collections.abc import Iterator, Sequence
from math import sqrt

from stacko.array_types import Floats
from stacko.physics.hand.person import BEAT_S, Person
from stacko.physics.sim.geometry import turn_between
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

    def hold_back(self, x: float, y: float) -> None:
        """A tower that would have gone this far is frozen, so the finger goes as much less."""
        self._goal = self._goal[0] - x, self._goal[1] - y, self._goal[2]

    def drive(self, world: World, steps: int, dt: float) -> Iterator[None]:
        """Make a beat. Before each of the world's steps, move the bone and put the pad's force on
        the tip. It is written out flat, for speed.

        Nothing lasts until `end_beat`, so a beat can be made again.
        """
        person, body, goal_turn = self._person, self.tip.number, self._turn
        x, y, z, ux, uy, uz, ax, ay, az = self._state
        (sx, sy, sz), (qx, qy, qz), (gx, gy, gz) = self._goal, self._press, self._scene.gravity
        sx, sy, sz = (sx - ax) / BEAT_S, (sy - ay) / BEAT_S, (sz - az) / BEAT_S
        spring, damper = person.muscle(sqrt((ax - x) ** 2 + (ay - y) ** 2 + (az - z) ** 2))
        k, c, mass, h = (
            person.pad_stiffness,
            person.pad_damping,
            person.skin_mass,
            dt / person.bone_mass,
        )
        turn_k, turn_c = k * person.pad_radius**2, c * person.pad_radius**2
        implicit, most = 1 / (1 + damper * h), self.most_force**2
        gx, gy, gz = mass * gx, mass * gy, mass * gz  # the arm bears the tip's weight
        ix = iy = iz = 0.0
        for _ in range(steps):
            (tx, ty, tz), turn = world.pose(body)
            (vx, vy, vz), (wx, wy, wz) = motion = world.velocity(body)
            px = k * (x - tx) + c * (ux - vx)
            py = k * (y - ty) + c * (uy - vy)
            pz = k * (z - tz) + c * (uz - vz)

            mx = (spring * (ax - x) + damper * (sx - ux + px * h) + qx) * implicit
            my = (spring * (ay - y) + damper * (sy - uy + py * h) + qy) * implicit
            mz = (spring * (az - z) + damper * (sz - uz + pz * h) + qz) * implicit
            if (size := mx * mx + my * my + mz * mz) > most:
                share = self.most_force / sqrt(size)
                mx, my, mz = mx * share, my * share, mz * share
            ux, uy, uz = ux + (mx - px) * h, uy + (my - py) * h, uz + (mz - pz) * h
            x, y, z = x + ux * dt, y + uy * dt, z + uz * dt
            ax, ay, az = ax + sx * dt, ay + sy * dt, az + sz * dt

            ex, ey, ez = turn_between(turn, goal_turn)
            torque = turn_k * ex - turn_c * wx, turn_k * ey - turn_c * wy, turn_k * ez - turn_c * wz
            world.drive(body, (px - gx, py - gy, pz - gz), torque, motion)
            ix, iy, iz = ix + px * dt, iy + py * dt, iz + pz * dt
            yield

        vx, vy, vz = speed = world.velocity(body)[0]
        self._after = (x, y, z, ux, uy, uz, ax, ay, az), speed
        ux, uy, uz = self._speed
        self.force = (  # the pad's mean, less what accelerated the tip
            (ix - mass * (vx - ux)) / BEAT_S,
            (iy - mass * (vy - uy)) / BEAT_S,
            (iz - mass * (vz - uz)) / BEAT_S,
        )

    def end_beat(self) -> None:
        self._state, self._speed = self._after
