import subprocess
import sys
from dataclasses import replace
from math import atan, degrees, hypot, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from stacko.errors import InputError
from stacko.rules import Position
from stacko.stability import layer_margins, margin_mm

ANY_SHAPES = st.lists(
    st.sampled_from(["abc", "abc", "ab-", "-bc", "a-c", "-b-", "a--", "--c", "---"]), max_size=8
).map(lambda shapes: " ".join([*shapes, "ab-"]))


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ("abc " * 15, 37.5),
        ("abc", 37.5),
        ("abc -b- abc", 12.5),
        ("abc a-c abc", 37.5),
        ("abc a-- abc", -13.0),  # the side block ends 25.5 - 12.5 mm from the middle
        ("abc -b- abc a--", 12.5 - 25.5 / 4),
        ("abc --- abc", -75.0),
        ("--- abc", -75.0),
    ],
)
def test_margins_of_square_towers(build, shapes, expected):
    assert margin_mm(build.square(shapes)) == pytest.approx(expected)


def test_a_layer_tips_over_the_nearest_edge_of_its_support(build):
    third = layer_margins(build.square("abc ab- abc abc"))[2]
    assert (third.layer, third.margin_mm, third.direction_deg) == (3, 12.5, 0)
    assert third.tip_angle_deg == pytest.approx(degrees(atan(12.5 / 15)))
    assert set(third.support_mm) == {(x, y) for x in (-37.5, 12.5) for y in (-37.5, 37.5)}


def test_an_empty_layer_has_no_row_and_supports_nothing(build):
    first, third = layer_margins(build.square("abc --- abc"))
    assert (first.layer, third.layer, third.support_mm, third.tip_angle_deg) == (1, 3, (), 0)


def test_the_support_of_a_yawed_block_is_the_true_overlap(build):
    top = layer_margins(build.placed([(0, 0, 0)], [(0, 0, 45)]))[1]
    rhombus = sorted((x + y, y) for x in (-12.5 * sqrt(2), 12.5 * sqrt(2)) for y in (-12.5, 12.5))
    assert sorted(top.support_mm) == [pytest.approx(corner) for corner in rhombus]


def test_past_a_corner_the_margin_is_the_distance_to_the_corner(build):
    assert margin_mm(build.placed([(0, 0, 0)], [(41.5, 15.5, 0)])) == pytest.approx(-hypot(4, 3))


def test_a_block_that_falls_alone_counts_though_its_layer_balances(build):
    arrangement = build.placed([(0, 0, 0)], [(-20, 0, 90), (20, 15.5, 90)])
    top = layer_margins(arrangement)[1]
    assert (top.margin_mm, top.direction_deg, top.stray) == (-3, 90, Position(2, 1))
    assert margin_mm(arrangement) == -3


def test_a_covered_block_with_nothing_under_it_falls(build):
    arrangement = build.placed([(0, 0, 0)], [(20, 0, 90), (55, 0, 90)], [(20, 0, 0)])
    assert layer_margins(arrangement)[1].stray == Position(2, 1)


def test_a_leaning_block_stands_on_its_underside(build):
    square, lean = build.square("-b-"), Rotation.from_euler("x", -2, degrees=True)
    leaning = replace(square, quaternions=lean.as_quat()[None])
    assert margin_mm(leaning) == pytest.approx(12.5 + lean.apply([0, 0, -7.5])[1], abs=0.01)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(ANY_SHAPES, st.integers(0, 999), st.sampled_from([0, 0.01, 2, 15]))
def test_the_quick_margin_is_the_least_of_the_layers(build, shapes, seed, shift_mm):
    arrangement = build.untidy(shapes, seed, shift_mm, shift_mm / 30)
    least = min(layer.margin_mm for layer in layer_margins(arrangement))
    assert margin_mm(arrangement) == pytest.approx(least, abs=1e-5)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(ANY_SHAPES, st.integers(0, 359))
def test_turning_and_moving_the_whole_tower_changes_no_margin(build, shapes, angle_deg):
    square, turn = build.square(shapes), Rotation.from_euler("z", angle_deg, degrees=True)
    turned = replace(
        square,
        centres_mm=turn.apply(square.centres_mm) + (40, -7, 0),  # noqa: RUF005
        quaternions=(turn * Rotation.from_quat(square.quaternions)).as_quat(),
    )
    before, after = ([row.margin_mm for row in layer_margins(each)] for each in (square, turned))
    assert after == pytest.approx(before, abs=1e-5)


def test_a_tower_without_blocks_is_refused(build):
    with pytest.raises(InputError, match="no blocks"):
        margin_mm(build.square("---"))


def test_the_package_loads_no_solver():
    code = "import sys, stacko.stability; sys.exit(bool({'scipy', 'highspy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
