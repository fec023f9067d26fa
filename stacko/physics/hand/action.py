"""One move in progress: the hands on the tower, and what they have done to it so far."""

from collections.abc import Callable

from stacko.physics.engine import Effect, Feel
from stacko.physics.hand.clasp import Clasp, Spot, spot_of
from stacko.physics.sim.bending import Bending
from stacko.physics.sim.frames import FrameSource
from stacko.physics.sim.overlaps import OverlapGuard
from stacko.physics.sim.settling import LOOK_S, farthest_mm
from stacko.physics.sim.shortcuts import Hold, NoShortcuts
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.tracing import Tracer
from stacko.rules import Position


class Action:
    """A hand decides what to do next once a beat, and its forces are applied at every step."""

    def __init__(
        self,
        stack: Stack,
        shortcuts: NoShortcuts,
        frames: FrameSource,
        beat_s: float,
        block: int | None,  # the one that is probed or pulled
        tracer: Tracer | None = None,
    ) -> None:
        self.stack, self.scene, self.shortcuts = stack, stack.scene, shortcuts
        self.frames = frames
        self.fell = False
        self.peak_force = 0.0
        self._brace: Clasp | None = None
        self._beat_s, self._beats = beat_s, 0
        self._top = stack.top_block(besides=block)
        self._top_start = self.scene.pose(self._top)[0]
        self._bending = Bending(stack)
        self._sway = 0.0
        self._tracer = tracer
        self._before = stack.centres()
        self._guard = OverlapGuard(self.scene.poses(), self.scene.sizes)
        stack.moving = stack.in_hand if block is None else block

    def brace(self, layer: int, clasp: Callable[[dict[int, Spot]], Clasp], *held: int) -> None:
        """The second hand steadies a layer until the move ends."""
        blocks = self.stack.blocks_in(layer, layer) if layer > 0 else []
        self._brace = None
        if blocks:
            self.shortcuts.forgo(*held)
            self._brace = clasp({block: spot_of(self.scene, block) for block in blocks})
            self.frames.touched = [*self.frames.touched[:1], blocks]

    def beat(self, apply_forces: Callable[[], None]) -> None:
        scene, brace = self.scene, self._brace
        for _ in range(scene.steps_in(self._beat_s)):
            apply_forces()
            if brace:
                brace.hold()
            scene.step()
        self.frames.send_if_due()
        self._beats += 1
        if self._beats % round(LOOK_S / self._beat_s) == 0:
            self._guard.check(scene.poses())
            if self._tower_is_free():
                self._measure_sway()
                self.fell = self.stack.has_fallen()

    def watch(self, hold: Hold) -> None:
        """After each beat on one block: see whether the shortcuts still hold."""
        self._bending.bear(hold, self._beat_s)
        if self._tracer:
            self._tracer.read(hold.resistance, hold.travel)
        self.shortcuts.watch(hold, self._beat_s)

    def show_feel(self, force: float) -> None:
        """Let watchers know the resistance that the hand feels."""
        self.frames.felt_n = self.newtons(max(force, 0.0))

    def ease(self, clasp: Clasp, beats: int, progress: Callable[[float], float]) -> None:
        """Move a clasp towards its goals. `progress` gives the share of the way at each time."""
        for _ in range(beats):
            self.beat(lambda: clasp.hold(progress(clasp.seconds)))
            if self._tracer:
                self._tracer.read(clasp.force)
            if self.fell:
                break
        self.peak_force = max(self.peak_force, clasp.peak_force)

    def _tower_is_free(self) -> bool:
        return len(self.scene.frozen) < len(self.scene.sizes) - 1

    def _measure_sway(self) -> None:
        (x, y, _), (start_x, start_y, _) = self.scene.pose(self._top)[0], self._top_start
        self._sway = max(self._sway, ((x - start_x) ** 2 + (y - start_y) ** 2) ** 0.5)

    def _run(self, steps: int) -> None:
        self.frames.run(steps)
        self._guard.check(self.scene.poses())
        self._measure_sway()
        if self._tracer:
            self._tracer.read()

    def newtons(self, force: float) -> float:
        return force / GRAVITY * self.stack.settings.weight_n

    def is_clear(self, block: int, position: Position, gap: float) -> bool:
        near = self.stack.blocks_in(max(position.layer - 1, 1), position.layer + 1)
        return self.scene.distance(block, near, gap) >= gap

    def carry_away(self, block: int, most_speed: float) -> None:
        """Hold a block that is wholly clear of the tower until it is placed."""
        self.frames.draw_back(block, most_speed)
        self.stack.hold_clear()

    def finish(self, feel: Feel | None = None, *, gave_up: bool = False) -> Effect:
        """Let go, and wait for the tower to come to rest or to fall."""
        self.frames.touched, self.frames.felt_n, self.scene.sliding = [], 0.0, False
        outcome = "fell" if self.fell else self.shortcuts.settle(self._run)
        self.scene.close()
        self.frames.finish_drawing_back(at_once=outcome == "fell")
        others = [block for block in self.stack.blocks_in(1) if block != self.stack.moving]
        fell, bending = outcome == "fell", self._bending.sways()
        if self._tracer:
            self._tracer.add_bending(bending, self._beat_s)
        return Effect(
            fell=fell,
            gave_up=gave_up,
            feel=feel,
            force_n=self.newtons(self.peak_force),
            sway_mm=max(self._sway, float(bending.max(initial=0))) / MM,
            failed_layer=self.stack.failed_layer() if fell else None,
            disturbed_mm=farthest_mm(self.stack.centres()[others], self._before[others]),
        )
