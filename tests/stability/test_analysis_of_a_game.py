from dataclasses import replace
from math import atan, degrees
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import stacko
from stacko.errors import InputError
from stacko.stability import analyse

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="module")
def played():
    settings = {"tower.layers": 4, "rules.matching": False}
    with stacko.Game(stacko.load_scenario("ideal", settings), seed=1) as game:
        towers = [game.arrangement()]
        for pull, place in (("1a", "b"), ("1c", "a")):
            game.step(f"pull {pull}"), game.step(f"place {place}")
            towers.append(game.arrangement())
        game.step("pull 1b")
        return game.record(), towers


def test_there_is_a_row_for_the_start_and_for_each_block_that_the_tower_bore(played):
    record, towers = played
    table = record.stability()
    assert table["blocks_moved"].tolist() == [0, 1, 2]
    assert table["layers"].tolist() == [4, 5, 5]
    # At last everything is on 1b, with one block of the 12 a slot's pitch out to the side.
    margin_mm, height_mm = 12.5 - 25.5 / 12, 15 * (0.5 + 3 * (1.5 + 2.5 + 3.5) + 2 * 4.5) / 12
    assert table["margin_mm"].iloc[0] == 37.5
    assert table["tip_angle_deg"].iloc[2] <= degrees(atan(margin_mm / height_mm)) + 1e-6
    assert table["frequency_hz"].tolist() == [analyse(tower).frequency_hz for tower in towers]


def test_stored_poses_give_the_margins_that_the_game_kept_with_no_simulation(monkeypatch):
    monkeypatch.setattr("stacko.physics.sim.scene.Scene.run", pytest.fail)
    record = stacko.load_record(SAMPLES / "record-v3.json")
    kept = [
        entry.margin_mm for entry in record.log if entry.move.kind == "place" and not entry.fell
    ]
    assert kept and record.stability()["margin_mm"][1:].tolist() == pytest.approx(kept, abs=0.2)


def test_a_game_that_cannot_be_had_again_is_built_square_with_a_warning():
    record = stacko.load_record(SAMPLES / "record-v3.json")
    with pytest.warns(UserWarning, match="built square"):
        table = replace(record, poses=None, versions={"stacko": "0.1.0"}, seed=99).stability()
    assert len(table) == record.blocks_moved + 1


def test_the_plot_has_the_three_measures(played):
    table, axes = played[0].stability(), Figure().subplots(3)
    for source in (played[0], table):
        drawn = stacko.views.plot_stability(source, axes=axes)
        for ax, column in zip(drawn, ("margin_mm", "tip_angle_deg", "frequency_hz"), strict=True):
            assert list(ax.lines[-1].get_ydata()) == table[column].tolist()
    with pytest.raises(InputError, match="axes must be three"):
        stacko.views.plot_stability(table, axes=axes[:2])
    with pytest.raises(InputError, match="no column frequency_hz"):
        stacko.views.plot_stability(table.drop(columns="frequency_hz"))
