"""How near each joint between two layers is to opening, taking the layers as square."""

from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY


class Joints(NamedTuple):
    """Row i is the joint under layer i + 1, and the part of the tower that stands on it."""

    masses: Floats
    centres: Floats  # (n, 3), of mass
    floors: Floats  # the height of the joint
    margins: Floats  # (n, 4): from the centre of mass to the support's edge, to -x, -y, +x and +y

    @property
    def rises(self) -> Floats:
        return self.centres[:, 2] - self.floors

    def tipping_forces(self, layer: int, height: float) -> Floats:
        """For each joint under a layer, and each way: the steady force there that opens it."""
        levers = height - self.floors[:layer]
        return (GRAVITY * self.masses[:layer] / levers)[:, None] * self.margins[:layer]

    def tipping_impulse(self, layer: int, height: float) -> float:
        """The least sideways impulse on a layer that could tip any part that it is in.

        A part of mass M, with its centre h above an edge and m inside it, tips with an angular
        impulse of no less than M m sqrt(g h).
        """
        forces = self.tipping_forces(layer, height).min(axis=1)
        return float((forces * np.sqrt(self.rises[:layer] / GRAVITY)).min())

    def lifting_force(self, layer: int, length: float) -> float:
        """The least upward force under an edge of the part above a layer that could tip it."""
        if layer >= len(self.masses):
            return np.inf
        return GRAVITY * float(self.masses[layer] * self.margins[layer].min()) / length

    def tipping_energy(self) -> float:
        """The least work that lifts any part over its edge: M g (sqrt(h^2 + m^2) - h)."""
        margins = np.maximum(self.margins.min(axis=1), 0)
        return GRAVITY * float((self.masses * (np.hypot(self.rises, margins) - self.rises)).min())


def joints_of(stack: Stack) -> Joints | None:
    """None if a layer is empty: the tower is then falling."""
    scene, numbers = stack.scene, np.arange(1, stack.height + 1)[:, None]
    own = stack.layers == numbers
    if not own.any(axis=1).all():
        return None
    centres, weights = stack.centres(), (stack.layers >= numbers) * scene.masses
    masses = weights.sum(axis=1)
    carried = weights @ centres / masses[:, None]
    halves = np.where((stack.layers % 2 == 1)[:, None], scene.sizes[:, :2], scene.sizes[:, 1::-1])
    reaches = np.hstack([halves / 2 - centres[:, :2], halves / 2 + centres[:, :2]])
    edges = np.where(own[..., None], reaches, -np.inf).max(axis=1)
    edges[1:] = np.minimum(edges[1:], edges[:-1])
    floors = own @ (centres[:, 2] - scene.sizes[:, 2] / 2) / own.sum(axis=1)
    return Joints(masses, carried, floors, edges + np.hstack([carried[:, :2], -carried[:, :2]]))
