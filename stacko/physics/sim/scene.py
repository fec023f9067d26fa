"""A game's blocks and fingertips, some of which are being integrated in a world."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError, StackoError
from stacko.physics.sim.geometry import face_gaps
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.physics.sim.world import TABLE, Body, Contact, Quaternion, Vector, world_class

FINGER = -2  # in a contact, in place of a block

_FASTEST = 1e4  # 100 m/s: nothing that falls off a tower or leaves a hand comes near it
_STEP_WORK = 5  # roughly what a step costs, in single blocks
_NEAR_HEIGHTS = 1.6  # a moving block can touch the next layer, but falls before it meets another


class Tip:
    """A fingertip in the scene. `number` is its body in the world that is open."""

    def __init__(self, body: Body) -> None:
        self.body, self.number = body, 0


class Moment(NamedTuple):
    """All that moves in a world, at one time."""

    time_s: float
    motions: list[tuple[Vector, Quaternion, Vector, Vector]]


class Scene:
    """Blocks are numbered from 0 in the order given. Everything is in simulation units.

    Each choice of what to integrate builds a new world from the blocks' poses and velocities.
    Once that is closed, they are the whole state, so a copy of a scene is exact.
    """

    def __init__(
        self,
        centres: Floats,
        quaternions: Floats,
        sizes: Floats,
        friction: float,
        solver: Solver,
        masses: Floats | None = None,
        table_friction: float | None = None,
    ) -> None:
        self.sizes, self.friction, self.solver = sizes, friction, solver
        self.table_friction = table_friction or friction
        self.masses = np.ones(len(sizes)) if masses is None else masses
        self.dt = solver.dt
        self.frozen = set(range(len(sizes)))
        self.tips: list[Tip] = []
        self.work = 0  # the steps of every moving body so far, and an allowance for each step
        self.gravity: Vector = (0.0, 0.0, -GRAVITY)
        self._poses = np.hstack([centres, quaternions])
        self._velocities = np.zeros((len(sizes), 6))
        self._earlier_s, self._steps, self._poses_read_at = 0.0, 0, 0
        self._world: Any = None
        self._world_solver = solver
        self._bodies: dict[int, int] = {}  # of the blocks that are free
        self._owners: list[int] = []  # of each body: a block, or FINGER
        self.free_only(range(len(sizes)))

    def __getstate__(self) -> dict[str, Any]:
        if self._world:
            raise StackoError("a game cannot be copied in the middle of a move")
        return vars(self)

    def still_copy(self) -> "Scene":
        """The same blocks at a standstill, damped so as not to sway, with none integrated yet."""
        poses = self.poses().copy()
        twin = object.__new__(Scene)
        vars(twin).update(vars(self))
        twin.solver = self.solver.without_sway()
        twin._poses, twin._velocities = poses, np.zeros_like(self._velocities)
        twin._world, twin.tips = None, []
        twin._steps = twin._poses_read_at = 0
        return twin

    @property
    def time_s(self) -> float:
        return self._earlier_s + self._steps * self.dt

    @property
    def velocities(self) -> Floats:
        """Linear and angular, as they were when the last world was closed."""
        return self._velocities

    @property
    def world(self) -> Any:
        """The `World` of the blocks that are free now. It is built when it is first needed."""
        return self._world or self._build()

    def reset(self, poses: Floats, velocities: Floats, time_s: float) -> None:
        """Go to another state, between moves."""
        self.use_tips([])
        self.close()
        self._poses, self._velocities, self._earlier_s = poses, velocities, time_s

    def steps_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def free_only(self, blocks: Iterable[int], rate_hz: int | None = None) -> None:
        """Integrate each of these blocks, and hold the rest still."""
        solver = replace(self.solver, rate_hz=rate_hz or self.solver.rate_hz)
        bodies = {block: body for body, block in enumerate(sorted(set(blocks)))}
        if (bodies, solver) != (self._bodies, self._world_solver):
            self.close()
        self._bodies, self._world_solver, self.dt = bodies, solver, solver.dt
        self.frozen = set(range(len(self.sizes))).difference(bodies)
        self._velocities[list(self.frozen)] = 0

    def use(self, solver: Solver) -> None:
        """Go on with another step or other contacts."""
        self.solver = solver
        self.free_only(self._bodies)

    def use_tips(self, tips: list[Tip]) -> None:
        if tips != self.tips:
            self.close()
            self.tips = tips

    def _build(self) -> Any:
        free, fixed = list(self._bodies), self._near()
        for number, tip in enumerate(self.tips, start=len(free)):
            tip.number = number
        self._owners = [*free, *[FINGER] * len(self.tips), *fixed]
        bodies = [self._block_body(block, float(self.masses[block])) for block in free]
        bodies += [tip.body for tip in self.tips]
        bodies += [self._block_body(block, 0.0) for block in fixed]
        solver = replace(self._world_solver, sliding=bool(self.tips))
        self._world = world_class(solver.engine)(bodies, self.friction, solver, self.table_friction)
        self._world.set_gravity(self.gravity)
        return self._world

    def _block_body(self, block: int, mass: float) -> Body:
        pose, motion = self._poses[block].tolist(), self._velocities[block].tolist()
        half_size = (self.sizes[block] / 2).tolist()
        return Body(mass, pose[:3], pose[3:], half_size, motion[:3], motion[3:])

    def _near(self) -> list[int]:
        """The frozen blocks that a free one or a fingertip could touch."""
        heights = self._poses[:, 2]
        moving = [*heights[list(self._bodies)], *(tip.body.centre[2] for tip in self.tips)]
        reach = _NEAR_HEIGHTS * self.sizes[:, 2].max()
        lowest, highest = min(moving, default=np.inf), max(moving, default=-np.inf)
        # A block on its way down may start well above the top of the tower.
        lower = [heights[block] for block in self.frozen if heights[block] < lowest + reach / 3]
        lowest = min(lowest, max(lower, default=lowest))
        near = (heights > lowest - reach) & (heights < highest + reach)
        return sorted(self.frozen.intersection(np.flatnonzero(near).tolist()))

    def moment(self) -> Moment:
        pose, velocity = self.world.pose, self._world.velocity
        count = len(self._bodies) + len(self.tips)
        return Moment(self.time_s, [(*pose(body), *velocity(body)) for body in range(count)])

    def close(self, at: Moment | None = None) -> None:
        """Keep what has moved as it is now, or as it was at a moment of this world."""
        if not self._world:
            return
        try:
            self.poses()
            time_s, motions = at or self.moment()
            self._poses = self._poses.copy()
            for block, (centre, turn, velocity, spin) in zip(self._bodies, motions, strict=False):
                self._poses[block], self._velocities[block] = centre + turn, velocity + spin
            for tip in self.tips:
                centre, turn, velocity, spin = motions[tip.number]
                tip.body = tip.body._replace(centre=centre, turn=turn, velocity=velocity, spin=spin)
            self._earlier_s = time_s
        finally:
            self._world.close()
            self._world, self._steps, self._poses_read_at = None, 0, 0

    def step(self) -> None:
        self.run(1)

    def run(self, steps: int) -> None:
        (self._world or self._build()).run(steps)
        self._steps += steps
        self.work += steps * (_STEP_WORK + len(self._bodies) + len(self.tips))

    def set_gravity(self, gravity: Vector) -> None:
        self.gravity = gravity
        if self._world:
            self._world.set_gravity(gravity)

    def pose(self, block: int) -> tuple[Vector, Quaternion]:
        if self._world and block in self._bodies:
            return self._world.pose(self._bodies[block])  # type: ignore[no-any-return]
        x, y, z, a, b, c, d = self._poses[block].tolist()
        return (x, y, z), (a, b, c, d)

    def tip_poses(self, tips: list[Tip]) -> Floats:
        """A row of centre and quaternion for each, whether or not it is in the world yet."""
        present = self.tips if self._world else []
        poses = (self._world.pose(tip.number) if tip in present else tip.body[1:3] for tip in tips)
        return np.array([(*centre, *turn) for centre, turn in poses])

    def poses(self) -> Floats:
        """A row of centre and quaternion for each block. Raises SolverError if they are absurd."""
        if self._poses_read_at != self._steps:
            before, seconds = self._poses, (self._steps - self._poses_read_at) * self.dt
            poses, self._poses_read_at = before.copy(), self._steps
            if self._bodies:
                read = map(self._world.pose, self._bodies.values())
                poses[list(self._bodies)] = [centre + turn for centre, turn in read]
            # Written so that a NaN fails.
            if not (np.abs(poses - before).max() < _FASTEST * seconds and poses[:, 2].min() > -MM):
                raise SolverError(
                    f"the simulation broke down after {self.time_s:.3f} s: a block has no "
                    "position, an impossible speed, or is under the table"
                )
            self._poses = poses
        return self._poses

    # These three are for a block that is free.

    def velocity(self, block: int) -> tuple[Vector, Vector]:
        return self.world.velocity(self._bodies[block])  # type: ignore[no-any-return]

    def push(self, block: int, force: Vector, point: Vector) -> None:
        """Apply a force for the next step. It is for the lab's rigs: a hand has only contacts."""
        self.world.push(self._bodies[block], force, point)

    def contacts(self, block: int) -> list[Contact]:
        """Each names the other block, or TABLE, or FINGER."""
        return self._named(self.world.contacts(self._bodies[block]))

    def tip_contacts(self, tip: Tip) -> list[Contact]:
        world = self.world  # which numbers the tips
        return self._named(world.contacts(tip.number))

    def _named(self, contacts: list[Contact]) -> list[Contact]:
        owners = self._owners
        return [
            Contact(TABLE if other == TABLE else owners[other], upward, force, depth)
            for other, upward, force, depth in contacts
        ]

    def halt(self) -> None:
        """Bring every block to a stop where it is."""
        self._velocities[:] = 0
        for body in self._bodies.values() if self._world else ():
            self._world.halt(body)

    def distance(self, block: int, others: Iterable[int], most: float) -> float:
        """The gap between a block and the nearest of some others, or `most` if that is less."""
        rows = [block, *others]
        gaps = face_gaps(self.poses()[rows], self.sizes[rows], 0, slice(1, None))
        return float(gaps.min(initial=most))

    def carry(self, block: int, centre: Sequence[float], quaternion: Sequence[float]) -> None:
        """Move a block without simulation. Only for one that is wholly clear of the others."""
        self.close()
        self._poses = self._poses.copy()
        self._poses[block], self._velocities[block] = (*centre, *quaternion), 0
