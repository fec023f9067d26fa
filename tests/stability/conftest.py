from dataclasses import replace

import numpy as np
import pytest

from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import BlockSettings
from stacko.stability import Arrangement


def _quaternions(yaws):
    return np.column_stack([0 * yaws, 0 * yaws, np.sin(yaws / 2), np.cos(yaws / 2)])


class Build:
    """Ways to build test towers. Shapes such as `abc -b-` go from the bottom up."""

    @staticmethod
    def tower(shapes):
        layers = [[None if cell == "-" else UNLABELLED for cell in row] for row in shapes.split()]
        return Tower(tuple(map(tuple, layers)))

    def square(self, shapes, **settings):
        return Arrangement.nominal(self.tower(shapes), BlockSettings(**settings))

    def untidy(self, shapes, seed, shift_mm=2.0, yaw_rad=0.1):
        square, rng = self.square(shapes), np.random.default_rng(seed)
        count = len(square.positions)
        centres = square.centres_mm + rng.normal(0, shift_mm, (count, 3)) * [1, 1, 0]
        yaws = np.array([0 if at.layer % 2 else np.pi / 2 for at in square.positions])
        quaternions = _quaternions(yaws + rng.normal(0, yaw_rad, count))
        return replace(square, centres_mm=centres, quaternions=quaternions)

    @staticmethod
    def placed(*layers):
        """Each layer is a list of blocks, as x, y and yaw in degrees."""
        positions = [Position(n, s) for n, row in enumerate(layers, 1) for s in range(len(row))]
        poses = np.array([pose for row in layers for pose in row], dtype=float)
        return Arrangement(
            positions=tuple(positions),
            blocks=(UNLABELLED,) * len(poses),
            centres_mm=np.column_stack([poses[:, :2], [15 * at.layer - 7.5 for at in positions]]),
            quaternions=_quaternions(np.radians(poses[:, 2])),
            sizes_mm=np.tile([75.0, 25.0, 15.0], (len(poses), 1)),
            settings=BlockSettings(),
        )


@pytest.fixture(scope="session")
def build():
    return Build()
