"""Which blocks a move needs integrated, and when the tower may be called settled.

A frozen block cannot fall and a merged joint cannot open, so each shortcut states why that would
not have happened, and ends when the reason does. Neither puts energy in, and the contact springs
keep their depths through both, so a shortcut cannot cause a collapse either.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np

from stacko.array_types import Floats
from stacko.physics.abilities import ENGINES
from stacko.physics.sim.joints import Joints, joints_of
from stacko.physics.sim.merging import MOST_MERGED
from stacko.physics.sim.settling import Outcome, Stillness, calming, settle, watch_to_the_end
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM

PATIENCE_S = 5.0
_BEDDING = 5  # times the time in which a contact's depth comes to match its load

# So near to its edge, a tower starts to fall too slowly to be seen in a tenth of a second.
_PRECARIOUS_MM = 2.0
_SURELY_AT_REST = Stillness(within_mm=0.02, for_s=0.5)

# No shortcut is taken unless every centre of mass is this far inside its support.
STURDY_MM = 4.0

# A part that rocks on an edge 4 mm from its centre of mass moves farther than this in 50 ms, even
# as it turns back. What is left is elastic sway, with a small share of the energy needed to tip.
NEARLY_AT_REST = Stillness(within_mm=0.15, for_s=0.05)
_MERGED_PATIENCE_S = 1.5

# A layer is integrated again once the centre of mass that it carries has shifted this far, so that
# it can lean on to another block as a real one would.
SHIFT_MM = 2.0

# A frozen tower wakes at this share of the impulse that would tip it: 6% of the energy. A force
# under half of what opens a joint does not count, since even a sudden one at most doubles.
IMPULSE_SHARE = 0.25
_STEADY_SHARE = 0.5
_WORK_SHARE = 0.25
CLAMPED = 1.25
_MOST_SHARE = 0.75  # of the weight above: with more, a block is as good as its only support
_LIFT_SHARE = 0.5  # of the upward force that would lift an edge of the part above

_Moving = Literal["block", "neighbours", "tower"]


class Hold(Protocol):
    """A hand on one block."""

    block: int
    axis: int  # 2 while it is being lowered
    impulse: float  # passed on to the tower so far, along that axis
    travel: float
    resistance: float  # the force along that axis, less what accelerates the block

    @property
    def level_force(self) -> float:
        """The size of the horizontal force that it is passing on."""

    @property
    def stroke_force(self) -> tuple[float, float]:
        """The x and y of that force's part along the stroke."""


class NoShortcuts:
    """Every block is integrated at every step, and every move ends with the tower at rest."""

    at_rest = Stillness(within_mm=0.1, for_s=0.1)  # a sway of a third of a millimetre

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.settled_loads = stack.carried_centres()  # on each layer, when it was last free

    def begin_afresh(self, settled_loads: Floats) -> None:
        """Forget any move that was under way."""
        self.settled_loads = settled_loads

    def before_probe(self, block: int, layer: int, force: float, travel: float) -> None:
        """The probe will use at most this force, over at most this travel."""
        self.free_all(block)

    def before_pull(self, block: int, layer: int) -> None:
        self._stack.scene.sliding = True
        self.free_all(block)

    def before_place(self, block: int, layer: int) -> None:
        self.free_all(block)

    def watch(self, hold: Hold, seconds: float) -> None:
        """Called every few milliseconds while a hand is on a block."""

    def forgo(self, *held: int) -> None:
        """Take no shortcut for the rest of this move."""
        self.free_all(*held)

    def free_all(self, *held: int) -> None:
        self._stack.scene.free_only([*self._stack.blocks_in(1), *held])

    def settle_new_tower(self) -> Outcome:
        """The tray holds a tower while it beds down, so it starts the game without a sway."""
        scene, solver = self._stack.scene, self._stack.scene.solver
        self.free_all()
        scene.use(solver.without_sway())
        outcome = self.settle(scene.run)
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
    """A move integrates its block, then its neighbours, then the tower as a few bodies."""

    def __init__(self, stack: Stack, coarsest_hz: int) -> None:
        super().__init__(stack)
        solver = stack.scene.solver
        self._merges = ENGINES[solver.engine].merges
        # The fine step is for the long chain of contacts in a tower, which these do not have.
        self._alone_hz = max(coarsest_hz, solver.rate_hz // 4)
        self._merged_hz = max(coarsest_hz, solver.rate_hz // 2)
        self._moving: _Moving = "block"
        self._forgone = self._unloaded = False
        self._layer, self._block = 1, 0
        self._touch_allowed = self._lift_allowed = self._force_allowed = 0.0
        self._impulse_allowed = self._impulse = 0.0
        self._clamped = self._bears_alone = False

    def begin_afresh(self, settled_loads: Floats) -> None:
        super().begin_afresh(settled_loads)
        self._moving, self._forgone, self._unloaded = "block", False, False

    def before_probe(self, block: int, layer: int, force: float, travel: float) -> None:
        joints = self._begin(block, layer)
        if not (joints and self._is_loaded(block)):
            return
        # A block clamped with more friction than the probe has force does not slip between its
        # neighbours. The tower could only lean with the finger, which does too little work to
        # tip it, and come back.
        friction = self._stack.spare_friction * (2 * self._stack.scene.load_on(block) + GRAVITY)
        work = force * travel / 2
        if friction > CLAMPED * force and work < _WORK_SHARE * joints.tipping_energy():
            self._clamped = True
        else:
            self._open_joints()

    def before_pull(self, block: int, layer: int) -> None:
        self._stack.scene.sliding = True
        joints = self._begin(block, layer)
        if joints and self._is_loaded(block):
            above = GRAVITY * joints.masses[layer : layer + 1].sum()
            self._unloaded, self._bears_alone = (
                True,
                self._stack.scene.load_on(block) > _MOST_SHARE * above,
            )
            self._open_joints()

    def before_place(self, block: int, layer: int) -> None:
        self._begin(block, layer)
        self.settled_loads = self.settled_loads[: layer - 1]  # a new load is a shift

    def _begin(self, block: int, layer: int) -> Joints | None:
        """Start with the block alone, unless the tower is too near its edge for any shortcut.

        A block that carries nothing holds nothing up. It drags the blocks under it with less
        friction than holds them, since they bear its weight and their own.
        """
        stack = self._stack
        self._layer, self._block, self._impulse = layer, block, 0.0
        self._clamped = self._bears_alone = False
        joints = None if self._forgone or not self._is_sturdy() else joints_of(stack)
        if joints is None:
            self.forgo(block)
            return None
        stack.scene.free_only([block], self._alone_hz)
        # A touch of half the friction under a lone block cannot move any other.
        self._touch_allowed = stack.spare_friction * GRAVITY / 2
        height = stack.scene.pose(block)[0][2]
        self._force_allowed = _STEADY_SHARE * float(joints.tipping_forces(layer, height).min())
        self._impulse_allowed = IMPULSE_SHARE * joints.tipping_impulse(layer, height)
        self._lift_allowed = _LIFT_SHARE * joints.lifting_force(
            layer, stack.settings.length_mm * MM
        )
        return joints

    def _is_sturdy(self) -> bool:
        return self._stack.margin_mm() >= STURDY_MM

    def _is_loaded(self, block: int) -> bool:
        return self._stack.scene.load_on(block) >= self._touch_allowed

    def watch(self, hold: Hold, seconds: float) -> None:
        if self._moving == "tower" or self._clamped:
            return
        scene = self._stack.scene
        excess = (hold.level_force - self._force_allowed) * seconds
        self._impulse = max(self._impulse + excess, 0.0)
        floor = ceiling = sides = 0.0
        for _, upward, force, _ in scene.contacts(hold.block):
            floor += force * (upward > 0.5)
            ceiling += force * (upward < -0.5)
            sides += force * (abs(upward) <= 0.5)
        pressed = floor > 3 * GRAVITY * scene.masses[hold.block]
        if self._impulse > self._impulse_allowed or ceiling > self._lift_allowed or pressed:
            self._open_joints()
        elif self._moving == "block" and sides + scene.friction * ceiling > self._touch_allowed:
            self._moving = "neighbours"
            scene.free_only(self._with_neighbours(), self._alone_hz)

    def _open_joints(self) -> None:
        """Integrate the joints beside the block and the weakest others, and merge the rest.

        A joint that opens limits the force that reaches the stronger ones, so they stay shut.
        """
        stack, layer, block = self._stack, self._layer, self._block
        joints = joints_of(stack)
        self._moving = "tower"
        if joints is None or not self._merges:
            self.free_all(block)
            return
        height = stack.scene.pose(block)[0][2]
        pushed = joints.tipping_forces(layer, height).argmin(axis=0)
        # What is above the block is tipped by its own inertia, as its support moves under it.
        jolted = (joints.margins / joints.rises[:, None])[layer:]
        rows = [*pushed, *(jolted.argmin(axis=0) + layer if len(jolted) else ())]
        feet = sorted({layer, layer + 1, stack.height + 2, *(int(row) + 1 for row in rows)})
        single = self._with_neighbours()
        if self._bears_alone:  # each block on it is dragged from below harder than it is held
            single = sorted({*single, *stack.blocks_in(layer + 1, layer + 1)})
        parts = (
            [other for other in stack.blocks_in(foot, head - 1) if other not in single]
            for foot, head in pairwise(feet)
        )
        groups = [
            *([other] for other in single),
            *(piece for part in parts for piece in self._pieces(part)),
        ]
        stack.scene.integrate(groups, self._merged_hz)

    def _pieces(self, part: list[int]) -> list[list[int]]:
        """A part as bodies of whole layers, each small enough for every block to have its shape."""
        layers, pieces = self._stack.layers, list[list[int]]()
        for layer in sorted(set(layers[part].tolist())):
            blocks = [block for block in part if layers[block] == layer]
            if pieces and len(pieces[-1]) + len(blocks) <= MOST_MERGED:
                pieces[-1] += blocks
            else:
                pieces.append(blocks)
        return pieces

    def _with_neighbours(self) -> list[int]:
        """The block, and those that it can drag by themselves: beside it, or loose above it."""
        beside = self._stack.blocks_in(self._layer, self._layer)
        return sorted({self._block, *beside, *self._lying_loose(self._layer + 1)})

    def _lying_loose(self, layer: int) -> list[int]:
        """The blocks of a layer that the layer above it does not press on."""
        stack = self._stack
        blocks, above = stack.blocks_in(layer, layer), stack.blocks_in(layer + 1, layer + 1)
        if len(blocks) < 2:
            return [] if above else blocks
        return [block for block in blocks if stack.scene.distance(block, above, MM) > 0]

    def forgo(self, *held: int) -> None:
        self._moving, self._forgone = "tower", True
        self.free_all(*held)

    def settle(self, run: Callable[[int], None]) -> Outcome:
        outcome = "restless" if self._forgone else self._settle_what_moved(run)
        if outcome == "restless" or (outcome == "rest" and not self._is_sturdy()):
            outcome = super().settle(run)
            self.settled_loads = self._stack.carried_centres()
        self.begin_afresh(self.settled_loads)
        return outcome

    def _settle_what_moved(self, run: Callable[[int], None]) -> Outcome:
        stack, scene = self._stack, self._stack.scene
        if self._moving != "block":
            if not self._is_sturdy():
                return "restless"
            scene.resume(stack.blocks_in(1))
            outcome = self._calm(run, _MERGED_PATIENCE_S)
            if outcome != "rest":
                return outcome
            if not scene.merged and len(scene.frozen) <= 1:
                self.settled_loads = self._stack.carried_centres()
                return outcome
        # What a pulled block was carrying has a new seat, which merged blocks cannot find.
        reseated = max(self._layer - 1, 1) if self._unloaded else None
        lowest = min(filter(None, (reseated, self._lowest_shifted())), default=None)
        if lowest is None:
            return "rest"
        scene.free_only(stack.blocks_in(lowest))
        outcome = self._calm(run, PATIENCE_S if lowest == 1 else _MERGED_PATIENCE_S)
        known = self.settled_loads[: lowest - 1]
        self.settled_loads = np.vstack([known, self._stack.carried_centres()[len(known) :]])
        return outcome

    def _calm(self, run: Callable[[int], None], patience_s: float) -> Outcome:
        calm = calming(self._stack, run, self._tipping_energy)
        outcome = settle(self._stack, NEARLY_AT_REST, patience_s, calm)
        if outcome == "rest":
            self._stack.scene.halt()
        return outcome

    def _tipping_energy(self) -> float:
        joints = joints_of(self._stack)
        sturdy = joints and joints.margins.min() >= STURDY_MM * MM
        return joints.tipping_energy() if joints and sturdy else 0.0

    def _lowest_shifted(self) -> int | None:
        return lowest_shifted(self._stack.carried_centres(), self.settled_loads)


def lowest_shifted(now: Floats, before: Floats) -> int | None:
    """The lowest layer whose load has moved, given the centres that each layer carries."""
    shared = min(len(now), len(before))
    shifts = np.hypot(*(now[:shared] - before[:shared]).T)
    shifted = np.flatnonzero(shifts > SHIFT_MM * MM)
    if len(shifted):
        return int(shifted[0]) + 1
    return max(shared, 1) if len(now) > shared else None
