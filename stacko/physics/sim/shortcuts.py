"""Which blocks a move needs integrated, and when the tower may be called settled.

A frozen block cannot move, so each shortcut states why it would not have. The reasons are checked
after every beat of the hand. A beat in which one has failed is made again with more blocks free.
"""

from collections import defaultdict
from collections.abc import Callable
from math import ceil, hypot, sqrt

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.contact_forces import weight_on
from stacko.physics.sim.frozen_tower import Strain, joints_of
from stacko.physics.sim.scene import Moment
from stacko.physics.sim.settling import Calming, Outcome, Stillness, settle, watch_to_the_end
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM, Solver, static_solver
from stacko.physics.sim.world import Vector

PATIENCE_S = 5.0
COARSEST_HZ = 500  # at which a fingertip's springs are stable
_COARSEST_DAMPING = 0.008 * static_solver(2).contact_stiffness  # the most at that rate
_BEDDING = 5  # times the time in which a contact's depth comes to match its load

# So near to its edge, a tower starts to fall too slowly to be seen in a tenth of a second.
_PRECARIOUS_MM = 2.0
_SURELY_AT_REST = Stillness(within_mm=0.02, for_s=0.5)

# No shortcut is taken unless every centre of mass is this far inside its support.
STURDY_MM = 4.0

# A part that rocks on an edge 4 mm from its centre of mass moves farther than this in 50 ms, even
# as it turns back. What is left is elastic sway, with a small share of the energy needed to tip.
NEARLY_AT_REST = Stillness(within_mm=0.15, for_s=0.05)
_PARTIAL_PATIENCE_S = 1.5

# A layer is integrated again once the centre of mass that it carries has shifted this far, so that
# it can lean on to another block as a real one would.
SHIFT_MM = 2.0

_UNLOADED = 0.15 * GRAVITY  # with less on top, a block holds nothing up
_SLIP_SHARE = 0.8  # of the friction under a loaded block, with which a hand may push it
_SLIPPED_MM = 0.1  # on faces that are not quite parallel, a longer slip can shed a block's load
_KEPT_SHARE = 0.5  # of a block's load, by the depth of its contacts
_NUDGE_SHARE = 0.5  # of what would slide a frozen block, or lift its end
_WORK_SHARE = 0.25  # of the energy that would tip any part
_MOST_SHARE = 0.7  # of the blocks: to free more, and not all, would save little
_SHORT_LAYERS = 5  # a chain of so few contacts is resolved at twice the step
_LIGHT_SHARE = 0.25  # of the weight above a layer
_STEP_MM = 0.5  # the farthest that a block goes in one coarse step
_DROP_HEIGHTS = 1 / 3  # a block that sinks by more may meet those that its world has left out
_AT_REST = 1 * MM  # a second: friction stops a lone block within a micrometre


class NoShortcuts:
    """Every block is integrated at every step, and every move ends with the tower at rest."""

    at_rest = Stillness(within_mm=0.1, for_s=0.1)  # a sway of a third of a millimetre

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.settled_loads = stack.carried_centres()  # on each layer, when it was last free

    def begin_afresh(self, settled_loads: Floats) -> None:
        """Forget any move that was under way."""
        self.settled_loads = settled_loads

    def begin(self, block: int, layer: int, speed: float, most_work: float = np.inf) -> None:
        """A hand will move this block no faster than this, and do no more work than this."""
        self.forgo()

    def forgo(self) -> None:
        """Take no shortcut for the rest of this move."""
        self.free_all()

    def free_all(self) -> None:
        stack = self._stack
        stack.scene.free_only([*stack.blocks_in(1), *stack.in_the_fingers()])

    def mark(self) -> Moment | None:
        """Before a beat: the moment to which `widen` may go back, if it ever could."""
        return None

    def widen(self, since: Moment, force: Vector, seconds: float) -> bool:
        """Given the force that a beat passed on to the tower, undo it if more must be free."""
        return False

    def is_still(self) -> bool:
        """Whether, with no hand on the tower, time can pass with nothing integrated."""
        return False

    def settle_new_tower(self) -> Outcome:
        """The tray holds a tower while it beds down, so it starts the game without a sway."""
        scene, solver = self._stack.scene, self._stack.scene.solver
        scene.use(solver.without_sway())
        try:
            outcome = self.settle(scene.run)
        finally:
            scene.use(solver)
        scene.run(scene.steps_in(_BEDDING * solver.contact_damping / solver.contact_stiffness))
        scene.halt()
        return outcome

    def settle(self, run: Callable[[int], None]) -> Outcome:
        self.free_all()
        outcome = settle(self._stack, self.at_rest, PATIENCE_S, run)
        if outcome == "rest" and self._stack.margin_mm() < _PRECARIOUS_MM:
            outcome = settle(self._stack, _SURELY_AT_REST, PATIENCE_S, run)
        if outcome == "restless":
            return watch_to_the_end(self._stack, self.at_rest, PATIENCE_S, run)
        return outcome


class Shortcuts(NoShortcuts):
    """A move frees its block, then loose ones that it meets, then whole layers from the top."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self.begin_afresh(self.settled_loads)

    def begin_afresh(self, settled_loads: Floats) -> None:
        super().begin_afresh(settled_loads)
        self._block, self._layer, self._coarse_hz = 0, 1, COARSEST_HZ
        self._loose: dict[int, float] = {}  # each that is free, and the height at which it was
        self._lowest: int | None = None  # every layer from this one up is free
        self._forgone = self._clamped = False
        self._first_load, self._slip_force = 0.0, np.inf
        self._strain: Strain | None = None
        self._loads: dict[int, float] = {}
        self._start = np.empty((0, 3))

    def begin(self, block: int, layer: int, speed: float, most_work: float = np.inf) -> None:
        stack, scene = self._stack, self._stack.scene
        joints = None if self._lowest or not self._was_sturdy() else joints_of(stack)
        if joints is None:
            self._free_from(1)
            return
        self._block, self._layer, self._start = block, layer, stack.centres()
        centre, floor = scene.pose(block)[0], stack.settings.height_mm * MM * (layer - 0.5)
        self._loose = {block: min(centre[2], floor)}
        # The fine step is for the long chain of contacts in a tower, which these do not have.
        self._coarse_hz = _coarse_rate_hz(scene.solver, speed)
        scene.free_only([block], self._coarse_hz)
        placing = block == stack.in_hand and layer >= stack.height
        if placing:
            self.settled_loads = self.settled_loads[: layer - 1]  # a new load is a shift
        # A finger that does too little work to tip the tower can only lean it, and let it back.
        gentle = most_work < _WORK_SHARE * joints.tipping_energy()
        pressed = max(layer - placing, 1)  # a placing does not press on the blocks beside it
        frictions = scene.table_friction, scene.friction
        self._strain = None if gentle else Strain(joints, pressed, centre, frictions)
        above = GRAVITY * float(joints.masses[layer : layer + 1].sum())
        self._allow_for_load(weight_on(stack, block, layer), above, nudging=most_work < np.inf)

    def _allow_for_load(self, load: float, above: float, *, nudging: bool) -> None:
        """Decide when what rests on the block must be free."""
        stack, scene = self._stack, self._stack.scene
        self._first_load, self._clamped = load, load > _UNLOADED
        # What is above stays put if most of it rests on other blocks, and this one is only nudged.
        if not self._clamped or (nudging and load < _LIGHT_SHARE * above):
            return
        under = scene.friction if self._layer > 1 else scene.table_friction
        weight = load + GRAVITY * scene.masses[self._block]
        sliding = under * weight + scene.friction * load
        if not nudging and self._strain and sliding > self._strain.harmless:
            self._free_from(1)  # any later, it would miss the first of the pull and sway too little
        else:  # nothing slips until the friction under it is overcome
            self._slip_force = _SLIP_SHARE * max(under - abs(stack.slope), 0.0) * weight

    def _was_sturdy(self) -> bool:
        return self._stack.resting_margin_mm >= STURDY_MM

    def _is_sturdy(self) -> bool:
        return self._stack.margin_mm() >= STURDY_MM

    def forgo(self) -> None:
        self._forgone = True
        self._free_from(1)

    def _free_from(self, layer: int) -> None:
        stack = self._stack
        if len(stack.blocks_in(layer)) > _MOST_SHARE * len(stack.layers):
            layer = 1
        self._lowest = min(layer, self._lowest or layer)
        blocks = [*stack.blocks_in(self._lowest), *self._loose, *stack.in_the_fingers()]
        short = stack.height - self._lowest < _SHORT_LAYERS and self._lowest > 1
        rate_hz = max(stack.scene.solver.rate_hz // (2 if short else 1), self._coarse_hz)
        stack.scene.free_only(blocks, rate_hz)

    def mark(self) -> Moment | None:
        return None if self._lowest == 1 else self._stack.scene.moment()

    def widen(self, since: Moment, force: Vector, seconds: float) -> bool:
        stack, scene = self._stack, self._stack.scene
        nudged = self._nudged()
        needs = [self._strain.lowest_giving(force, seconds) if self._strain else None]
        needs += [int(stack.layers[block]) for block in nudged if self._load(block) > _UNLOADED]
        if self._lowest is None and self._slipping(force):
            needs.append(self._layer)
        if self._far_gone():
            needs.append(1)
        lowest = min(filter(None, needs), default=None)
        if lowest is not None and self._lowest is not None and lowest >= self._lowest:
            lowest = None
        if lowest is None and not nudged:
            return False
        scene.close(since)
        self._loose |= {block: scene.pose(block)[0][2] for block in nudged}
        if lowest := lowest or self._lowest:
            self._free_from(lowest)
        else:
            scene.free_only([*stack.free_blocks(), *nudged], self._coarse_hz)
        return True

    def _slipping(self, force: Vector) -> bool:
        """Whether a block that should stay put under its load may move, or has."""
        if self._slip_force == np.inf:
            return False
        (x, y, _), start = self._stack.scene.pose(self._block)[0], self._start[self._block]
        slipped = hypot(x - start[0], y - start[1]) > _SLIPPED_MM * MM
        return slipped or hypot(force[0], force[1]) > self._slip_force

    def _load_changed(self) -> bool:
        """Frozen layers cannot follow a block down, so the next move would take it for loose."""
        if not (self._clamped and self._stack.layers[self._block]):
            return False
        loads = self._first_load, weight_on(self._stack, self._block, self._layer)
        return min(loads) < _KEPT_SHARE * max(loads)

    def _nudged(self) -> list[int]:
        """The frozen blocks that a fingertip or a free block has pressed hard enough to move.

        A block drags those under it with less friction than holds them, since they bear its weight
        and their own. `Strain` allows for what it presses them down with.
        """
        scene = self._stack.scene
        frozen, level, lift = (
            scene.frozen,
            defaultdict[int, float](float),
            defaultdict[int, float](float),
        )
        for tip in scene.tips:
            for other, upward, force, _ in scene.tip_contacts(tip):
                if other in frozen:
                    level[other] += force * hypot(1, tip.body.friction or 0)
                    lift[other] += force * abs(upward)
        for block in self._loose.keys() - frozen:
            clamped = block == self._block and self._clamped
            for other, upward, force, _ in scene.contacts(block):
                if other in frozen and upward < 0.5 and not (clamped and upward < -0.5):
                    level[other] += force * (scene.friction if upward < -0.5 else 1.0)
                    lift[other] += force * (upward < -0.5)
        return [block for block in level if self._would_move(block, level[block], lift[block])]

    def _would_move(self, block: int, level: float, lift: float) -> bool:
        # Lifting one end takes half of what holds the block down.
        needed = max(level / self._stack.spare_friction, 2 * lift) / _NUDGE_SHARE
        weight = GRAVITY * self._stack.scene.masses[block]
        return bool(needed > weight and needed > weight + self._load(block))

    def _load(self, block: int) -> float:
        if block not in self._loads:
            self._loads[block] = weight_on(self._stack, block, int(self._stack.layers[block]))
        return self._loads[block]

    def _far_gone(self) -> bool:
        """Whether a loose block is dropping, or freed layers are moving on the frozen ones."""
        stack, scene = self._stack, self._stack.scene
        drop = _DROP_HEIGHTS * stack.settings.height_mm * MM
        if any(scene.pose(block)[0][2] < height - drop for block, height in self._loose.items()):
            return True
        if self._lowest is None:
            return False
        moved = np.abs(stack.centres() - self._start).max(axis=1)
        moved[list(self._loose)] = 0
        return bool(moved.max() > SHIFT_MM * MM)

    def is_still(self) -> bool:
        scene = self._stack.scene
        if self._lowest:
            return False
        scene.close()
        speeds = np.abs(scene.velocities[self._stack.free_blocks()])
        return bool((speeds * (1, 1, 1, *[scene.sizes.max()] * 3)).max(initial=0) < _AT_REST)

    def settle(self, run: Callable[[int], None]) -> Outcome:
        outcome = "restless" if self._forgone else self._settle_what_moved(run)
        if outcome == "restless" or (outcome == "rest" and not self._is_sturdy()):
            outcome = super().settle(run)
            self.settled_loads = self._stack.carried_centres()
        self.begin_afresh(self.settled_loads)
        return outcome

    def _settle_what_moved(self, run: Callable[[int], None]) -> Outcome:
        stack, scene = self._stack, self._stack.scene
        if not self._is_sturdy():
            return "restless"
        scene.free_only(stack.free_blocks(), round(1 / scene.dt))
        if self._lowest is None and not self.is_still():
            self._lowest = max(min(stack.layers[stack.free_blocks()].tolist()) - 1, 1)
        if self._lowest is None and self._load_changed():
            self._lowest = self._layer
        shifted = lowest_shifted(stack.carried_centres(), self.settled_loads)
        lowest = min(filter(None, (self._lowest, shifted)), default=None)
        if lowest is None:
            scene.halt()
            return "rest"
        self._loose = {block: 0.0 for block in self._loose if stack.layers[block]}
        self._free_from(lowest)
        before = stack.centres()
        calm = Calming(stack, run, self._tipping_energy)
        patience_s = PATIENCE_S if lowest == 1 else _PARTIAL_PATIENCE_S
        outcome = settle(stack, NEARLY_AT_REST, patience_s, calm)
        if outcome == "rest" and calm.swinging:  # it may only be turning back
            outcome = settle(stack, NEARLY_AT_REST, patience_s, calm)
        if outcome != "rest":
            return outcome
        if lowest > 1 and np.abs(stack.centres() - before).max() > SHIFT_MM * MM:
            return "restless"
        scene.halt()
        known = self.settled_loads[: lowest - 1]
        self.settled_loads = np.vstack([known, stack.carried_centres()[len(known) :]])
        return outcome

    def _tipping_energy(self) -> float:
        joints = joints_of(self._stack)
        sturdy = joints and joints.margins.min() >= STURDY_MM * MM
        return joints.tipping_energy() if joints and sturdy else 0.0


def _coarse_rate_hz(solver: Solver, speed: float) -> int:
    """For a few blocks, of which one moves at this speed.

    A clamped block's load lags its motion, by a time that goes as the contacts' damping times the
    square of the step. With a longer lag than the default blocks have, it would feel loose.
    """
    for_travel = speed / (_STEP_MM * MM) / COARSEST_HZ
    for_damping = sqrt(solver.contact_damping / _COARSEST_DAMPING)
    strides = max(ceil(max(for_travel, for_damping) - 1e-9), solver.refinement // 2)
    return min(strides * solver.fineness * COARSEST_HZ, solver.rate_hz)


def lowest_shifted(now: Floats, before: Floats) -> int | None:
    """The lowest layer whose load has moved, given the centres that each layer carries."""
    shared = min(len(now), len(before))
    shifts = np.hypot(*(now[:shared] - before[:shared]).T)
    shifted = np.flatnonzero(shifts > SHIFT_MM * MM)
    if len(shifted):
        return int(shifted[0]) + 1
    return max(shared, 1) if len(now) > shared else None
