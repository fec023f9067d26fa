"""Set a tower up for an experiment with no players. Every block is integrated at every step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import cos, isfinite, radians, sin

import numpy as np

from stacko.errors import InputError
from stacko.physics.abilities import ENGINES, abilities
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import Outcome, Stillness, settle
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import (
    GRAVITY,
    Solver,
    choose_solver,
    solver_for_game,
    static_solver,
)
from stacko.physics.sim.tray import load_tray
from stacko.physics.sim.world import Vector, world_class
from stacko.rules import Tower
from stacko.settings import LEVEL, BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement
from stacko.stability.give import softness

# Creep at this rate would add up to 0.05 mm in 10 s.
AT_REST = Stillness(within_mm=0.005, for_s=1.0)
PATIENCE_S = 7.0
_LOADING_S, _LOADING_STAGES = 0.25, 50
_COARSEST_HZ = 1000  # for the pad of the finger that pushes


class Bench:
    """A tower with its tolerances drawn, or in its true poses, to be built as often as needed."""

    def __init__(
        self,
        tower: Tower | Arrangement,
        blocks: BlockSettings | None,
        physics: PhysicsSettings | None,
        seed: int,
        most_softness: float,
        table: TableSettings | None = None,
    ) -> None:
        poses = tower if isinstance(tower, Arrangement) else None
        if poses and (blocks or table):
            raise InputError(
                "an arrangement has its own blocks and table; give those only with a tower"
            )
        self.blocks = poses.settings if poses else blocks or BlockSettings()
        self.tidy = poses is None
        tower, physics = as_tower(tower), physics or PhysicsSettings()
        require_simulator(physics)
        if not any(tower.items()):
            raise InputError("the tower has no blocks")
        if seed < 0:
            raise InputError(f"the seed must be 0 or more: {seed}")
        rng = np.random.default_rng(seed)
        self.start = poses or load_tray(tower, self.blocks, rng, table or LEVEL)
        in_a_game = solver_for_game(tower, self.blocks, physics)
        if self.blocks.give_um is None:
            # Never softer than in a game: on the coarsest contacts a short column tips 4% early.
            needed = choose_solver(physics, softness(tower, self.blocks), most_softness).refinement
            self.solver = static_solver(max(needed, in_a_game.refinement), engine=physics.engine)
        else:
            rate_hz = max(in_a_game.rate_hz, _COARSEST_HZ)
            self.solver = replace(in_a_game.without_sway(), rate_hz=rate_hz)

    @contextmanager
    def settled(self, solver: Solver | None = None) -> Iterator[tuple[Stack, Outcome]]:
        stack = Stack(self.start, solver or self.solver)
        try:
            load_gently(stack.scene, stack.gravity)
            yield stack, settle(stack, AT_REST, PATIENCE_S)
        finally:
            stack.scene.close()

    @contextmanager
    def standing(self) -> Iterator[Stack]:
        """A tidy tower that falls untouched is a result of the trial. True poses are a mistake."""
        with self.settled() as (stack, outcome):
            if outcome == "fell" and not self.tidy:
                raise InputError(
                    "the trial cannot start: the blocks in these poses fall untouched, at layer "
                    f"{stack.failed_layer()}; take them from a game before its tower fell"
                )
            yield stack


def as_tower(tower: Tower | Arrangement) -> Tower:
    return tower.tower() if isinstance(tower, Arrangement) else tower


def require_simulator(physics: PhysicsSettings) -> None:
    if not abilities(physics).simulates:
        names = " or ".join(name for name, engine in ENGINES.items() if engine.simulates)
        raise InputError(f"a simulation needs physics.engine to be {names}: {physics.engine}")
    world_class(physics.engine)


def load_gently(scene: Scene, gravity: Vector = (0, 0, -GRAVITY)) -> None:
    """Bring the weight on by degrees, as building does. All at once, it would be a blow."""
    for stage in range(1, _LOADING_STAGES + 1):
        x, y, z = (part * stage / _LOADING_STAGES for part in gravity)
        scene.set_gravity((x, y, z))
        scene.run(scene.steps_in(_LOADING_S / _LOADING_STAGES))


def require_within(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}: {value:g}")


def heading(direction_deg: float) -> tuple[float, float]:
    if not isfinite(direction_deg):
        raise InputError(f"the direction must be a number of degrees: {direction_deg}")
    return cos(radians(direction_deg)), sin(radians(direction_deg))
