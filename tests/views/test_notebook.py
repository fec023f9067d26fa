import io
from dataclasses import replace

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure
from PIL import Image, ImageColor

import stacko
from stacko.stability import analyse
from stacko.views import palette, plot_game

IDEAL = {"physics.engine": "ideal", "tower.layers": 6}


def shown(thing):
    """What Jupyter would draw."""
    png = DisplayFormatter().format(thing)[0]["image/png"]
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


def colours_in(picture):
    return {
        colour.value
        for colour, fill in palette.COLOURS.items()
        if (np.abs(picture - ImageColor.getrgb(fill)).max(axis=2) < 22).sum() > 40
    }


@pytest.mark.parametrize("view", [lambda tower: tower, analyse])
def test_a_tower_and_its_analysis_draw_their_own_blocks(view):
    tower = stacko.parse_tower("- B1 -\nY1 Y2 Y3")
    assert colours_in(shown(view(tower))) == {"blue", "yellow"}


def test_towers_that_cannot_stand_or_are_very_tall_are_drawn():
    assert colours_in(shown(stacko.parse_tower("R1 - -\n- - -\nR2 R3 R4"))) == {"red"}
    assert colours_in(shown(stacko.parse_tower("G1 G2 G3\n" * 100))) == {"green"}


def test_a_game_draws_itself_as_it_stands_even_when_closed():
    with stacko.Game(stacko.load_scenario("classic", IDEAL), seed=1) as game:
        before = shown(game)
        game.step("pull 1b")
        after = shown(game)
    assert len(colours_in(before)) == 4 and not np.array_equal(before, after)
    assert np.array_equal(shown(game), after)
    assert len(colours_in(shown(game.record()))) == 4


def test_a_record_draws_itself_whatever_its_players_are_called():
    record = stacko.play(seed=1, settings=IDEAL)
    scenario = record.scenario.with_settings({"players": [r"$\nonsense{$"] * 4})
    assert len(colours_in(shown(replace(record, scenario=scenario)))) == 4


def test_plot_game_draws_the_margins_on_the_axes_it_is_given():
    record, ax = stacko.play(seed=1, settings=IDEAL), Figure().subplots()
    placings = [entry for entry in record.log if entry.move.kind == "place"]
    assert plot_game(record, ax=ax) is ax
    assert list(ax.lines[0].get_ydata()) == [entry.margin_mm for entry in placings]
    labels = [palette.label(entry.block) for entry in placings]
    assert [text.get_text() for text in ax.texts] == [*labels, "fall"]
