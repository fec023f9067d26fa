"""The statics beside a slow, plain programme that shares none of its code."""

from dataclasses import replace
from math import cos, radians, sin, tan

import numpy as np
import pytest
from scipy.optimize import linprog

from stacko.stability import analyse, stands

CARRYING = ["abc", "abc", "ab-", "-bc", "a-c", "-b-"]


class PlainProgramme:
    """For blocks that lie along the axes. A tilt is the same as shearing the tower."""

    def __init__(self, arrangement):
        self.centres, self.weights = arrangement.centres_mm, arrangement.masses_g / 10
        layers = [at.layer for at in arrangement.positions]
        halves = np.array([(37.5, 12.5) if layer % 2 else (12.5, 37.5) for layer in layers])
        lows, highs = self.centres[:, :2] - halves, self.centres[:, :2] + halves
        self.pushes = []
        for upper, layer in enumerate(layers):
            below = [row for row, other in enumerate(layers) if other == layer - 1]
            for lower in below if layer > 1 else [None]:
                pair = [upper] if lower is None else [upper, lower]
                (left, near), (right, far) = lows[pair].max(axis=0), highs[pair].min(axis=0)
                if left <= right and near <= far:
                    corners = [(x, y, 15 * (layer - 1)) for x in (left, right) for y in (near, far)]
                    self.pushes += [(upper, lower, corner) for corner in corners]

    def solve(self, slope=0.0, bearing_deg=0.0, cost=None):
        east, north = slope * cos(radians(bearing_deg)), slope * sin(radians(bearing_deg))

        def wrench(x, y, z):
            return np.array([1, x + east * z, y + north * z])

        matrix = np.zeros((len(self.centres), 3, len(self.pushes)))
        for column, (upper, lower, corner) in enumerate(self.pushes):
            matrix[upper, :, column] = wrench(*corner)
            if lower is not None:
                matrix[lower, :, column] = -wrench(*corner)
        weights = np.concatenate([wrench(*centre) for centre in self.centres])
        weights *= np.repeat(self.weights, 3)
        cost = np.zeros(len(self.pushes)) if cost is None else cost
        return linprog(cost, A_eq=matrix.reshape(len(weights), -1), b_eq=weights)

    def load_range(self, row):
        on_top = np.array([float(lower == row) for _, lower, _ in self.pushes])
        return self.solve(cost=on_top).fun, -self.solve(cost=-on_top).fun


def random_arrangement(build, seed):
    rng = np.random.default_rng(seed)
    shapes = " ".join(rng.choice(CARRYING, rng.integers(2, 8)))
    return build.untidy(shapes, seed, shift_mm=[0, 3, 12][seed % 3], yaw_rad=0)


def weighed(arrangement, spread_g):
    errors = np.random.default_rng(0).uniform(-spread_g, spread_g, len(arrangement.positions))
    return replace(arrangement, masses_g=10 + errors)


@pytest.mark.parametrize("seed", range(40))
def test_standing_and_the_least_tilt(build, seed):
    arrangement = weighed(random_arrangement(build, seed), 0 if seed < 30 else 6)
    analysis, plain = analyse(arrangement), PlainProgramme(arrangement)
    assert analysis.stands == stands(arrangement) == plain.solve().success
    if analysis.stands:
        slope = tan(radians(analysis.tip_angle_deg))
        assert not plain.solve(1.001 * slope, analysis.tip_direction_deg).success
        for bearing_deg in [analysis.tip_direction_deg, *range(0, 360, 18)]:
            assert plain.solve(0.999 * slope, bearing_deg).success


@pytest.mark.parametrize(("shift_mm", "spread_g"), [(0, 0), (4, 0), (4, 6)])
@pytest.mark.parametrize("shapes", ["abc abc abc abc", "abc ab- a-c -b- -bc abc a--"])
def test_load_ranges(build, shapes, shift_mm, spread_g):
    arrangement = weighed(build.untidy(shapes, 1, shift_mm, yaw_rad=0), spread_g)
    loads, plain = analyse(arrangement).loads, PlainProgramme(arrangement)
    for row, position in enumerate(arrangement.positions):
        in_weights = np.array(loads[position][:2]) / arrangement.settings.weight_n
        assert in_weights == pytest.approx(plain.load_range(row), abs=1e-5)
