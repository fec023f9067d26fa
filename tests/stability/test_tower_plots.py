from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from stacko.rules import Colour, parse_tower
from stacko.rules.blocks import BOXED_SET, UNLABELLED
from stacko.stability import analyse
from stacko.views import palette
from stacko.views.plots import tower as tower_plots


def axes():
    return Figure().add_subplot()


def contrast(first, second):
    """The contrast ratio of the Web Content Accessibility Guidelines."""
    rgb = np.array([to_rgb(first), to_rgb(second)])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminances = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return luminances.max() / luminances.min()


def test_every_label_can_be_read_and_names_one_kind_of_block():
    blocks = {*BOXED_SET, UNLABELLED}
    assert all(contrast(palette.fill(block), palette.ink(block)) >= 4.5 for block in blocks)
    assert len({palette.label(block) for block in blocks}) == len(blocks)


def test_hues_that_are_often_confused_differ_in_lightness():
    warm = [palette.COLOURS[colour] for colour in (Colour.RED, Colour.GREEN, Colour.YELLOW)]
    cool = [palette.COLOURS[Colour.BLUE], palette.COLOURS[Colour.GREEN], palette.WILD_COLOUR]
    assert all(contrast(*pair) > 1.5 for group in (warm, cool) for pair in combinations(group, 2))


def test_slot_a_is_on_the_left_and_the_nearest_block_hides_the_rest():
    tower = parse_tower("R1 G2 B3")
    ends = tower_plots.plot_tower(tower, axes(), across="y")
    places = {text.get_text(): text.get_position()[0] for text in ends.texts}
    assert places == pytest.approx({"R1": -25.5, "G2": 0, "B3": 25.5})
    side = tower_plots.plot_tower(tower, axes(), across="x")
    nearest = max(side.patches, key=lambda patch: patch.zorder)
    assert to_hex(nearest.get_facecolor()).upper() == palette.COLOURS[Colour.RED]
    assert np.ptp(nearest.get_xy(), axis=0) == pytest.approx([75, 15])


def test_the_bars_are_the_margins(build):
    ax = tower_plots.plot_margins(analyse(build.tower("abc a-- abc")), axes())
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([37.5 - 25.5 / 7, -6.625, -13])


def test_the_centre_of_mass_is_drawn_against_the_support(build):
    ax = tower_plots.plot_support(analyse(build.tower("abc a-- abc")), axes())
    margin, centre = ax.lines
    assert centre.get_xydata().tolist() == [[0, 0]]
    assert margin.get_xydata()[1] == pytest.approx([-13, 0], abs=1e-6)
    assert ax.patches[0].get_xy()[:, 0].max() == -13
