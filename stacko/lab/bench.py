"""Set a tower up with no players, and watch it. Every block is integrated at every step."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from math import cos, isfinite, radians, sin
from typing import Any, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.inputs.arguments import seed_or_random
from stacko.physics.abilities import ENGINES, abilities
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import Outcome, Stillness, settle, tumble, wait_for_rest
from stacko.physics.sim.stack import Stack, load_tray
from stacko.physics.sim.timestep import GRAVITY, MM, Solver, choose_solver, solver_for_game
from stacko.physics.sim.world import Vector, world_class
from stacko.progress_line import progress_line
from stacko.rules import Position, Tower
from stacko.settings import LEVEL, BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement
from stacko.stability.contacts import Points, from_above
from stacko.stability.give import softness

# Creep at this rate would add up to 0.05 mm in 10 s.
AT_REST = Stillness(within_mm=0.005, for_s=1.0)
_READY = Stillness(within_mm=0.005, for_s=0.25)
PATIENCE_S = 7.0
_QUIET_S, _LOG_S = 2.0, 10.0  # before any progress is shown, and between lines of a log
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
        self, solver: Solver | None = None, progress: bool = False
    ) -> Iterator[tuple["Watch", Outcome]]:
        stack = Stack(self.start, solver or self.solver.without_sway())
        with progress_line(progress, log_s=_LOG_S, quiet_s=_QUIET_S) as say, closing(stack.scene):
            watch = Watch(stack, say)
            load_gently(stack.scene, stack.gravity)
            yield watch, settle(stack, AT_REST, PATIENCE_S, watch.running("Settling"))

    @contextmanager
    def standing(self, progress: bool = False) -> Iterator["Watch"]:
        """A tidy tower that falls untouched is a result. True poses that do are a mistake."""
        stack = Stack(self.start, self.solver.without_sway())
        with progress_line(progress, log_s=_LOG_S, quiet_s=_QUIET_S) as say, closing(stack.scene):
            watch = Watch(stack, say)
            load_gently(stack.scene, stack.gravity, watch.has_fallen)
            if not watch.falls_if_left(_READY):
                watch.mark()
            elif not self.tidy:
                raise InputError(
                    "the measurement cannot start: the blocks in these poses fall untouched, at "
                    f"layer {stack.failed_layer()}; take them from a game before its tower fell"
                )
            # Stiffer contacts come with a finer step, which holds the friction as well.
            creeps = stack.height > _SHORT_LAYERS and not self._stiffened
            stack.scene.use(replace(self.solver, **_SHEARED) if creeps else self.solver)
            yield watch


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


# Watching the tower.

# Well beyond the lean that uneven blocks allow, and well short of a fall.
_TIPPING = sin(radians(6))


class Fall(NamedTuple):
    """The fields that the result of a tilt, shake, push or bump ends with."""

    slid: bool = False
    failed_layer: int | None = None
    blocks_fallen: int = 0
    gave_way: tuple[Position, ...] = ()


class Watch:
    """Says what gave way, and whether it slid or tipped. `say` is told how far things have got.

    Movement is measured from where the blocks were at the start, or at the last `mark`.
    """

    def __init__(self, stack: Stack, say: Callable[[str], None] = lambda text: None) -> None:
        self.stack, self.say = stack, say
        self._start = self._now = stack.scene.poses()
        self._tipping: Floats | None = None  # the poses as the present lean passed the limit
        self._sliding: list[int] = []

    def mark(self) -> None:
        """The blocks are at rest, so whatever slid has stopped."""
        self._start, self._sliding = self.stack.scene.poses(), []

    def has_fallen(self) -> bool:
        """Look at the tower again."""
        self._now = self.stack.scene.poses()
        if self.lean() < _TIPPING:
            self._tipping = None
        elif self._tipping is None:
            self._tipping = self._now
        return self.stack.has_fallen()

    def falls_if_left(self, stillness: Stillness = AT_REST) -> bool:
        run = self.running("Settling")
        return self.has_fallen() or (
            wait_for_rest(self.stack, stillness, PATIENCE_S, run, self.has_fallen) == "fell"
        )

    def running(self, doing: str) -> Callable[[int], None]:
        """A `scene.run` that says what it is doing, and for how long it has."""
        scene, start_s = self.stack.scene, self.stack.scene.time_s

        def run(steps: int) -> None:
            self.say(f"{doing}: {scene.time_s - start_s:.1f} s")
            scene.run(steps)

        return run

    def lean(self) -> float:
        """The sine of the most that any block has turned from upright."""
        return float(np.abs(leans_of(self._now) - leans_of(self._start)).max())

    def slips_mm(self) -> Floats:
        """How far each block has slid, or been carried by one that slid; 0 while any tips."""
        return np.abs(self._slips(self._now)) * (self._tipping is None)

    def note_sliding(self) -> None:
        """In a slow measurement, the first thing to slide is what gave way, whatever follows."""
        slips = self.slips_mm()
        self._sliding = self._sliding or np.flatnonzero(slips > slips.max() / 2).tolist()

    def fall(self, fell: bool) -> Fall:
        """How it went. If it fell, the blocks first come to rest, on the table as it was."""
        stack = self.stack
        rows, slid = self._sliding, bool(self._sliding)
        if fell and not slid:
            rows, slid = self._what_fell()
        gave_way = tuple(sorted(at for at, row in stack.block_at.items() if row in rows))
        if not fell:
            return Fall(slid, gave_way=gave_way)
        stack.scene.free_only(stack.blocks_in(1))
        stack.scene.set_gravity(stack.gravity)
        tumble(stack, self.running("Letting the blocks come to rest"))
        return Fall(slid, max(1, gave_way[0].layer - 1), stack.blocks_fallen(), gave_way)

    def _what_fell(self) -> tuple[list[int], bool]:
        """The blocks that went, and whether they had slid half way to the edge of one block."""
        stack, layers = self.stack, self.stack.layers
        if self._tipping is None:  # they dropped, or left the tower, without turning
            gone = np.linalg.norm(self._now[:, :3] - self._start[:, :3], axis=1)
            drops = self._start[:, 2] - self._now[:, 2]
            moves = drops if drops.max() > stack.scene.sizes[:, 2].min() / 4 else gone
            return np.flatnonzero(moves > moves.max() / 2).tolist(), bool(moves is gone)
        turns, slips = (
            np.abs(leans_of(self._tipping) - leans_of(self._start)),
            self._slips(self._tipping),
        )
        part = turns > turns.max() / 2
        # Sliding over the table brings nothing nearer to an edge.
        base = slips[layers == max(1, layers[part].min() - 1)]
        slip = slips[part].mean() - complex(np.median(base.real), np.median(base.imag))
        return np.flatnonzero(part).tolist(), bool(abs(slip) > stack.settings.width_mm / 4)

    def _slips(self, poses: Floats) -> Points:
        """Each block's shift, in mm, less what the turning of the layers explains."""
        layers = self.stack.layers - 1
        turns = leans_of(poses) - leans_of(self._start)
        order, by_layer = np.argsort(np.abs(turns)), np.zeros(layers.max() + 1, complex)
        by_layer[layers[order]] = turns[order]  # a layer turns as its most turned block does
        explained = (by_layer.cumsum() - by_layer / 2) * self.stack.settings.height_mm
        return np.asarray((from_above(poses) - from_above(self._start)) / MM - explained[layers])


def leans_of(poses: Floats) -> Points:
    """Each block's upward axis, seen from above."""
    x, y, z, w = poses[:, 3:].T
    return np.asarray(2 * (x * z + y * w) + 2j * (y * z - x * w))
