"""The numerical settings that make Bullet hold a tower. docs/physics.md explains each one.

The simulation's units are centimetres, seconds and block masses: Bullet's built-in thresholds
suit objects of about size 1.
"""

from dataclasses import dataclass
from itertools import cycle
from math import ceil, sqrt

import numpy as np

from stacko.rules import Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import GRAVITY_M_S2, BlockSettings, HandSettings, PhysicsSettings

MM = 0.1  # one millimetre, in simulation units
GRAVITY = GRAVITY_M_S2 * 1000 * MM  # also the weight of one block

_RATE_HZ = 1000
_CONTACT_STIFFNESS = 2.5e6  # assumed: 25 kN/m a contact point at this rate, for a 10 g block
_CONTACT_RELAXATION_PER_S = 10.0  # assumed: stiffness over damping
REFERENCE_REFINEMENT = 4
# On the coarsest springs a layer sinks on to one loose block in seven, which then feels tight.
_LEAST_GAME_REFINEMENT = 2
_FINEST = 16
MOST_SOFTNESS = 0.7  # at 1 a tower would buckle on its contact springs


@dataclass(frozen=True)
class Solver:
    """Bullet's settings at one step size.

    Twenty iterations can only resolve a contact spring up to a stiffness that goes as the square
    of the step rate. So a finer step also has stiffer contacts, and is nearer to rigid blocks.
    """

    refinement: int = 1
    iterations: int = 20
    friction_erp: float = 0.01

    @property
    def rate_hz(self) -> int:
        return _RATE_HZ * self.refinement

    @property
    def contact_stiffness(self) -> float:
        return _CONTACT_STIFFNESS * self.refinement**2

    @property
    def contact_damping(self) -> float:
        return self.contact_stiffness / (_CONTACT_RELAXATION_PER_S * self.refinement)


def choose_solver(physics: PhysicsSettings, softness: float, most_softness: float) -> Solver:
    """The coarsest solver of this fidelity that brings a tower's softness within a bound."""
    needed = ceil(sqrt(softness / most_softness))
    least = REFERENCE_REFINEMENT if physics.fidelity == "reference" else 1
    return Solver(min(max(needed, least), _FINEST))


def solver_for_game(
    tower: Tower, blocks: BlockSettings, hand: HandSettings, physics: PhysicsSettings
) -> Solver:
    """One step size serves a whole game, so it is chosen for the tower that the game will build.

    A pull bends a soft tower in step with the impulse that it passes on, and a bent tower falls too
    easily. So a slower hand or more friction gets a stiffer one, up to that of `reference`.
    """
    # The softest late towers are about twice as soft as the typical one.
    expected = max(2 * softness(_typical_late(tower), blocks), softness(tower, blocks))
    drag = _drag(blocks, hand) / _drag(BlockSettings(), HandSettings())
    at_rest = choose_solver(physics, expected, MOST_SOFTNESS).refinement
    dragged = choose_solver(physics, expected * drag, MOST_SOFTNESS).refinement
    return Solver(max(_LEAST_GAME_REFINEMENT, at_rest, min(dragged, REFERENCE_REFINEMENT)))


def _drag(blocks: BlockSettings, hand: HandSettings) -> float:
    return blocks.friction / hand.max_speed_mm_s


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
