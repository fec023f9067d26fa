import json
from math import atan, degrees

import pytest

from stacko.errors import InputError
from stacko.rules import Position
from stacko.settings import BlockSettings
from stacko.stability import analyse, margin_mm, stands

WEIGHT_N = 0.010 * 9.81


def names(positions):
    return " ".join(map(str, positions))


@pytest.mark.parametrize(("layers", "angle_deg"), [(9, 10.5), (15, 6.3)])
def test_a_column_tips_as_geometry_says(build, layers, angle_deg):
    analysis = analyse(build.tower("-b- " * layers))
    assert analysis.tip_angle_deg == pytest.approx(degrees(atan(12.5 / (7.5 * layers))))
    assert round(analysis.tip_angle_deg, 1) == angle_deg
    assert analysis.tip_direction_deg in (90, 270)
    assert (analysis.weakest_layer, len(analysis.weakest_part)) == (1, layers)


def test_a_full_tower_tips_with_one_bottom_block_and_leaves_the_other_two(build):
    analysis = analyse(build.tower("abc " * 15))
    offset, height = 25.5 / 43, (42 * 120 + 7.5) / 43
    assert analysis.tip_angle_deg == pytest.approx(degrees(atan((38 - offset) / height)))
    assert (analysis.weakest_layer, len(analysis.weakest_part)) == (1, 43)


def test_the_blocks_of_a_single_layer_tip_one_by_one(build):
    analysis = analyse(build.tower("abc"))
    assert analysis.tip_angle_deg == pytest.approx(degrees(atan(25 / 15)))
    assert len(analysis.weakest_part) == 1


def test_a_lone_block_on_top_can_tip_first(build):
    analysis = analyse(build.placed([(0, 0, 0)], [(-10, 0, 90), (36.5, 0, 90)]))
    assert analysis.tip_angle_deg == pytest.approx(degrees(atan(1 / 7.5)))
    assert (names(analysis.weakest_part), analysis.tip_direction_deg) == ("2b", 0)


def test_columns_side_by_side_tip_separately(build):
    analysis = analyse(build.placed(*[[(0, -25.5, 0), (0, 25.5, 0)]] * 6))
    assert analysis.margin_mm == 37.5
    assert analysis.tip_angle_deg == pytest.approx(degrees(atan(12.5 / 45)))
    assert len({position.slot for position in analysis.weakest_part}) == 1


def test_the_weakest_direction_can_be_any(build):
    turned = analyse(build.placed([(0, 0, 30)], [(0, 0, 120)], [(0, 0, 30)]))
    assert turned.tip_direction_deg in (120, 300)


@pytest.mark.parametrize(("share", "expected"), [(0.999, True), (1.0, True), (1.001, False)])
def test_harmonic_overhang_is_the_limit(build, share, expected):
    steps = [share * 37.5 / above for above in (4, 3, 2, 1)]
    layers = [[(sum(steps[:count]), 0, 0)] for count in range(5)]
    assert stands(build.placed(*layers)) is expected


def test_weight_above_holds_an_overhanging_block_down(build):
    base = [(0, -25.5, 0), (0, 0, 0), (0, 25.5, 0)]
    overhanging = (0, 45, 90)  # its middle is 7 mm past the edge
    assert not stands(build.placed(base, [overhanging]))
    assert stands(build.placed(base, [overhanging], [(0, 20, 0)]))


def test_a_covered_block_falls_if_the_weight_is_on_its_overhang(build):
    base = [(0, -25.5, 0), (0, 0, 0), (0, 25.5, 0)]
    arrangement = build.placed(base, [(-26, 0, 90), (26, 70, 90)], [(-26, -20, 0), (26, 60, 0)])
    analysis = analyse(arrangement)
    assert margin_mm(arrangement) > 0
    assert not stands(arrangement)
    assert (analysis.stands, analysis.tip_angle_deg, analysis.weakest_layer) == (False, 0, 2)
    assert names(analysis.weakest_part) == "2b 3b"


def test_a_knife_edge_stands_and_tips_at_once(build):
    blocks = BlockSettings(width_mm=20, length_mm=70, gap_mm=5)  # 2 blocks of 5 are 25 mm out
    edge = analyse(build.tower("-b- -b- ab- -b- a--"), blocks=blocks)
    assert (edge.stands, edge.margin_mm, edge.weakest_layer) == (True, 0, 2)
    assert edge.tip_angle_deg == pytest.approx(0, abs=1e-5)
    assert edge.tip_direction_deg == 270


@pytest.mark.parametrize(
    ("shapes", "weakest"), [("abc a-- abc abc", 3), ("abc --- abc", 3), ("--- abc", 2)]
)
def test_towers_that_cannot_stand(build, shapes, weakest):
    answer = analyse(build.tower(shapes)).to_dict()
    assert (answer["stands"], answer["tip_angle_deg"], answer["loads"]) == (False, 0, {})
    assert answer["weakest_layer"] == weakest
    assert json.loads(json.dumps(answer, allow_nan=False)) == answer


def test_a_hundred_layers(build):
    answer = analyse(build.tower("a-c " * 99 + "abc")).to_dict()
    assert answer["stands"]
    assert 0.98 < answer["tip_angle_deg"] / degrees(atan(37.5 / 750)) < 1
    assert json.loads(json.dumps(answer, allow_nan=False))["blocks"] == 201


def test_loads_follow_the_lever_rule(build):
    loads = analyse(build.tower("-b- abc abc")).loads
    assert loads[Position(1, 1)][:2] == pytest.approx((6 * WEIGHT_N, 6 * WEIGHT_N))
    assert loads[Position(2, 1)][:2] == pytest.approx((0, 3 * WEIGHT_N))
    # Most: at its inner edge, 13 mm out, against the far end of the blocks above.
    assert loads[Position(2, 0)][:2] == pytest.approx((0, 3 * WEIGHT_N * 37.5 / 50.5))
    assert loads[Position(3, 0)][:2] == (0, 0)


def test_each_pull_in_reach_has_a_margin(build):
    pulls = analyse(build.tower("abc ab- abc abc")).pull_margins_mm
    assert names(pulls) == "1a 1b 1c 2a 2b 3a 3b 3c"
    assert (pulls[Position(2, 0)], pulls[Position(2, 1)]) == (12.5, -13)


def test_an_arrangement_brings_its_own_blocks(build):
    with pytest.raises(InputError, match="own blocks"):
        analyse(build.square("abc"), blocks=BlockSettings())
