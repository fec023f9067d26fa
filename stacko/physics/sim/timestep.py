"""The numerical settings that hold a tower up. docs/reference/physics.md explains each one.

The simulation's units are centimetres, seconds and block masses: Bullet's built-in thresholds
suit objects of about size 1.
"""

from dataclasses import dataclass, replace
from math import ceil, sqrt

from stacko.physics.abilities import abilities
from stacko.rules import Tower
from stacko.settings import GRAVITY_M_S2, BlockSettings, PhysicsSettings
from stacko.stability.give import COARSEST_GIVE_UM, FINEST, LEAST_REFINEMENT, give_um

MM = 0.1  # one millimetre, in simulation units
GRAVITY = GRAVITY_M_S2 * 1000 * MM  # also the weight of one block

_RATE_HZ = 1000
_CONTACT_STIFFNESS = round(GRAVITY / (COARSEST_GIVE_UM / 1000 * MM), 3)  # the most at this rate
_CREEPING_PER_S = 10.0  # stiffness over damping, where a tower should settle without swaying
REFERENCE_REFINEMENT = 4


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
    """For slow measurements: damped so that nothing sways, and as stiff as the step allows.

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
    return static_solver(min(max(needed, least), FINEST), engine=physics.engine)


def solver_for_game(tower: Tower, blocks: BlockSettings, physics: PhysicsSettings) -> Solver:
    """The material comes from the blocks alone, and the step from the material and the fidelity."""
    stiffness = _CONTACT_STIFFNESS * (COARSEST_GIVE_UM / give_um(tower, blocks))
    solver = Solver(0, stiffness, 1000 / blocks.damping_ms, engine=physics.engine)
    finer = max(solver.refinement / LEAST_REFINEMENT, 1)
    fineness = 2 if physics.fidelity == "reference" else 1
    rate_hz = round(abilities(physics).base_hz * finer * fineness)
    return replace(solver, rate_hz=rate_hz, fineness=fineness)
