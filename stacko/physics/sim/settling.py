"""Wait until a tower has come to rest or fallen, and until a fall is over."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.errors import SolverError
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM

LOOK_S = 0.025
# A sway is stopped once it has less than this share of the energy that would tip any part.
_ENERGY_SHARE = 0.2
_GLANCES_PER_LOOK = 3
_FAINT_ENERGY = 0.1  # of a few blocks at 2 mm/s: not worth weighing
_MOST_SPELLS, _FINEST = 24, 4

Outcome = Literal["rest", "fell", "restless"]

_LONGEST_S = 10.0


class Stillness(NamedTuple):
    """Rest, as net movement over a time. Velocities would not do: each step's are noisy."""

    within_mm: float
    for_s: float


LYING_STILL = Stillness(within_mm=0.1, for_s=4 * LOOK_S)  # of blocks that have fallen


def farthest_mm(centres: Floats, before: Floats) -> float:
    return float(np.sqrt(((centres - before) ** 2).sum(axis=-1).max(initial=0))) / MM


def settle(
    stack: Stack,
    stillness: Stillness,
    patience_s: float,
    run: Callable[[int], None] | None = None,
) -> Outcome:
    """Integrate until no block strays from where it was, or one falls, or patience runs out."""
    return wait_for_rest(stack, stillness, patience_s, run or stack.scene.run, stack.has_fallen)


def wait_for_rest(
    stack: Stack,
    stillness: Stillness,
    patience_s: float,
    run: Callable[[int], None],
    has_fallen: Callable[[], bool],
) -> Outcome:
    looks_needed = round(stillness.for_s / LOOK_S)
    recent = [stack.centres()]
    for _ in range(round(patience_s / LOOK_S)):
        run(stack.scene.steps_in(LOOK_S))
        if has_fallen():
            return "fell"
        now = stack.centres()
        if len(recent) == looks_needed and farthest_mm(np.array(recent), now) < stillness.within_mm:
            return "rest"
        recent = [*recent, now][-looks_needed:]
    return "restless"


def watch_to_the_end(
    stack: Stack, stillness: Stillness, spell_s: float, run: Callable[[int], None]
) -> Outcome:
    """For a tower that will not settle: it stands once it stops, or only sways where it has been.

    The step is halved, since a tremble that the solver feeds dies on a finer one.
    """
    scene, seen = stack.scene, []
    rate_hz, reach = scene.solver.rate_hz, None

    def run_and_look(steps: int) -> None:
        run(steps)
        seen.append(stack.centres())

    for spell in range(1, _MOST_SPELLS + 1):
        scene.free_only(stack.blocks_in(1), rate_hz * min(2**spell, _FINEST))
        seen.clear()
        outcome = settle(stack, stillness, spell_s, run_and_look)
        if outcome != "restless":
            return outcome
        before, reach = reach, np.array([np.max(seen, axis=0), -np.min(seen, axis=0)])
        if before is not None and (reach - before).max() < stillness.within_mm * MM:
            return "rest"
    raise SolverError(
        f"the simulation failed: after {_MOST_SPELLS * spell_s:g} s untouched, the tower has "
        "neither stopped nor fallen"
    )


class Calming:
    """Runs the scene, and stops a harmless sway as it passes through its middle.

    There the sway's energy is all in motion, so it can be weighed against what a fall needs.
    An untouched tower gains none, so one that is far short of it would only have rung down.
    """

    def __init__(
        self, stack: Stack, run: Callable[[int], None], tipping_energy: Callable[[], float]
    ) -> None:
        self.swinging = False  # whether it has moved since it was last stopped
        self._stack, self._run, self._tipping_energy = stack, run, tipping_energy
        self._energy, self._gaining = np.inf, False

    def __call__(self, steps: int) -> None:
        stack, scene = self._stack, self._stack.scene
        for glance in range(_GLANCES_PER_LOOK):
            before, count = stack.centres(), (steps + glance) // _GLANCES_PER_LOOK
            self._run(count)
            moved = (stack.centres() - before) ** 2 * scene.masses[:, None]
            energy, last = float(moved.sum()) / (count * scene.dt) ** 2 / 2, self._energy
            self.swinging = self.swinging or energy > _FAINT_ENERGY
            at_middle = self._gaining and _FAINT_ENERGY < energy < last
            self._energy, self._gaining = energy, energy > last
            if at_middle and last < _ENERGY_SHARE * self._tipping_energy():
                scene.halt()
                self._energy, self.swinging = 0.0, False


def tumble(stack: Stack, run: Callable[[int], None]) -> None:
    """Every block is free, the one that was in hand too."""
    scene = stack.scene
    scene.free_only(range(len(scene.sizes)))
    try:
        wait_for_rest(stack, LYING_STILL, _LONGEST_S, run, lambda: False)
    finally:
        scene.close()
