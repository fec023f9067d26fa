"""The PyBullet engine: a rigid-body tower, and hands that move its blocks by force."""

import numpy as np

from stacko.errors import InputError
from stacko.physics.engine import Effect, Frame, OnFrame, Technique
from stacko.physics.hand.action import Action
from stacko.physics.hand.grip import Limits
from stacko.physics.hand.placing import place
from stacko.physics.hand.pulling import probe, pull
from stacko.physics.hand.straightening import straighten
from stacko.physics.sim.frames import Camera
from stacko.physics.sim.settling import LOOK_S, farthest_mm
from stacko.physics.sim.shortcuts import NoShortcuts, Shortcuts
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM, solver_for_game
from stacko.physics.sim.tray import load_tray
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings
from stacko.stability.arrangement import Arrangement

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
    ) -> None:
        start = load_tray(tower, blocks, np.random.default_rng(tolerance_seed))
        _require_strength(hand, blocks, len(start.positions))
        self._stack = stack = Stack(start, solver_for_game(tower, blocks, hand, physics))
        self._camera = Camera(stack)
        self._tremor_rng = np.random.default_rng(tremor_seed)
        force = hand.max_force_n / blocks.weight_n * GRAVITY
        self._limits = Limits(force, hand.max_speed_mm_s * MM, hand.tremor_mm * MM)
        self._in_hand: int | None = None
        self._tumbled_s = 0.0
        if NoShortcuts(stack).settle(stack.world.run) == "fell":
            self.close()
            raise InputError(
                "the starting tower falls before anyone touches it "
                f"(layer {stack.failed_layer()} does not carry)"
            )
        self._shortcuts = Shortcuts(stack) if physics.shortcuts else NoShortcuts(stack)

    @property
    def on_frame(self) -> OnFrame | None:
        return self._camera.on_frame

    @on_frame.setter
    def on_frame(self, watcher: OnFrame | None) -> None:
        self._camera.on_frame = watcher

    @property
    def sim_seconds(self) -> float:
        return round(self._stack.world.time_s - self._tumbled_s, 6)

    def _action(self) -> Action:
        return Action(self._stack, self._shortcuts, self._camera, self._limits, self._tremor_rng)

    def probe(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return probe(self._action(), position, technique, two_handed)

    def pull(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        block = self._stack.block_at[position]
        effect = pull(self._action(), position, technique, two_handed)
        self._in_hand = None if effect.gave_up else block
        return effect

    def place(self, position: Position, technique: Technique) -> Effect:
        block, self._in_hand = self._in_hand, None
        assert block is not None, "the rules allow no placing with an empty hand"
        return place(self._action(), block, position, technique)

    def straighten(self, two_handed: bool) -> Effect:
        return straighten(self._action(), two_handed)

    def arrangement(self) -> Arrangement:
        return self._stack.arrangement()

    def margin_mm(self) -> float:
        return self._stack.margin_mm()

    def frame(self) -> Frame:
        return self._camera.frame()

    def play_out(self) -> None:
        stack, world = self._stack, self._stack.world
        dropped = [] if self._camera.held or self._in_hand is None else [self._in_hand]
        self._shortcuts.free_all(*dropped)
        start_s = world.time_s
        while world.time_s - start_s < _TUMBLE_S:
            before = stack.centres()
            self._camera.run(world.steps_in(2 * LOOK_S))
            if farthest_mm(stack.centres(), before) < _LYING_STILL_MM:
                break
        self._tumbled_s += world.time_s - start_s

    def close(self) -> None:
        self._stack.world.close()


def _require_strength(hand: HandSettings, blocks: BlockSettings, count: int) -> None:
    """The rules let a player force any pull, so a hand must be able to slide the whole tower."""
    least = 1.1 * blocks.friction * count * blocks.weight_n
    if hand.max_force_n < least:
        raise InputError(
            f"hand.max_force_n must be at least {least + 0.005:.2f} to force a pull from under "
            f"{count} blocks of {blocks.mass_g:g} g with friction {blocks.friction:g}, "
            f"not {hand.max_force_n:g}"
        )
