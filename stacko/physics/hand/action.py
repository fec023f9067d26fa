"""One move in progress: the fingers in the world, and what they have done to the tower so far."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import Effect, Feel, Reason, reason_by_feel
from stacko.physics.hand.finger import Finger
from stacko.physics.hand.person import BEAT_S, Person
from stacko.physics.hand.touches import REACH
from stacko.physics.sim.frames import FrameSource
from stacko.physics.sim.frozen_tower import Bending
from stacko.physics.sim.geometry import OverlapGuard
from stacko.physics.sim.settling import LYING_STILL, farthest_mm, settle
from stacko.physics.sim.shortcuts import PATIENCE_S, NoShortcuts
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.tracing import Tracer
from stacko.physics.sim.world import STILL, Vector
from stacko.rules import Position
from stacko.stability.margins import margin_mm

if TYPE_CHECKING:
    from stacko.physics.hand.fingers import Fingers

_REACHING_S = 0.2  # assumed: to bring fingers in from outside, or to take them away
_BEATS_A_LOOK = 3


class Action:
    """A hand decides what to do next once a beat, and its fingers are driven at every step."""

    def __init__(
        self,
        stack: Stack,
        shortcuts: NoShortcuts,
        frames: FrameSource,
        person: Person,
        rng: np.random.Generator,
        block: int | None,  # the one that is probed, pulled or placed
        tracer: Tracer | None = None,
    ) -> None:
        self.stack, self.scene, self.shortcuts = stack, stack.scene, shortcuts
        self.frames, self.person, self.rng = frames, person, rng
        self.block = block
        stack.begin_move(block)
        self.fell = False
        self.brushed = False  # whether a finger of the working hand has hit another block
        self.peak_force = 0.0
        self.inertial_force: Vector = STILL  # that accelerated the block, over the last beat
        self.before = stack.scene.poses()
        self._hands: list[Fingers] = []
        self._fingers: list[Finger] = []
        self._beats, self._speed = 0, STILL
        self._top = stack.top_block(besides=block)
        self.bending, self._sway, self._tracer = Bending(stack, BEAT_S), 0.0, tracer
        self._guard = OverlapGuard(self.before, self.scene.sizes)

    def error(self, spread: float) -> float:
        return spread * float(self.rng.standard_normal())

    def reach_in(self, fingers: "Fingers") -> bool:
        """Their way in is clear, so it is only shown. Returns whether the tower moved meanwhile."""
        beats, blocks = self._beats, [touch.on[0] for touch in fingers.touches]
        self.frames.show_gliding(*self._poses_and_ways(fingers), _REACHING_S, towards=blocks)
        self.pass_time(_REACHING_S, reaching=True)
        return self._beats > beats

    def bring_in(self, fingers: "Fingers") -> None:
        self._use([*self._hands, fingers])

    def take_out(self, fingers: "Fingers") -> None:
        if fingers in self._hands:
            self.frames.show_gliding(*self._poses_and_ways(fingers), _REACHING_S)
            self._use([hand for hand in self._hands if hand is not fingers])

    def _poses_and_ways(self, fingers: "Fingers") -> tuple[Floats, Floats]:
        return fingers.poses(), np.array([touch.way_out for touch in fingers.touches]) * REACH

    def _use(self, hands: list["Fingers"]) -> None:
        self._hands, self._fingers = hands, [finger for hand in hands for finger in hand.fingers]
        self.scene.use_tips([finger.tip for finger in self._fingers])
        self.frames.hands = [
            tips
            for second in (False, True)
            if (tips := [f.tip for h in hands if h.second_hand == second for f in h.fingers])
        ]

    def pass_time(self, seconds: float, *, reaching: bool = False) -> None:
        """Nothing is simulated while nothing moves, or while the first fingers reach in."""
        if (reaching and not self._beats) or self.shortcuts.is_still():
            self.frames.skip(seconds)
            return
        for _ in range(round(seconds / BEAT_S)):
            if not self.fell:
                self.beat()

    def beat(self) -> None:
        scene, shortcuts = self.scene, self.shortcuts
        for hand in self._hands:
            hand.aim(hand.seconds + BEAT_S)
        for finger in self._fingers:
            finger.hold_back(*self.bending.at_hand)
        while True:
            since = shortcuts.mark()
            force, speed = self._simulate_beat()
            if since is None or not shortcuts.widen(since, force, BEAT_S):
                break
            self._guard.check(scene.poses())  # before the freed blocks could be thrown apart
        self._speed = speed
        for finger in self._fingers:
            finger.end_beat()
        for hand in self._hands:
            hand.seconds += BEAT_S
            hand.sense()
        self._beats += 1
        if self.block is not None:
            self.bending.bear(force, self.block)
        if self._tracer:
            self._tracer.read(*self._stroke_reading())
        self.frames.send_if_due()
        alone = len(scene.frozen) >= len(scene.sizes) - 1
        if self._beats % (_BEATS_A_LOOK * (3 if alone else 1)):
            return
        self._guard.check(scene.poses())
        if not alone:
            self._measure_sway()
            self.fell = self.stack.has_fallen()
            self.brushed = self.brushed or self._is_brushing()

    def _simulate_beat(self) -> tuple[Vector, Vector]:
        """Returns the force that was passed on to the tower, and the block's velocity."""
        scene, fingers, block = self.scene, self._fingers, self.block
        world, steps = scene.world, scene.steps_in(BEAT_S)
        drives = (finger.drive(world, steps, scene.dt) for finger in fingers)
        for _ in zip(range(steps), *drives, strict=True):  # strict runs each one to its end
            scene.run(1)
        x, y, z = map(sum, zip(STILL, *(finger.force for finger in fingers), strict=True))
        if block is None or block in scene.frozen:
            self.inertial_force = STILL
            return (x, y, z), STILL
        speed, mass = scene.velocity(block)[0], float(scene.masses[block])
        ax, ay, az = (mass * (v - u) / BEAT_S for v, u in zip(speed, self._speed, strict=True))
        self.inertial_force = ax, ay, az
        weight = 0.0 if self.stack.layers[block] else mass * GRAVITY  # it is not the tower's
        return (x - ax, y - ay, z - az - weight), speed

    def _grips(self) -> list["Fingers"]:
        """The fingers that move the block, and not those that steady others."""
        return [hand for hand in self._hands if hand.direction is not None]

    def _stroke_reading(self) -> tuple[float, Floats | None]:
        grips = self._grips()
        if not grips:
            forces = (np.hypot(*finger.force[:2]) for finger in self._fingers)
            return float(max(forces, default=0.0)), None
        return grips[0].resistance, grips[0].direction

    def _is_brushing(self) -> bool:
        tips = (f.tip for hand in self._grips() for f in hand.fingers)
        contacts = (contact for tip in tips for contact in self.scene.tip_contacts(tip))
        return any(c.other >= 0 and c.other != self.block for c in contacts)

    def show_feel(self, force: float) -> None:
        """Let watchers know the resistance that the hand feels."""
        self.frames.felt_n = self.newtons(max(force, 0.0))

    def _measure_sway(self) -> None:
        (x, y, _), (start_x, start_y) = self.scene.pose(self._top)[0], self.before[self._top, :2]
        self._sway = max(self._sway, float(np.hypot(x - start_x, y - start_y)))

    def _run(self, steps: int) -> None:
        self.frames.run(steps)
        self._guard.check(self.scene.poses())
        self._measure_sway()
        if self._tracer:
            self._tracer.read()

    def newtons(self, force: float) -> float:
        return force / GRAVITY * self.stack.settings.weight_n

    def withdraw(self) -> None:
        """Every finger leaves."""
        for hand in self._hands:
            self.take_out(hand)
        self.frames.felt_n = 0.0

    def let_it_land(self) -> None:
        """The block has left the fingers. Wait until it lies still, or has brought others down."""
        self.withdraw()
        self.shortcuts.forgo()
        self.fell = self.fell or settle(self.stack, LYING_STILL, PATIENCE_S, self._run) == "fell"

    def carry_away(self) -> None:
        """Hold a block that is clear of the tower until it is placed."""
        self._guard.check(self.scene.poses())
        held = self._grips()
        self.frames.draw_back([f.tip for h in held for f in h.fingers], self.person.top_speed)
        self._use([hand for hand in self._hands if hand not in held])
        self.stack.hold_clear()
        self.scene.free_only(self.stack.free_blocks(), round(1 / self.scene.dt))

    def settle(self) -> None:
        """Let go, and wait for the tower to come to rest or to fall."""
        self.withdraw()
        self._guard.check(self.scene.poses())
        self.fell = self.fell or self.shortcuts.settle(self._run) == "fell"
        self.scene.close()

    def finish(
        self, reason: Reason | None, feel: Feel | None = None, *, gave_up: bool = False
    ) -> Effect:
        """Once the tower has settled. The reason is that of its fall, should it have fallen."""
        if self.fell and (way := self.frames.still_to_go()) is not None:
            self.stack.let_go(way)
        self.frames.finish(at_once=self.fell)
        stack, bending = self.stack, self.bending.ring_out()
        if self._tracer:
            self._tracer.read()
            self._tracer.add_bending(bending, BEAT_S)
        others = [block for block in stack.blocks_in(1) if block != self.block]
        estimate = float(bending.max(initial=0))
        return Effect(
            fell=self.fell,
            gave_up=gave_up,
            feel=feel,
            force_n=self.newtons(self.peak_force),
            sway_mm=max(self._sway, estimate) / MM,
            failed_layer=stack.failed_layer() if self.fell else None,
            disturbed_mm=farthest_mm(stack.centres()[others], self.before[others, :3]),
            sway_estimated=estimate > self._sway,
            reason=reason if self.fell else None,
        )


class Following:
    """How far a layer, or one block, has gone in a direction."""

    def __init__(self, action: Action, layer: int, direction: Floats) -> None:
        self._scene, (self._x, self._y, _) = action.scene, direction.tolist()
        self._bending, self.farthest_mm = action.bending, 0.0
        self._follow(action.stack.blocks_in(layer, layer) if layer else [])

    @classmethod
    def of(cls, action: Action, block: int, direction: Floats) -> "Following":
        following = cls(action, 0, direction)
        following._follow([block])
        return following

    def _follow(self, blocks: list[int]) -> None:
        self._starts = {block: self._along(block) for block in blocks}

    def _along(self, block: int) -> float:
        (x, y, _), (bent_x, bent_y) = self._scene.pose(block)[0], self._bending.at_hand
        return float((x + bent_x) * self._x + (y + bent_y) * self._y)

    def look(self) -> float:
        """The farthest that any of its blocks has been, in millimetres."""
        for block, start in self._starts.items():
            self.farthest_mm = max(self.farthest_mm, (self._along(block) - start) / MM)
        return self.farthest_mm

    def now(self) -> float:
        """How far its blocks are from where they were, on average."""
        starts = self._starts.items()
        return sum(self._along(block) - start for block, start in starts) / max(len(starts), 1)


def reason_for_pull(action: Action, position: Position, feel: Feel, gave_up: bool) -> Reason:
    stack = action.stack
    left = {at.slot for at in stack.block_at if at.layer == position.layer} - {position.slot}
    carries = 1 in left or left == {0, 2} or not stack.blocks_in(position.layer + 1)
    if not gave_up and not carries:
        return "no_support"
    if not gave_up and _margin_before_mm(action) <= 0:
        return "off_balance"
    return "knocked" if action.brushed else reason_by_feel(feel)


def _margin_before_mm(action: Action) -> float:
    """Of the blocks that are now the tower's, as they lay when the move began."""
    now = action.stack.arrangement()
    poses = action.before[[action.stack.block_at[at] for at in now.positions]]
    return margin_mm(replace(now, centres_mm=poses[:, :3] / MM, quaternions=poses[:, 3:]))
