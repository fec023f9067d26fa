"""The engine of a rigid-body tower, and of hands that move its blocks by force."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from math import ceil

import numpy as np

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.physics.engine import ContactForce, Effect, Frame, OnFrame, Reading, Standing, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.person import BEAT_S, Person
from stacko.physics.hand.placing import place
from stacko.physics.hand.probing import probe
from stacko.physics.hand.pulling import pull
from stacko.physics.hand.straightening import straighten
from stacko.physics.sim.contact_forces import contact_forces, load_n
from stacko.physics.sim.frames import FrameSource
from stacko.physics.sim.geometry import OverlapError
from stacko.physics.sim.settling import tumble
from stacko.physics.sim.shortcuts import COARSEST_HZ, NoShortcuts, Shortcuts
from stacko.physics.sim.stack import Stack, load_tray, square_poses
from stacko.physics.sim.timestep import MM, solver_for_game
from stacko.physics.sim.tracing import Tracer
from stacko.rules import Position, Tower
from stacko.settings import LEVEL, BlockSettings, HandSettings, PhysicsSettings, TableSettings
from stacko.stability.arrangement import Arrangement

# Of the slope at which blocks slide. PyBullet works friction out afresh at every step, so beyond
# this a tall tower creeps downhill unless the solver has more iterations.
_STEEP = 0.3
_SAME_SIZE_MM = 0.02  # a stored size that is this near is the seed's own, rounded


class RigidEngine:
    def __init__(
        self,
        tower: Tower,
        blocks: BlockSettings,
        hand: HandSettings,
        physics: PhysicsSettings,
        tolerance_seed: np.random.SeedSequence,
        error_seed: np.random.SeedSequence,
        table: TableSettings = LEVEL,
        *,
        settle: bool = True,
    ) -> None:
        start = load_tray(tower, blocks, np.random.default_rng(tolerance_seed), table)
        self.redraw_errors(error_seed)
        solver = solver_for_game(tower, blocks, physics)
        steps_a_beat = ceil(max(solver.rate_hz, COARSEST_HZ) * BEAT_S - 1e-9)
        solver = replace(solver, rate_hz=round(steps_a_beat / BEAT_S))
        if abs(table.slope) > _STEEP * min(blocks.friction, table.friction or np.inf):
            solver = replace(solver, iterations=4 * solver.iterations)
        self.rate_hz = solver.rate_hz
        self._stack = stack = Stack(start, solver)
        self._frames = FrameSource(stack)
        self.use_hand(hand)
        self._fell = self._played_out = False
        self._blocks_fallen: int | None = None
        self._tumbled_s = 0.0
        self._readings: list[Reading] | None = None
        self._shortcuts = Shortcuts(stack) if physics.shortcuts else NoShortcuts(stack)
        if settle:
            self._bed_down("the starting tower falls before anyone touches it")

    def _bed_down(self, otherwise: str) -> None:
        stack = self._stack
        try:
            outcome = NoShortcuts(stack).settle_new_tower()
        finally:
            stack.scene.close()
        if outcome == "fell":
            tilt_deg = stack.table.tilt_deg
            tilted = f", with table.tilt_deg = {tilt_deg:g}" if tilt_deg else ""
            raise InputError(f"{otherwise} (layer {stack.failed_layer()} does not carry{tilted})")
        self._shortcuts.settled_loads = stack.carried_centres()

    @property
    def on_frame(self) -> OnFrame | None:
        return self._frames.on_frame

    @on_frame.setter
    def on_frame(self, watcher: OnFrame | None) -> None:
        self._frames.on_frame = watcher

    @property
    def sim_seconds(self) -> float:
        return round(self._frames.time_s - self._tumbled_s, 6)

    @property
    def work(self) -> int:
        return self._stack.scene.work

    def redraw_errors(self, seed: np.random.SeedSequence) -> None:
        assert isinstance(seed.entropy, int)
        self._error_key, self._moves = (seed.entropy, *seed.spawn_key), 0

    def use_hand(self, hand: HandSettings) -> None:
        stack = self._stack
        friction = max(stack.scene.friction, stack.scene.table_friction)
        _require_strength(hand, stack.settings, len(stack.layers), friction)
        self._person = Person(hand, stack.settings)
        self._frames.tip_size = self._person.tip_size

    def probe(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return self._make(lambda action: probe(action, position, technique, two_handed), position)

    def pull(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return self._make(lambda action: pull(action, position, technique, two_handed), position)

    def place(self, position: Position, technique: Technique, two_handed: bool = False) -> Effect:
        return self._make(lambda action: place(action, position, technique, two_handed))

    def straighten(self, two_handed: bool) -> Effect:
        return self._make(lambda action: straighten(action, two_handed))

    def _make(self, move: Callable[[Action], Effect], position: Position | None = None) -> Effect:
        """Blocks that overlap show that a shortcut has failed, whether or not the tower falls."""
        before, readings, self._readings = self.standing(), self._readings, None
        try:
            effect = self._attempt(move, position, readings, self._shortcuts)
        except OverlapError:
            if not isinstance(self._shortcuts, Shortcuts):
                raise
            self.restore(before)
            effect = self._attempt(move, position, readings, NoShortcuts(self._stack))
            self._shortcuts.settled_loads = self._stack.carried_centres()
        self._moves += 1
        self._fell = effect.fell
        self._frames.release()
        return effect

    def _attempt(
        self,
        move: Callable[[Action], Effect],
        position: Position | None,
        readings: list[Reading] | None,
        shortcuts: NoShortcuts,
    ) -> Effect:
        stack, frames, (entropy, *key) = self._stack, self._frames, self._error_key
        block = stack.in_hand if position is None else stack.block_at[position]
        tracer = None if readings is None else Tracer(stack, frames, block, readings)
        errors = np.random.SeedSequence(entropy, spawn_key=(*key, self._moves))
        frames.hold_back()
        stack.scene.free_only(stack.blocks_in(1))  # whatever the last move left frozen
        rng = np.random.default_rng(errors)
        try:
            return move(Action(stack, shortcuts, frames, self._person, rng, block, tracer))
        finally:
            stack.scene.use_tips([])
            stack.scene.close()

    def standing(self) -> Standing:
        stack, scene = self._stack, self._stack.scene
        moving = np.flatnonzero(scene.velocities.any(axis=1)).tolist()
        return Standing(
            slots=stack.positions(),
            poses=scene.poses().tolist(),
            velocities=dict(zip(moving, scene.velocities[moving].tolist(), strict=True)),
            home_heights=stack.home_heights.tolist(),
            settled_loads=self._shortcuts.settled_loads.tolist(),
            time_s=scene.time_s,
            carried_s=self._frames.carried_s,
            error_key=self._error_key,
            moves=self._moves,
        )

    def restore(self, standing: Standing) -> None:
        stack, count = self._stack, len(self._stack.layers)
        rows = {len(standing.slots), len(standing.poses), len(standing.home_heights)}
        if rows != {count} or not set(standing.velocities) <= set(range(count)):
            raise InputError(f"the stored poses are not those of a tower of {count} blocks")
        velocities = np.zeros((count, 6))
        for row, velocity in standing.velocities.items():
            velocities[row] = velocity
        stack.scene.reset(np.array(standing.poses), velocities, standing.time_s)
        positions = [slot and Position(*slot) for slot in standing.slots]
        stack.assign(positions, np.array(standing.home_heights))
        self._shortcuts.begin_afresh(np.array(standing.settled_loads).reshape(-1, 2))
        self._frames.carried_s = standing.carried_s
        self._error_key, self._moves = standing.error_key, standing.moves

    def arrange(
        self,
        positions: Sequence[Position | None],
        poses: Floats | None = None,
        sizes_mm: Floats | None = None,
    ) -> None:
        stack, scene = self._stack, self._stack.scene
        if sizes_mm is not None and np.abs(sizes_mm - scene.sizes / MM).max() > _SAME_SIZE_MM:
            scene.sizes = sizes_mm * MM
        if poses is None:
            poses = square_poses(positions, scene.sizes / MM, stack.settings)
        turns = poses[:, 3:] / np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
        time_s = scene.time_s
        scene.reset(np.hstack([poses[:, :3] * MM, turns]), np.zeros((len(poses), 6)), time_s)
        stack.assign(positions, poses[:, 2] * MM)
        stack.hold_clear()
        self._bed_down("the tower does not stand in this position")

    def arrangement(self) -> Arrangement:
        return self._stack.arrangement()

    def margin_mm(self) -> float:
        return self._stack.margin_mm()

    def contacts(self) -> list[ContactForce]:
        return contact_forces(self._stack)

    def load_n(self, position: Position) -> float:
        return load_n(self._stack, position)

    def trace(self) -> list[Reading]:
        self._readings = []
        return self._readings

    def frame(self) -> Frame:
        return self._frames.frame()

    def blocks_fallen(self) -> int:
        if self._fell and self._blocks_fallen is None:
            stack = deepcopy(self._stack)
            tumble(stack, stack.scene.run)
            self._blocks_fallen = stack.blocks_fallen()
        return self._blocks_fallen or 0

    def play_out(self) -> None:
        if not self._fell or self._played_out:
            return
        scene, self._played_out = self._stack.scene, True
        start_s = scene.time_s
        tumble(self._stack, self._frames.run)
        self._tumbled_s = scene.time_s - start_s
        self._blocks_fallen = self._stack.blocks_fallen()

    def close(self) -> None:
        self._stack.scene.close()


def _require_strength(
    hand: HandSettings, blocks: BlockSettings, count: int, friction: float
) -> None:
    """The rules let a player force any pull, so a hand must be able to slide the whole tower."""
    least = 1.1 * friction * count * blocks.weight_n
    if hand.max_force_n < least:
        raise InputError(
            f"hand.max_force_n must be at least {least + 0.005:.2f} to force a pull from under "
            f"{count} blocks of {blocks.mass_g:g} g with friction {friction:g}, "
            f"not {hand.max_force_n:g}"
        )
