"""What each engine supports. Nothing else compares an engine's name."""

from typing import NamedTuple

from stacko.settings import PhysicsSettings


class Abilities(NamedTuple):
    package: str | None = None  # the library that does the simulating
    world: str | None = None  # its `World`, as module:Class
    base_hz: int = 0  # the step rate of a game at `standard` fidelity
    title: str = ""  # what people call the library

    @property
    def simulates(self) -> bool:
        """Whether blocks have tolerances and move, so that the hand and its technique matter."""
        return self.world is not None


ENGINES = {
    "ideal": Abilities(),
    "pybullet": Abilities(
        "pybullet",
        "stacko.physics.sim.bullet:BulletWorld",
        2000,
        title="PyBullet",
    ),
    "rapier": Abilities("rapier3d", "stacko.physics.sim.rapier:RapierWorld", 500, title="Rapier"),
}

PACKAGES = tuple(engine.package for engine in ENGINES.values() if engine.package)


def abilities(physics: PhysicsSettings) -> Abilities:
    return ENGINES[physics.engine]
