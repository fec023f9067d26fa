import numpy as np
import pytest

from stacko import Game, Position, Technique, load_scenario, parse_tower
from stacko.agents.table import Table
from stacko.errors import InputError
from stacko.physics.ideal import IdealEngine
from stacko.settings import BlockSettings
from stacko.stability.margins import margin_mm


def engine_for(text):
    return IdealEngine(parse_tower(text, allow_unlabelled=True), BlockSettings())


@pytest.mark.parametrize(
    ("text", "margin"),
    [
        ("x x x\nx x x", 37.5),  # half a block's length
        ("x x x\n- x -", 12.5),  # half its width
        ("x - -\nx x x\n- x -", 12.5 - 25.5 / 4),  # one block of four is a slot off centre
    ],
)
def test_margins_by_hand(text, margin):
    assert engine_for(text).margin_mm() == pytest.approx(margin)


@pytest.mark.parametrize("layer", ["x - -", "- - x", "- - -"])
def test_a_tower_that_cannot_stand_is_refused(layer):
    with pytest.raises(InputError, match="layer 2 cannot carry"):
        engine_for(f"x x x\n{layer}\nx x x")


@pytest.mark.parametrize("layer", [1, 2])
def test_taking_a_layers_last_block_fells_that_layer(layer):
    effect = engine_for("x x x\n- x -\n- x -").pull(Position(layer, 1), Technique(), False)
    assert (effect.fell, effect.failed_layer) == (True, layer)


@pytest.mark.parametrize("seed", range(3))
def test_margins_and_frames_agree_with_the_general_statics_through_a_game(seed):
    game, frames = Game(load_scenario("ideal", {"tower.layers": 8}), seed), []
    labels = [str(block) for _, block in game.tower.items()]
    game.on_frame, table = frames.append, Table(game)
    while (entry := table.move()).margin_mm is not None:
        arrangement = game.arrangement()
        assert dict(zip(arrangement.positions, arrangement.blocks, strict=True)) == dict(
            game.tower.items()
        )
        assert entry.margin_mm == pytest.approx(margin_mm(arrangement), abs=1e-5)
        if entry.move.kind == "place":
            order = np.lexsort(frames[-1].centres_mm.T)
            assert np.allclose(frames[-1].centres_mm[order], arrangement.centres_mm)
            assert [labels[row] for row in order] == [str(block) for block in arrangement.blocks]
