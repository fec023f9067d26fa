"""A cartoon hand. It only shows where the simulated hand acts, and touches nothing itself."""

from typing import Literal, NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.physics import Technique
from stacko.rules import Position
from stacko.views.replay.poses import rotated

Shape = Literal["pinch", "point", "flat"]
Bone = tuple[float, float, float, float, float, float, float]

GLOVE, SLEEVE = "#FFFFFF", "#F08A3C"
DRAWN_FOR_HEIGHT_MM = 15.0

# Capsules from one point to another, with a radius. The origin is on the face that is touched,
# x points away from it and z points up. The last capsule of each shape is the sleeve.
_WRIST: tuple[Bone, ...] = ((40, 0, 4, 54, 0, 2, 9), (62, 0, 1, 78, 0, -1, 12))
SHAPES: dict[Shape, tuple[Bone, ...]] = {
    "pinch": (
        *((-4, y, 11.5, 12, 1.1 * y, 20, 4.2) for y in (-8, 0, 8)),
        *((12, 1.1 * y, 20, 32, y, 14, 4.6) for y in (-8, 0, 8)),
        (-4, 0, -12, 14, 0, -14, 4.8),
        (14, 0, -14, 34, 0, -2, 6),
        (35, -3, 6, 35, 3, 6, 12.5),
        *_WRIST,
    ),
    "point": (
        (4.5, 0, 0, 32, 0, 10, 4.4),
        *((24, 0, z, 34, 0, z + 3, 5) for z in (-1, -8)),
        *((22, y, 4, 36, y, 8, 4.6) for y in (-8, 8)),
        (37, -2, 4, 37, 2, 4, 12.5),
        *_WRIST,
    ),
    "flat": (
        *((4.5, y, 24 - abs(y) / 2, 10, 0.8 * y, 4, 4.2) for y in (-13, -4.5, 4.5, 13)),
        (6, 23, 2, 14, 10, -6, 4.6),
        (14, -5, -2, 14, 5, -2, 11),
        (18, 0, -3, 34, 0, -6, 9),
        (42, 0, -7, 58, 0, -10, 12),
    ),
}


class Hand(NamedTuple):
    shape: Shape
    point_mm: Floats
    outwards: Floats  # a level unit vector, from the fingers to the wrist

    def drawn_back(self, distance_mm: float) -> "Hand":
        return self._replace(point_mm=self.point_mm + distance_mm * self.outwards)

    def towards(self, later: "Hand", share: float) -> "Hand":
        point = self.point_mm + share * (later.point_mm - self.point_mm)
        outwards = self.outwards + share * (later.outwards - self.outwards)
        return Hand(self.shape, point, _level(outwards))

    def to_list(self) -> list[str | float]:
        numbers = [*self.point_mm.round(1), *self.outwards[:2].round(3)]
        return [self.shape, *(float(number) + 0.0 for number in numbers)]


def gripped_face(position: Position, technique: Technique, *, pulled: bool) -> Floats:
    """The face by which a block leaves the tower, as a unit vector in the block's own axes."""
    if pulled and technique.style in ("slide", "swing") and position.slot != 1:
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        return np.array([0.0, (position.slot - 1) * (1 if position.layer % 2 else -1), 0.0])
    return np.array([technique.direction, 0.0, 0.0])


def on_block(shape: Shape, pose: Floats, face: Floats, size_mm: Floats) -> Hand:
    point = pose[:3] + rotated(pose[3:], face * size_mm / 2)
    return Hand(shape, point, _level(rotated(pose[3:], face)))


def on_side(axis: int, height_mm: float, length_mm: float) -> Hand:
    """A flat hand against the tower's +x or +y side."""
    outwards = np.eye(3)[axis]
    return Hand("flat", outwards * length_mm / 2 + (0, 0, height_mm), outwards)


def _level(vector: Floats) -> Floats:
    flat = vector * (1, 1, 0)
    length = np.linalg.norm(flat)
    return np.asarray(flat / length) if length > 1e-6 else np.eye(3)[0]
