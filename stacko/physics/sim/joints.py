"""How near each joint between two layers is to opening, taking the layers as square.

On a tilted table, margins are those of the point where a plumb line meets the joint.
"""

from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics.sim.stack import Stack


class Joints(NamedTuple):
    """Row i is the joint under layer i + 1, and the part of the tower that stands on it."""

    masses: Floats
    centres: Floats  # (n, 3), of mass
    floors: Floats  # the height of the joint
    margins: Floats  # (n, 4): from the centre of mass to the support's edge, to -x, -y, +x and +y
    slopes: Floats  # (4,): how steeply the table falls, each of those ways
    gravity: float  # the part that presses on the table

    @property
    def rises(self) -> Floats:
        return self.centres[:, 2] - self.floors

    def tipping_energy(self) -> float:
        """The least work that lifts any part over its edge: M g (sqrt(h^2 + m^2) - h).

        There h and m are from the edge to the centre of mass, along gravity and across it.
        """
        rises, slopes = self.rises[:, None], self.slopes
        insets = np.maximum(self.margins, 0) + rises * slopes
        lifts = np.hypot(rises, insets) * np.hypot(1, slopes) - (rises + insets * slopes)
        return self.gravity * float((self.masses * np.maximum(lifts.min(axis=1), 0)).min())


def joints_of(stack: Stack) -> Joints | None:
    """None if a layer is empty: the tower is then falling."""
    scene, numbers = stack.scene, np.arange(1, stack.height + 1)[:, None]
    own = stack.layers == numbers
    if not (len(own) and own.any(axis=1).all()):
        return None
    centres, weights = stack.centres(), (stack.layers >= numbers) * scene.masses
    masses = weights.sum(axis=1)
    carried = weights @ centres / masses[:, None]
    halves = np.where((stack.layers % 2 == 1)[:, None], scene.sizes[:, :2], scene.sizes[:, 1::-1])
    reaches = np.hstack([halves / 2 - centres[:, :2], halves / 2 + centres[:, :2]])
    edges = np.where(own[..., None], reaches, -np.inf).max(axis=1)
    edges[1:] = np.minimum(edges[1:], edges[:-1])
    floors = own @ (centres[:, 2] - scene.sizes[:, 2] / 2) / own.sum(axis=1)
    downhill = np.array([stack.slope.real, stack.slope.imag])
    plumb = carried[:, :2] + (carried[:, 2] - floors)[:, None] * downhill
    margins, slopes = edges + np.hstack([plumb, -plumb]), np.hstack([-downhill, downhill])
    return Joints(masses, carried, floors, margins, slopes, -stack.gravity[2])
