"""A game's blocks, some of which are being integrated in a world."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError, StackoError
from stacko.physics.sim.boxes import gaps
from stacko.physics.sim.merging import Merged
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.physics.sim.world import (
    TABLE,
    Body,
    Box,
    Contact,
    Quaternion,
    Vector,
    World,
    world_class,
)

_FASTEST = 1e4  # 100 m/s: nothing that falls off a tower or leaves a hand comes near it
_STEP_WORK, _MERGED_WORK = 5, 3  # roughly what a step and a merged body cost, in single blocks
_NEAR_HEIGHTS = 1.6  # a moving block can touch the next layer, but falls before it meets another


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
    ) -> None:
        self.sizes, self.friction, self.solver = sizes, friction, solver
        self.masses = np.ones(len(sizes)) if masses is None else masses
        self.dt = solver.dt
        self.sliding = False  # for the next world: see `Solver.sliding`
        self.frozen = set(range(len(sizes)))
        self.work = 0  # the steps of every moving body so far, and an allowance for each step
        self._gravity: Vector = (0.0, 0.0, -GRAVITY)
        self._poses = np.hstack([centres, quaternions])
        self._velocities = np.zeros((len(sizes), 6))
        self._earlier_s, self._steps, self._poses_read_at = 0.0, 0, 0
        self._world: Any = None
        self._world_solver = solver
        self._groups: list[list[int]] = []
        self._bodies: dict[int, int] = {}  # of the blocks that move by themselves
        self._merged: list[tuple[int, list[int], Merged]] = []
        self._first_blocks: list[int] = []  # of each body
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
        twin._world, twin._bodies, twin._merged = None, {}, []
        twin._steps = twin._poses_read_at = 0
        return twin

    @property
    def time_s(self) -> float:
        return self._earlier_s + self._steps * self.dt

    @property
    def velocities(self) -> Floats:
        """Linear and angular, as they were when the last world was closed."""
        return self._velocities

    def reset(self, poses: Floats, velocities: Floats, time_s: float) -> None:
        """Go to another state, between moves."""
        self.close()
        self._poses, self._velocities, self._earlier_s = poses, velocities, time_s
        self.sliding = False

    @property
    def merged(self) -> bool:
        return bool(self._merged)

    def steps_in(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def free_only(self, blocks: Iterable[int], rate_hz: int | None = None) -> None:
        """Integrate each of these blocks, and hold the rest still."""
        self.integrate([[block] for block in sorted(set(blocks))], rate_hz)

    def integrate(self, groups: list[list[int]], rate_hz: int | None = None) -> None:
        """Integrate each group of blocks as one body, and hold the rest still."""
        solver = replace(self.solver, rate_hz=rate_hz or self.solver.rate_hz, sliding=self.sliding)
        if self._world and (groups, solver) == (self._groups, self._world_solver):
            return
        self.close()
        self._groups, self._world_solver, self.dt = groups, solver, solver.dt
        self.frozen = set(range(len(self.sizes))).difference(*groups)
        self._velocities[list(self.frozen)] = 0
        bodies = [self._moving_body(index, group) for index, group in enumerate(groups)]
        fixed = self._near(groups)
        bodies += [self._block_body(block, 0.0) for block in fixed]
        self._first_blocks = [*(group[0] for group in groups), *fixed]
        self._world = self._open(bodies, solver)

    def use(self, solver: Solver) -> None:
        """Go on with another step or other contacts."""
        self.close()
        self.solver = solver
        self.integrate(self._groups)

    def resume(self, blocks: Iterable[int]) -> None:
        """Go on integrating as before, but only these blocks."""
        kept = set(blocks)
        groups = [group for group in self._groups if kept.issuperset(group)]
        self.integrate(groups, self._world_solver.rate_hz)

    def _open(self, bodies: list[Body], solver: Solver) -> World:
        world = world_class(solver.engine)(bodies, self.friction, solver)
        world.set_gravity(self._gravity)
        return world

    def _moving_body(self, index: int, group: list[int]) -> Body:
        if len(group) == 1:
            self._bodies[group[0]] = index
            return self._block_body(group[0], float(self.masses[group[0]]))
        rows = (self._poses, self.sizes, self.masses, self._velocities)
        merged = Merged(*(values[group] for values in rows))
        self._merged.append((index, group, merged))
        return merged.body

    def _block_body(self, block: int, mass: float) -> Body:
        pose, motion = self._poses[block].tolist(), self._velocities[block].tolist()
        box = Box((self.sizes[block] / 2).tolist())
        return Body(mass, pose[:3], pose[3:], [box], None, motion[:3], motion[3:])

    def _near(self, groups: list[list[int]]) -> list[int]:
        """The frozen blocks that a moving one could touch."""
        heights = self._poses[:, 2]
        moving = heights[[block for group in groups for block in group]]
        reach = _NEAR_HEIGHTS * self.sizes[:, 2].max()
        lowest, highest = moving.min(initial=np.inf), moving.max(initial=-np.inf)
        # A block on its way down may start well above the top of the tower.
        lower = [heights[block] for block in self.frozen if heights[block] < lowest + reach / 3]
        lowest = min(lowest, max(lower, default=lowest))
        near = (heights > lowest - reach) & (heights < highest + reach)
        return sorted(self.frozen.intersection(np.flatnonzero(near).tolist()))

    def close(self) -> None:
        """Keep the blocks' poses and velocities, and release the world."""
        if not self._world:
            return
        try:
            self.poses()
            for block, body in self._bodies.items():
                velocity, spin = self._world.velocity(body)
                self._velocities[block] = (*velocity, *spin)
            for body, group, merged in self._merged:
                turn, motion = self._world.pose(body)[1], self._world.velocity(body)
                self._velocities[group] = merged.velocities(turn, *motion)
        finally:
            self._world.close()
            self._world, self._bodies, self._merged = None, {}, []
            self._earlier_s, self._steps, self._poses_read_at = self.time_s, 0, 0

    def step(self) -> None:
        self.run(1)

    def run(self, steps: int) -> None:
        self._world.run(steps)
        self._steps += steps
        self.work += steps * (_STEP_WORK + len(self._bodies) + _MERGED_WORK * len(self._merged))

    def set_gravity(self, gravity: Vector) -> None:
        self._gravity = gravity
        self._world.set_gravity(gravity)

    def pose(self, block: int) -> tuple[Vector, Quaternion]:
        if block in self._bodies:
            return self._world.pose(self._bodies[block])  # type: ignore[no-any-return]
        x, y, z, a, b, c, d = (self._poses if block in self.frozen else self.poses())[
            block
        ].tolist()
        return (x, y, z), (a, b, c, d)

    def poses(self) -> Floats:
        """A row of centre and quaternion for each block. Raises SolverError if they are absurd."""
        if self._poses_read_at != self._steps:
            before, seconds = self._poses, (self._steps - self._poses_read_at) * self.dt
            poses, pose, self._poses_read_at = before.copy(), self._world.pose, self._steps
            if self._bodies:
                read = map(pose, self._bodies.values())
                poses[list(self._bodies)] = [centre + turn for centre, turn in read]
            for body, group, merged in self._merged:
                poses[group] = merged.poses(*pose(body))
            # Written so that a NaN fails.
            if not (np.abs(poses - before).max() < _FASTEST * seconds and poses[:, 2].min() > -MM):
                raise SolverError(
                    f"the simulation broke down after {self.time_s:.3f} s: a block has no "
                    "position, an impossible speed, or is under the table"
                )
            self._poses = poses
        return self._poses

    # These four are for a block that moves by itself.

    def velocity(self, block: int) -> tuple[Vector, Vector]:
        return self._world.velocity(self._bodies[block])  # type: ignore[no-any-return]

    def push(self, block: int, force: Vector, point: Vector) -> None:
        """Apply a force for the next step."""
        self._world.push(self._bodies[block], force, point)

    def twist(self, block: int, torque: Vector) -> None:
        self._world.twist(self._bodies[block], torque)

    def contacts(self, block: int) -> list[Contact]:
        """Each names the other block, or the first block of a merged body, or TABLE."""
        blocks = self._first_blocks
        return [
            Contact(TABLE if other == TABLE else blocks[other], upward, force, depth)
            for other, upward, force, depth in self._world.contacts(self._bodies[block])
        ]

    def load_on(self, block: int) -> float:
        """The force with which others press down on a block that moves by itself."""
        return sum(contact.force for contact in self.contacts(block) if contact.upward < -0.5)

    def halt(self) -> None:
        """Bring every block to a stop where it is."""
        self._velocities[:] = 0
        for body in (*self._bodies.values(), *(body for body, _, _ in self._merged)):
            self._world.halt(body)

    def distance(self, block: int, others: Iterable[int], most: float) -> float:
        """The gap between a block and the nearest of some others, or `most` if that is less."""
        rows = [block, *others]
        return float(gaps(self.poses()[rows], self.sizes[rows]).min(initial=most))

    def carry(self, block: int, centre: Sequence[float], quaternion: Sequence[float]) -> None:
        """Move a block without simulation. Only for one that is wholly clear of the others."""
        self.close()
        self._poses = self._poses.copy()
        self._poses[block], self._velocities[block] = (*centre, *quaternion), 0
