"""The engine of a rigid-body tower, and of hands that move its blocks by force."""

from dataclasses import replace

import numpy as np

from stacko.errors import InputError
from stacko.physics.engine import ContactForce, Effect, Frame, OnFrame, Reading, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.flick import FlickHand
from stacko.physics.hand.human import HumanHand
from stacko.physics.hand.protocol import Hand
from stacko.physics.sim.contact_forces import contact_forces, load_n
from stacko.physics.sim.frames import FrameSource
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import LOOK_S, farthest_mm
from stacko.physics.sim.shortcuts import NoShortcuts, Shortcuts
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import solver_for_game
from stacko.physics.sim.tracing import Tracer
from stacko.physics.sim.tray import load_tray
from stacko.physics.sim.version1 import Freezing, LastingScene, Unfrozen
from stacko.rules import Position, Tower
from stacko.settings import LEVEL, BlockSettings, HandSettings, PhysicsSettings, TableSettings
from stacko.stability.arrangement import Arrangement

_HANDS: dict[str, type[Hand]] = {"human": HumanHand, "flick": FlickHand}
_TUMBLE_S = 4.0
_LYING_STILL_MM = 0.05


class RigidEngine:
    def __init__(
        self,
        tower: Tower,
        blocks: BlockSettings,
        hand: HandSettings,
        physics: PhysicsSettings,
        tolerance_seed: np.random.SeedSequence,
        tremor_seed: np.random.SeedSequence,
        version: int = 2,
        table: TableSettings = LEVEL,
    ) -> None:
        start = load_tray(tower, blocks, np.random.default_rng(tolerance_seed), table)
        _require_strength(hand, blocks, len(start.positions))
        self._hand = _HANDS[hand.model](hand, blocks, np.random.default_rng(tremor_seed))
        solver = solver_for_game(tower, blocks, hand, physics, version)
        solver = replace(solver, rate_hz=max(solver.rate_hz, self._hand.coarsest_hz))
        self.rate_hz = solver.rate_hz
        self._stack = stack = Stack(start, solver, Scene if solver.version > 1 else LastingScene)
        self._frames = FrameSource(stack)
        self._in_hand: int | None = None
        self._tumbled_s = 0.0
        self._counts_carrying = version > 1  # the records of version 1 leave that time out
        self._readings: list[Reading] | None = None
        self._shortcuts = NoShortcuts(stack) if solver.version > 1 else Unfrozen(stack)
        if self._shortcuts.settle_new_tower() == "fell":
            self.close()
            tilted = f", with table.tilt_deg = {table.tilt_deg:g}" if table.tilt_deg else ""
            raise InputError(
                "the starting tower falls before anyone touches it "
                f"(layer {stack.failed_layer()} does not carry{tilted})"
            )
        stack.scene.pause()
        if physics.shortcuts:
            coarsest_hz = self._hand.coarsest_hz
            self._shortcuts = (
                Shortcuts(stack, coarsest_hz) if solver.version > 1 else Freezing(stack)
            )

    @property
    def on_frame(self) -> OnFrame | None:
        return self._frames.on_frame

    @on_frame.setter
    def on_frame(self, watcher: OnFrame | None) -> None:
        self._frames.on_frame = watcher

    @property
    def sim_seconds(self) -> float:
        clock = self._frames if self._counts_carrying else self._stack.scene
        return round(clock.time_s - self._tumbled_s, 6)

    @property
    def work(self) -> int:
        return self._stack.scene.work

    def _action(self, position: Position | None = None) -> Action:
        stack, frames, readings = self._stack, self._frames, self._readings
        block = None if position is None else stack.block_at[position]
        tracer = None if readings is None else Tracer(stack, frames, block, readings)
        self._readings = None
        return Action(stack, self._shortcuts, frames, self._hand.beat_s, block, tracer)

    def redraw_errors(self, seed: np.random.SeedSequence) -> None:
        self._hand.rng = np.random.default_rng(seed)

    def probe(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return self._hand.probe(self._action(position), position, technique, two_handed)

    def pull(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        block = self._stack.block_at[position]
        effect = self._hand.pull(self._action(position), position, technique, two_handed)
        self._in_hand = None if effect.gave_up else block
        return effect

    def place(self, position: Position, technique: Technique) -> Effect:
        block, self._in_hand = self._in_hand, None
        assert block is not None, "the rules allow no placing with an empty hand"
        return self._hand.place(self._action(), block, position, technique)

    def straighten(self, two_handed: bool) -> Effect:
        return self._hand.straighten(self._action(), two_handed)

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

    def play_out(self) -> None:
        stack, scene = self._stack, self._stack.scene
        dropped = [] if self._frames.held or self._in_hand is None else [self._in_hand]
        self._shortcuts.free_all(*dropped)
        start_s = scene.time_s
        while scene.time_s - start_s < _TUMBLE_S:
            before = stack.centres()
            self._frames.run(scene.steps_in(2 * LOOK_S))
            if farthest_mm(stack.centres(), before) < _LYING_STILL_MM:
                break
        self._tumbled_s += scene.time_s - start_s
        scene.pause()

    def close(self) -> None:
        self._stack.scene.close()


def _require_strength(hand: HandSettings, blocks: BlockSettings, count: int) -> None:
    """The rules let a player force any pull, so a hand must be able to slide the whole tower."""
    least = 1.1 * blocks.friction * count * blocks.weight_n
    if hand.max_force_n < least:
        raise InputError(
            f"hand.max_force_n must be at least {least + 0.005:.2f} to force a pull from under "
            f"{count} blocks of {blocks.mass_g:g} g with friction {blocks.friction:g}, "
            f"not {hand.max_force_n:g}"
        )
