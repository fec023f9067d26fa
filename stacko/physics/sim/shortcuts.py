"""Which blocks a move needs integrated, and when the tower may be called settled.

A frozen block cannot fall, so each freeze states why that block would not have moved, and ends
when the reason does. Freezing takes energy out and never puts any in, and the contact springs keep
their forces through it, so it cannot cause a collapse either.
"""

from collections.abc import Callable
from math import sqrt

import numpy as np

from stacko.physics.hand.grip import Grip
from stacko.physics.sim.settling import Outcome, Stillness, settle
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.stability.arrangement import Floats

AT_REST = Stillness(within_mm=0.05, for_s=0.05)
_PATIENCE_S = 5.0

# So near to its edge, a tower starts to fall too slowly to be seen in 50 ms.
_PRECARIOUS_MM = 2.0
_SURELY_AT_REST = Stillness(within_mm=0.02, for_s=0.5)

# No shortcut is taken unless every centre of mass is this far inside its support.
_STURDY_MM = 4.0

# A part that rocks on an edge 4 mm from its centre of mass moves farther than this in 50 ms, even
# as it turns back. What is left is elastic sway, with a small share of the energy needed to tip.
_NEARLY_AT_REST = Stillness(within_mm=0.15, for_s=0.05)
_PARTIAL_PATIENCE_S = 0.25

# A layer is integrated again once the centre of mass that it carries has shifted this far, so that
# it can lean on to another block as a real one would.
_SHIFT_MM = 2.0

# Frozen layers wake at this share of the impulse that would tip them: 6% of the energy.
_IMPULSE_SHARE = 0.25
_CLAMPED = 1.25

# A sway is stopped once it has less than this share of the energy that would tip any part.
_ENERGY_SHARE = 0.2
_GLANCES_PER_LOOK = 3
_FAINT_ENERGY = 0.1  # of a few blocks at 2 mm/s: not worth weighing


class NoShortcuts:
    """Every block is integrated at every step, and every move ends with the tower at rest."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack

    def before_probe(self, block: int, layer: int, force: float) -> None:
        self.free_all(block)

    def before_pull(self, block: int, layer: int) -> None:
        self.free_all(block)

    def before_place(self, block: int, layer: int) -> None:
        self.free_all(block)

    def watch(self, grip: Grip) -> None:
        """Called every few milliseconds while a hand is on a block."""

    def free_all(self, *held: int) -> None:
        self._stack.world.free_only([*self._stack.blocks_in(1), *held])

    def settle(self, run: Callable[[int], None]) -> Outcome:
        self.free_all()
        outcome = settle(self._stack, AT_REST, _PATIENCE_S, run)
        if outcome == "rest" and self._stack.margin_mm() < _PRECARIOUS_MM:
            return settle(self._stack, _SURELY_AT_REST, _PATIENCE_S, run)
        return outcome


class Shortcuts(NoShortcuts):
    """A move frees one block, or the layers from just under it upwards, or everything."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._lowest_free: int | None = 1  # None: only the block in hand
        self._layer = 1
        self._lightest_touch: float | None = None
        self._impulse_allowed = 0.0
        self._centres_when_free = self._carried_centres()

    def before_probe(self, block: int, layer: int, force: float) -> None:
        # A block clamped with more friction than the probe has force does not slip between its
        # neighbours, so the tower takes only the probe's small impulse, which `watch` bounds. At
        # most, a sole support under a light load would have crept along with it, and come back.
        friction = self._stack.world.friction * (2 * self._load_on(block) + GRAVITY)
        self._begin(block, layer, clamped=friction > _CLAMPED * force)

    def before_pull(self, block: int, layer: int) -> None:
        self._begin(block, layer)

    def before_place(self, block: int, layer: int) -> None:
        self._begin(block, layer)
        self._centres_when_free = self._centres_when_free[: layer - 1]  # a new load is a shift

    def _begin(self, block: int, layer: int, clamped: bool = False) -> None:
        stack = self._stack
        self._layer, self._lightest_touch = layer, None
        if stack.margin_mm() < _STURDY_MM:
            self.free_all(block)
            return
        self._impulse_allowed = _IMPULSE_SHARE * self._tipping_impulse(layer)
        # A block that carries nothing holds nothing up. It drags the blocks under it with less
        # friction than holds them, since they bear its weight and their own. A touch of half the
        # friction under a lone block cannot move any other.
        touch = stack.world.friction * GRAVITY / 2
        if clamped or self._load_on(block) < touch:
            self._lowest_free, self._lightest_touch = None, None if clamped else touch
            stack.world.free_only([block])
        else:
            self._free_from(layer - 1, block)

    def watch(self, grip: Grip) -> None:
        if self._lowest_free == 1:
            return
        if grip.axis != 2 and abs(grip.impulse) > self._impulse_allowed:
            self.free_all(grip.block)
        elif self._lowest_free is None and self._lightest_touch is not None:
            contacts = self._stack.world.contacts(grip.block)
            floor = sum(contact.force for contact in contacts if contact.upward > 0.5)
            others = sum(contact.force for contact in contacts) - floor
            if others > self._lightest_touch or floor > 3 * GRAVITY:
                self._free_from(self._layer - 1, grip.block)

    def free_all(self, *held: int) -> None:
        self._free_from(1, *held)

    def _free_from(self, layer: int, *held: int) -> None:
        """Lower layers bear the same weight as before, and cannot slide if those above do not."""
        self._lowest_free = max(layer, 1)
        self._stack.world.free_only([*self._stack.blocks_in(self._lowest_free), *held])

    def settle(self, run: Callable[[int], None]) -> Outcome:
        stack = self._stack
        layers = (self._lowest_free, self._lowest_shifted())
        lowest = min((layer for layer in layers if layer is not None), default=None)
        outcome: Outcome = "rest"
        if lowest is not None:
            self._free_from(lowest)
            patience_s = _PATIENCE_S if lowest == 1 else _PARTIAL_PATIENCE_S
            outcome = settle(stack, _NEARLY_AT_REST, patience_s, self._calming(run))
        if outcome == "restless" or (outcome == "rest" and stack.margin_mm() < _STURDY_MM):
            outcome, lowest = super().settle(run), 1
        if lowest is not None:
            known = self._centres_when_free[: lowest - 1]
            self._centres_when_free = np.vstack([known, self._carried_centres()[len(known) :]])
        return outcome

    def _calming(self, run: Callable[[int], None]) -> Callable[[int], None]:
        """Wrap `run` so that it stops a harmless sway as it passes through its middle.

        There the sway's energy is all in motion, so it can be weighed against what a fall needs.
        An untouched tower gains none, so one that is far short of it would only have rung down.
        """
        world, last_energy = self._stack.world, 0.0

        def run_and_calm(steps: int) -> None:
            nonlocal last_energy
            for glance in range(_GLANCES_PER_LOOK):
                before, count = self._stack.centres(), (steps + glance) // _GLANCES_PER_LOOK
                run(count)
                energy = ((self._stack.centres() - before) ** 2).sum() / (count * world.dt) ** 2 / 2
                if _FAINT_ENERGY < energy < last_energy < _ENERGY_SHARE * self._tipping_energy():
                    world.halt()
                    energy = 0.0
                last_energy = energy

        return run_and_calm

    def _tipping_energy(self) -> float:
        """The least work that lifts any part over its edge: M g (sqrt(h^2 + m^2) - h)."""
        margin = self._stack.margin_mm()
        if margin < _STURDY_MM:
            return 0.0
        masses, rises = self._masses_and_rises()
        return GRAVITY * float((masses * (np.hypot(rises, margin * MM) - rises)).min())

    def _masses_and_rises(self) -> tuple[Floats, Floats]:
        """For the part from each layer up: its mass, and the height of its centre over its foot."""
        height = self._stack.settings.height_mm * MM
        masses, centres = self._from_each_layer_up()
        return masses, np.maximum(centres[:, 2] - np.arange(len(masses)) * height, height / 2)

    def _load_on(self, block: int) -> float:
        contacts = self._stack.world.contacts(block)
        return sum(contact.force for contact in contacts if contact.upward < -0.5)

    def _from_each_layer_up(self) -> tuple[Floats, Floats]:
        """For each layer, the mass and the centre of mass of that layer and all above it."""
        stack = self._stack
        included = stack.layers >= np.arange(1, stack.height + 1)[:, None]
        masses = included.sum(axis=1)
        return masses, included @ stack.centres() / masses[:, None]

    def _carried_centres(self) -> Floats:
        return self._from_each_layer_up()[1][:, :2]

    def _lowest_shifted(self) -> int | None:
        now, before = self._carried_centres(), self._centres_when_free
        shared = min(len(now), len(before))
        shifts = np.hypot(*(now[:shared] - before[:shared]).T)
        shifted = np.flatnonzero(shifts > _SHIFT_MM * MM)
        if len(shifted):
            return int(shifted[0]) + 1
        return max(shared, 1) if len(now) > shared else None

    def _tipping_impulse(self, layer: int) -> float:
        """The least sideways impulse at this layer that could tip it, or any part that it is in.

        A part of mass M, with its centre h above an edge and m inside it, tips with an angular
        impulse of no less than M m sqrt(g h).
        """
        stack = self._stack
        masses, rises = (values[:layer] for values in self._masses_and_rises())
        levers = (layer - 0.5 - np.arange(len(masses))) * stack.settings.height_mm * MM
        least = float((masses * np.sqrt(rises) / levers).min())
        return least * stack.margin_mm() * MM * sqrt(GRAVITY)
