"""Set a tower up for an experiment with no players. Every block is integrated at every step."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from math import cos, isfinite, radians, sin
from typing import Any

import numpy as np

from stacko.errors import InputError
from stacko.inputs.seeds import seed_or_random
from stacko.lab.progress import Say, say_nothing, telling
from stacko.lab.watching import Watch
from stacko.physics.abilities import ENGINES, abilities
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import Outcome, Stillness, settle, wait_for_rest
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import (
    GRAVITY,
    Solver,
    choose_solver,
    solver_for_game,
)
from stacko.physics.sim.tray import load_tray
from stacko.physics.sim.world import Vector, world_class
from stacko.rules import Tower
from stacko.settings import LEVEL, BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement
from stacko.stability.give import softness

# Creep at this rate would add up to 0.05 mm in 10 s.
AT_REST = Stillness(within_mm=0.005, for_s=1.0)
_READY = Stillness(within_mm=0.005, for_s=0.25)
PATIENCE_S = 7.0
_LOADING_S, _LOADING_STAGES = 0.25, 50
RIGID = 0.008  # a softness: soft contacts lower a tipping angle by one to three times this share
# Bullet works friction out afresh at each step. With a game's effort, a steady sideways load makes
# 15 layers creep over each other from a slope of 7 degrees.
_SHEARED: dict[str, Any] = {"iterations": 40, "friction_erp": 0.1}
_SHORT_LAYERS = 5  # these need no more, and more would let a light contact cling as it lifts


class Bench:
    """A tower with its tolerances drawn, or in its true poses, to be built as often as needed.

    It has a game's contacts, or stiffer ones if it needs them to come within `most_softness`.
    """

    def __init__(
        self,
        tower: Tower | Arrangement,
        blocks: BlockSettings | None,
        physics: PhysicsSettings | None,
        seed: int,
        most_softness: float | None,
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
        rng = np.random.default_rng(seed_or_random(seed))
        self.start = poses or load_tray(tower, self.blocks, rng, table or LEVEL)
        self.solver = solver_for_game(tower, self.blocks, physics)
        self._stiffened = False
        if most_softness is not None:
            stiff = choose_solver(physics, softness(tower, self.blocks), most_softness)
            if stiff.contact_stiffness > self.solver.contact_stiffness:
                self.solver, self._stiffened = stiff, True

    @contextmanager
    def settled(
        self, solver: Solver | None = None, say: Say = say_nothing
    ) -> Iterator[tuple[Stack, Outcome]]:
        stack = Stack(self.start, solver or self.solver.without_sway())
        with closing(stack.scene):
            load_gently(stack.scene, stack.gravity)
            yield stack, settle(stack, AT_REST, PATIENCE_S, telling(stack.scene, say, "Settling"))

    @contextmanager
    def standing(self, say: Say = say_nothing) -> Iterator[Watch]:
        """A tidy tower that falls untouched is a result of the trial. True poses are a mistake."""
        stack = Stack(self.start, self.solver.without_sway())
        with closing(stack.scene):
            watch = Watch(stack)
            load_gently(stack.scene, stack.gravity, watch.has_fallen)
            if not falls_if_left(watch, say, _READY):
                watch.mark()
            elif not self.tidy:
                raise InputError(
                    "the trial cannot start: the blocks in these poses fall untouched, at layer "
                    f"{stack.failed_layer()}; take them from a game before its tower fell"
                )
            # Stiffer contacts come with a finer step, which holds the friction as well.
            creeps = stack.height > _SHORT_LAYERS and not self._stiffened
            stack.scene.use(replace(self.solver, **_SHEARED) if creeps else self.solver)
            yield watch


def falls_if_left(watch: Watch, say: Say, stillness: Stillness = AT_REST) -> bool:
    run = telling(watch.stack.scene, say, "Settling")
    return watch.has_fallen() or (
        wait_for_rest(watch.stack, stillness, PATIENCE_S, run, watch.has_fallen) == "fell"
    )


def as_tower(tower: Tower | Arrangement) -> Tower:
    return tower.tower() if isinstance(tower, Arrangement) else tower


def require_simulator(physics: PhysicsSettings) -> None:
    if not abilities(physics).simulates:
        names = " or ".join(name for name, engine in ENGINES.items() if engine.simulates)
        raise InputError(f"a simulation needs physics.engine to be {names}: {physics.engine}")
    world_class(physics.engine)


def load_gently(
    scene: Scene, gravity: Vector = (0, 0, -GRAVITY), look: Callable[[], object] | None = None
) -> None:
    """Bring the weight on by degrees, as building does. All at once, it would be a blow."""
    for stage in range(1, _LOADING_STAGES + 1):
        x, y, z = (part * stage / _LOADING_STAGES for part in gravity)
        scene.set_gravity((x, y, z))
        scene.run(scene.steps_in(_LOADING_S / _LOADING_STAGES))
        if look:
            look()


def require_within(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:g}: {value:g}")


def heading(direction_deg: float) -> tuple[float, float]:
    if not isfinite(direction_deg):
        raise InputError(f"direction_deg must be a finite number: {direction_deg}")
    return cos(radians(direction_deg)), sin(radians(direction_deg))
