"""The scene and the shortcuts of version 1 scenarios, whose records must replay bit for bit.

Leave the arithmetic here as it is. One PyBullet world lasts the whole game, with blocks frozen and
thawed in place, and a sway may be stopped at the end of any move.
"""

from collections.abc import Callable, Iterable, Sequence
from math import sqrt

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.settling import Outcome, Stillness, calming, settle
from stacko.physics.sim.shortcuts import (
    CLAMPED,
    IMPULSE_SHARE,
    NEARLY_AT_REST,
    PATIENCE_S,
    STURDY_MM,
    Hold,
    NoShortcuts,
    lowest_shifted,
)
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.physics.sim.world import Contact, Quaternion, Vector

_PARTIAL_PATIENCE_S = 0.25


class LastingScene(Scene):
    def free_only(self, blocks: Iterable[int], rate_hz: int | None = None) -> None:
        if not self._world:
            super().free_only(blocks)
            return
        self.poses()
        frozen = set(range(len(self.sizes))).difference(blocks)
        for block in sorted(frozen - self.frozen):
            self._world.freeze(block)
        for block in sorted(self.frozen - frozen):
            self._world.thaw(block, float(self.masses[block]))
        self.frozen = frozen
        self._bodies = {block: block for block in range(len(self.sizes)) if block not in frozen}

    def pause(self) -> None:
        """The world's contacts are part of the state, so it stays open."""

    def pose(self, block: int) -> tuple[Vector, Quaternion]:
        return self._world.pose(block)  # type: ignore[no-any-return]

    def contacts(self, block: int) -> list[Contact]:
        return self._world.contacts(block)  # type: ignore[no-any-return]

    def distance(self, block: int, others: Iterable[int], most: float) -> float:
        return float(self._world.distance(block, others, most))

    def carry(self, block: int, centre: Sequence[float], quaternion: Sequence[float]) -> None:
        self._poses = self.poses().copy()
        self._poses[block] = (*centre, *quaternion)
        self._world.carry(block, centre, quaternion)


class Unfrozen(NoShortcuts):
    at_rest = Stillness(within_mm=0.05, for_s=0.05)

    def settle_new_tower(self) -> Outcome:
        return self.settle(self._stack.scene.run)


class Freezing(Unfrozen):
    """A move frees one block, or the layers from just under it upwards, or everything."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self._lowest_free: int | None = 1  # None: only the block in hand
        self._layer = 1
        self._lightest_touch: float | None = None
        self._impulse_allowed = 0.0
        self._centres_when_free = self._stack.carried_centres()

    def before_probe(self, block: int, layer: int, force: float, travel: float) -> None:
        # A block clamped with more friction than the probe has force does not slip between its
        # neighbours, so the tower takes only the probe's small impulse, which `watch` bounds. At
        # most, a sole support under a light load would have crept along with it, and come back.
        friction = self._stack.spare_friction * (2 * self._stack.scene.load_on(block) + GRAVITY)
        self._begin(block, layer, clamped=friction > CLAMPED * force)

    def before_pull(self, block: int, layer: int) -> None:
        self._begin(block, layer)

    def before_place(self, block: int, layer: int) -> None:
        self._begin(block, layer)
        self._centres_when_free = self._centres_when_free[: layer - 1]  # a new load is a shift

    def _begin(self, block: int, layer: int, clamped: bool = False) -> None:
        stack = self._stack
        self._layer, self._lightest_touch = layer, None
        if stack.margin_mm() < STURDY_MM:
            self.free_all(block)
            return
        self._impulse_allowed = IMPULSE_SHARE * self._tipping_impulse(layer)
        # A block that carries nothing holds nothing up. It drags the blocks under it with less
        # friction than holds them, since they bear its weight and their own. A touch of half the
        # friction under a lone block cannot move any other.
        touch = stack.spare_friction * GRAVITY / 2
        if clamped or self._stack.scene.load_on(block) < touch:
            self._lowest_free, self._lightest_touch = None, None if clamped else touch
            stack.scene.free_only([block])
        else:
            self._free_from(layer - 1, block)

    def watch(self, hold: Hold, seconds: float) -> None:
        if self._lowest_free == 1:
            return
        if hold.axis != 2 and abs(hold.impulse) > self._impulse_allowed:
            self.free_all(hold.block)
        elif self._lowest_free is None and self._lightest_touch is not None:
            contacts = self._stack.scene.contacts(hold.block)
            floor = sum(contact.force for contact in contacts if contact.upward > 0.5)
            others = sum(contact.force for contact in contacts) - floor
            if others > self._lightest_touch or floor > 3 * GRAVITY:
                self._free_from(self._layer - 1, hold.block)

    def free_all(self, *held: int) -> None:
        self._free_from(1, *held)

    def _free_from(self, layer: int, *held: int) -> None:
        """Lower layers bear the same weight as before, and cannot slide if those above do not."""
        self._lowest_free = max(layer, 1)
        self._stack.scene.free_only([*self._stack.blocks_in(self._lowest_free), *held])

    def settle(self, run: Callable[[int], None]) -> Outcome:
        stack = self._stack
        layers = (
            self._lowest_free,
            lowest_shifted(self._stack.carried_centres(), self._centres_when_free),
        )
        lowest = min((layer for layer in layers if layer is not None), default=None)
        outcome: Outcome = "rest"
        if lowest is not None:
            self._free_from(lowest)
            patience_s = PATIENCE_S if lowest == 1 else _PARTIAL_PATIENCE_S
            outcome = settle(
                stack, NEARLY_AT_REST, patience_s, calming(stack, run, self._tipping_energy)
            )
        if outcome == "restless" or (outcome == "rest" and stack.margin_mm() < STURDY_MM):
            outcome, lowest = super().settle(run), 1
        if lowest is not None:
            known = self._centres_when_free[: lowest - 1]
            self._centres_when_free = np.vstack(
                [known, self._stack.carried_centres()[len(known) :]]
            )
        return outcome

    def _tipping_energy(self) -> float:
        """The least work that lifts any part over its edge: M g (sqrt(h^2 + m^2) - h)."""
        margin = self._stack.margin_mm()
        if margin < STURDY_MM:
            return 0.0
        masses, rises = self._masses_and_rises()
        # A tilt lowers the downhill edge, by no more than this.
        rises = rises + abs(self._stack.slope) * self._stack.settings.length_mm * MM
        return GRAVITY * float((masses * (np.hypot(rises, margin * MM) - rises)).min())

    def _masses_and_rises(self) -> tuple[Floats, Floats]:
        """For the part from each layer up: its mass, and the height of its centre over its foot."""
        height = self._stack.settings.height_mm * MM
        masses, centres = self._stack.carried()
        return masses, np.maximum(centres[:, 2] - np.arange(len(masses)) * height, height / 2)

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
