import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from stacko.rules import Colour, parse_tower
from stacko.stability import analyse
from stacko.views import palette
from stacko.views.plots import tower as tower_plots

ONE_SIDED = "R1 R2 R3\nG1 - -\nB1 B2 B3"


def axes():
    return Figure().add_subplot()


def test_slot_a_is_on_the_left_and_the_nearest_block_hides_the_rest():
    tower = parse_tower("R1 G2 B3")
    ends = tower_plots.plot_tower(tower, axes(), across="y")
    places = {text.get_text(): text.get_position()[0] for text in ends.texts}
    assert places == pytest.approx({"R1": -25.5, "G2": 0, "B3": 25.5})
    side = tower_plots.plot_tower(tower, axes(), across="x")
    nearest = max(side.patches, key=lambda patch: patch.zorder)
    assert to_hex(nearest.get_facecolor()).upper() == palette.COLOURS[Colour.RED]
    assert np.ptp(nearest.get_xy(), axis=0) == pytest.approx([75, 15])


def test_the_bars_are_the_margins():
    ax = tower_plots.plot_margins(analyse(parse_tower(ONE_SIDED)), axes())
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([37.5 - 25.5 / 7, -6.625, -13])


def test_the_centre_of_mass_is_drawn_against_the_support():
    ax = tower_plots.plot_support(analyse(parse_tower(ONE_SIDED)), axes())
    margin, centre = ax.lines
    assert centre.get_xydata().tolist() == [[0, 0]]
    assert margin.get_xydata()[1] == pytest.approx([-13, 0], abs=1e-6)
    assert ax.patches[0].get_xy()[:, 0].max() == -13
