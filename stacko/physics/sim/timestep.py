"""The numerical settings that hold a tower up. docs/physics.md explains each one.

The simulation's units are centimetres, seconds and block masses: Bullet's built-in thresholds
suit objects of about size 1.
"""

from dataclasses import dataclass, replace
from itertools import cycle
from math import ceil, sqrt

import numpy as np

from stacko.physics.abilities import abilities
from stacko.rules import Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import GRAVITY_M_S2, BlockSettings, PhysicsSettings

MM = 0.1  # one millimetre, in simulation units
GRAVITY = GRAVITY_M_S2 * 1000 * MM  # also the weight of one block

_RATE_HZ = 1000
_CONTACT_STIFFNESS = 2.5e6  # assumed: 25 kN/m a contact point at this rate, for a 10 g block
_CREEPING_PER_S = 10.0  # stiffness over damping, where a tower should settle without swaying
REFERENCE_REFINEMENT = 4
# On the coarsest springs a layer sinks on to one loose block in seven, which then feels tight.
_LEAST_GAME_REFINEMENT = 2
_FINEST = 16
MOST_SOFTNESS = 0.7  # at 1 a tower would buckle on its contact springs


@dataclass(frozen=True)
class Solver:
    """An engine's step, and the contact springs between blocks."""

    rate_hz: int = _RATE_HZ
    contact_stiffness: float = _CONTACT_STIFFNESS
    relaxation_per_s: float = _CREEPING_PER_S  # a contact's stiffness over its damping
    iterations: int = 20
    engine: str = "pybullet"
    fineness: int = 1  # 2 at `reference`, for an engine that divides its step
    friction_erp: float = 0.01
    sliding: bool = False  # whether fingers are moving a block, so that contacts keep moving

    @property
    def dt(self) -> float:
        return 1 / self.rate_hz

    @property
    def contact_damping(self) -> float:
        return self.contact_stiffness / self.relaxation_per_s

    def without_sway(self) -> "Solver":
        """The same springs, damped so that a tower creeps to rest."""
        return replace(self, relaxation_per_s=_CREEPING_PER_S * self.refinement)

    @property
    def refinement(self) -> int:
        """The steps in a millisecond that Bullet needs for these springs."""
        return ceil(sqrt(self.contact_stiffness / _CONTACT_STIFFNESS) - 1e-9)


def static_solver(refinement: int = 1, iterations: int = 20, engine: str = "pybullet") -> Solver:
    """For slow trials: damped so that nothing sways, and as stiff as the step allows.

    Twenty iterations can only resolve a contact spring up to a stiffness that goes as the square
    of the step rate. So a finer step also has stiffer contacts, and is nearer to rigid blocks.
    """
    stiffness = _CONTACT_STIFFNESS * refinement**2
    return Solver(
        _RATE_HZ * refinement, stiffness, _CREEPING_PER_S * refinement, iterations, engine
    )


def choose_solver(physics: PhysicsSettings, softness: float, most_softness: float) -> Solver:
    """The coarsest static solver of this fidelity that brings a tower's softness within a bound."""
    needed = ceil(sqrt(softness / most_softness))
    least = REFERENCE_REFINEMENT if physics.fidelity == "reference" else 1
    return static_solver(min(max(needed, least), _FINEST), engine=physics.engine)


def solver_for_game(tower: Tower, blocks: BlockSettings, physics: PhysicsSettings) -> Solver:
    """The material comes from the blocks alone, and the step from the material and the fidelity."""
    # The softest late towers are about twice as soft as the typical one.
    expected = max(2 * softness(_typical_late(tower), blocks), softness(tower, blocks))
    if blocks.give_um is None:
        least = choose_solver(PhysicsSettings(), expected, MOST_SOFTNESS).refinement
        stiffness = _CONTACT_STIFFNESS * max(least, _LEAST_GAME_REFINEMENT) ** 2
    else:
        stiffness = GRAVITY / (blocks.give_um / 1000 * MM)
    solver = Solver(0, stiffness, 1000 / blocks.damping_ms, engine=physics.engine)
    finer = max(solver.refinement / _LEAST_GAME_REFINEMENT, 1)
    fineness = 2 if physics.fidelity == "reference" else 1
    rate_hz = round(abilities(physics).base_hz * finer * fineness)
    return replace(solver, rate_hz=rate_hz, fineness=fineness)


def _typical_late(tower: Tower) -> Tower:
    block, layers, left = UNLABELLED, [], sum(1 for _ in tower.items())
    for layer in cycle([(None, block, None), (block, block, None), (block, None, block)]):
        if left <= 0:
            break
        layers.append(layer)
        left -= 3 - layer.count(None)
    return Tower(tuple(layers))


def softness(tower: Tower, blocks: BlockSettings) -> float:
    """The tower's weight as a share of the weight that would buckle it on the coarsest contacts.

    Dunkerley's sum over the joints between layers, each a hinge on four contact springs. It is
    also about the share by which soft contacts lower a tipping angle.
    """
    slots = [[slot for slot, block in enumerate(layer) if block] for layer in tower.layers]
    counts = np.array([len(filled) for filled in slots])
    spans = [blocks.width_mm + blocks.pitch_mm * (s[-1] - s[0]) if s else np.inf for s in slots]
    shares = [0.0, 0.0]
    for index, span in enumerate(spans):
        lever = (counts[index:] * (np.arange(len(counts) - index) + 0.5)).sum() * blocks.height_mm
        below = spans[index - 1] if index else blocks.length_mm
        for axis, width in ((index % 2, span), (1 - index % 2, below)):
            shares[axis] += GRAVITY * lever * MM / (_CONTACT_STIFFNESS * (width * MM) ** 2)
    return float(max(shares))
