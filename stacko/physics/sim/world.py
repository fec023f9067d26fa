"""What stacko asks of a rigid-body engine. Everything is in the units of `timestep`."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from stacko.physics.abilities import ENGINES
from stacko.physics.sim.timestep import Solver

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

TABLE = -1
STILL = (0.0, 0.0, 0.0)
UPRIGHT = (0.0, 0.0, 0.0, 1.0)


class Body(NamedTuple):
    """A box: a block or a fingertip."""

    mass: float  # 0 holds it still
    centre: Sequence[float]
    turn: Sequence[float]
    half_size: Sequence[float]
    velocity: Sequence[float] = STILL
    spin: Sequence[float] = STILL
    inertia: float | None = None  # about any axis; None for that of a uniform box
    friction: float | None = None  # against a block; None if it is one


class Contact(NamedTuple):
    other: int  # a body, or TABLE
    upward: float  # the vertical part of the normal: 1 for a floor, -1 for a ceiling
    force: float
    depth: float


class World(Protocol):
    """Bodies on a table at z = 0, numbered from 0 in the order given.

    A new world's contacts already bear the forces that their depths give them, so a tower can be
    handed from one world to the next. The same arguments and calls give the same motion.
    """

    def __init__(
        self,
        bodies: Sequence[Body],
        friction: float,
        solver: Solver,
        table_friction: float | None = None,
    ) -> None: ...

    def run(self, steps: int) -> None: ...

    def set_gravity(self, gravity: Vector) -> None: ...

    def pose(self, body: int) -> tuple[Vector, Quaternion]: ...

    def velocity(self, body: int) -> tuple[Vector, Vector]:
        """Linear and angular, in the world's frame."""

    def push(self, body: int, force: Vector, point: Vector) -> None:
        """Apply a force for the next step."""

    def drive(
        self, body: int, force: Vector, torque: Vector, motion: tuple[Vector, Vector]
    ) -> None:
        """Apply both for the next step, at the centre of a body that was given its inertia.

        `motion` is what `velocity` has just returned for it.
        """

    def halt(self, body: int) -> None: ...

    def contacts(self, body: int) -> list[Contact]:
        """Each point that presses on a moving body."""

    def close(self) -> None: ...


def world_class(engine: str) -> type[World]:
    """Imported on first use. Raises StackoError if the engine's library is missing."""
    found: type[World] = resolve_name(str(ENGINES[engine].world))
    return found
