"""One move in progress: the hands on the tower, and what they have done to it so far."""

from collections.abc import Callable

import numpy as np

from stacko.physics.engine import Effect, Feel
from stacko.physics.hand.grip import Clasp, Grip, Limits, Tremor, spot_of
from stacko.physics.sim.frames import Camera
from stacko.physics.sim.settling import LOOK_S
from stacko.physics.sim.shortcuts import NoShortcuts
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM

BEAT_S = 0.005  # the hand decides what to do next this often


class Action:
    def __init__(
        self,
        stack: Stack,
        shortcuts: NoShortcuts,
        camera: Camera,
        limits: Limits,
        rng: np.random.Generator,
    ) -> None:
        self.stack, self.world, self.shortcuts = stack, stack.world, shortcuts
        self.camera, self.limits = camera, limits
        self.tremor, self._other_tremor = Tremor(limits.tremor, rng), Tremor(limits.tremor, rng)
        self.fell = False
        self.peak_force = 0.0
        self._brace: Clasp | None = None
        self._beat_steps = self.world.steps_in(BEAT_S)
        self._beats = 0
        self._top = stack.blocks_in(stack.height)[-1]
        self._top_start = self.world.pose(self._top)[0]
        self._sway = 0.0

    def grip(self, block: int, axis: int, sign: int) -> Grip:
        self.camera.touched = [[block]]
        return Grip(self.world, block, axis, sign, self.limits, self.tremor)

    def brace(self, layer: int, *held: int) -> None:
        """The second hand steadies a layer until the move ends."""
        blocks = self.stack.blocks_in(layer, layer) if layer > 0 else []
        self._brace = None
        if blocks:
            self.shortcuts.free_all(*held)
            spots = {block: spot_of(self.world, block) for block in blocks}
            self._brace = Clasp(self.world, spots, self.limits, self._other_tremor)
            self.camera.touched = [*self.camera.touched[:1], blocks]

    def drive(self, grip: Grip, speed: float | None, most_force: float) -> None:
        """One beat of moving a block."""
        self.beat(lambda: grip.drive(speed, most_force))
        self.peak_force = max(self.peak_force, min(abs(grip.resistance), most_force))
        self.shortcuts.watch(grip)

    def beat(self, apply_forces: Callable[[], None]) -> None:
        for _ in range(self._beat_steps):
            apply_forces()
            if self._brace:
                self._brace.hold()
            self.world.step()
        self.camera.shoot_if_due()
        self._beats += 1
        if self._beats % round(LOOK_S / BEAT_S) == 0 and self._tower_is_free():
            self._measure_sway()
            self.fell = self.stack.has_fallen()

    def _tower_is_free(self) -> bool:
        return len(self.world.frozen) < len(self.world.sizes) - 1

    def _measure_sway(self) -> None:
        (x, y, _), (start_x, start_y, _) = self.world.pose(self._top)[0], self._top_start
        self._sway = max(self._sway, ((x - start_x) ** 2 + (y - start_y) ** 2) ** 0.5)

    def _run(self, steps: int) -> None:
        self.camera.run(steps)
        self._measure_sway()

    def newtons(self, force: float) -> float:
        return force / GRAVITY * self.stack.settings.weight_n

    def finish(self, feel: Feel | None = None, *, gave_up: bool = False) -> Effect:
        """Let go, and wait for the tower to come to rest or to fall."""
        self.camera.touched = []
        fell = self.fell or self.shortcuts.settle(self._run) == "fell"
        return Effect(
            fell=fell,
            gave_up=gave_up,
            feel=feel,
            force_n=self.newtons(self.peak_force),
            sway_mm=self._sway / MM,
            failed_layer=self.stack.failed_layer() if fell else None,
        )
