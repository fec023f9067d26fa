"""A table that is not level. A column of n blocks tips at atan(width / (n * height))."""

from math import atan, cos, degrees, hypot, radians, sin, tan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import stacko
from stacko import lab
from stacko.agents.situations import situations
from stacko.agents.skills import balanced_placing
from stacko.cli.app import build_app
from stacko.errors import InputError
from stacko.lab.towers import tower_of
from stacko.physics.sim.frozen_tower import STEADY_SHARE, Strain, joints_of
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY
from stacko.rules import Position, parse_tower
from stacko.settings import BlockSettings, TableSettings
from stacko.stability import analyse, margin_mm


def typed(*layers):
    """Bottom layer first."""
    return "\n".join(" ".join("R1" if s in layer else "-" for s in "abc") for layer in layers[::-1])


def scenario(layers, tilt_deg, direction_deg=0, **others):
    keys = {"table.tilt_deg": tilt_deg, "table.tilt_direction_deg": direction_deg}
    plain = {"tower.start": typed(*layers), "blocks.height_sd_mm": 0, "rules.matching": False}
    return stacko.load_scenario("classic", plain | keys | others)


def lean_mm(layers, tilt_deg):
    return 15 * layers / 2 * tan(radians(tilt_deg))


def test_statics_takes_the_tilt_off_the_margin_and_the_angle():
    table = TableSettings(tilt_deg=4, tilt_direction_deg=270)
    analysis = analyse(tower_of(*"b" * 12), table=table)
    assert analysis.margin_mm == pytest.approx(12.5 - lean_mm(12, 4))
    left = degrees(atan(25 / 180)) - 4
    assert analysis.tip_angle_deg == pytest.approx(left, abs=1e-4)
    assert analysis.layers[0].tip_angle_deg == pytest.approx(left, abs=1e-4)
    assert analysis.tip_direction_deg == pytest.approx(270)
    assert not analyse(tower_of(*"b" * 12), table=TableSettings(tilt_deg=9)).stands


def test_the_downhill_block_bears_more():
    """The lever rule, with each block's push at the uphill edge of its top."""
    table = TableSettings(tilt_deg=10, tilt_direction_deg=90)
    loads = analyse(tower_of("ac", *["abc"] * 4), table=table).loads
    weight_n, plumb = 12 * 0.0981, lean_mm(4, 10)
    assert loads[Position(1, 2)].greatest_n == pytest.approx(weight_n * (plumb + 37.5) / 50.5)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.floats(0.1, 4), st.floats(0, 360), st.integers(0, 99))
def test_the_ideal_engine_agrees_with_statics(tilt_deg, direction_deg, seed):
    keys = {"table.tilt_deg": tilt_deg, "table.tilt_direction_deg": direction_deg}
    rng = np.random.default_rng(seed)
    with stacko.Game(stacko.load_scenario("ideal", keys), seed) as game:
        while not game.over:
            moves = game.state.advancing_moves
            safe = [m for m in moves if m.position in game.state.safe_pulls] or moves
            entry = game.step(safe[rng.integers(len(safe))])
            expected = margin_mm(game.arrangement())
            assert (entry.margin_mm or 0) == pytest.approx(max(expected, 0), abs=1e-5)


@pytest.mark.parametrize(
    "physics",
    [
        {"physics.engine": "ideal"},
        {},
        {"physics.shortcuts": False},
        {"hand.model": "flick"},
        {"physics.engine": "rapier"},
    ],
    ids=str,
)
@pytest.mark.parametrize(("move", "falls"), [("pull 1c", True), ("pull 1a", False)])
def test_a_safe_block_on_the_downhill_side_is_fatal(physics, move, falls):
    """At 9 degrees the plumb line of 180 mm of blocks is 14.3 mm out; a centre one ends at 12.5."""
    if "rapier" in physics.values():
        pytest.importorskip("rapier3d")
    tall_blocks = {"blocks.height_mm": 45}  # so that fewer are simulated
    with stacko.Game(scenario(["abc"] * 5, 9, 90, **physics, **tall_blocks), 1) as game:
        assert margin_mm(game.arrangement()) == pytest.approx(37.5 - lean_mm(15, 9), abs=0.7)
        game.step(move, stacko.Technique("slide"))
        assert game.over == falls


@pytest.mark.parametrize("engine", ["ideal", "pybullet"])
def test_a_tower_that_the_tilt_topples_is_refused(engine):
    with pytest.raises(InputError, match=r"table\.tilt_deg = 10"):
        stacko.Game(scenario(["b"] * 11 + ["abc"], 10, 90, **{"physics.engine": engine}), 1)


def test_a_tilt_that_the_blocks_would_slide_down_is_refused():
    with pytest.raises(InputError, match=r"slide off a table that is tilted by 5\.7 degrees"):
        stacko.load_scenario("classic", {"blocks.friction": 0.1, "table.tilt_deg": 6})


def test_the_shortcuts_bounds_are_those_of_a_leaning_column():
    with stacko.Game(scenario(["b"] * 9, 5, 90), 1) as game:
        joints = joints_of(game._physical.engine._stack)
    tilt, margin, rise = radians(5), 1.25, 9 * 1.5 / 2
    lift = hypot(rise, margin) - (rise * cos(tilt) + margin * sin(tilt))
    assert joints.tipping_energy() == pytest.approx(9 * GRAVITY * lift, rel=0.05)
    moment = 9 * GRAVITY * (margin * cos(tilt) - rise * sin(tilt))
    # A steady push downhill on the top block, with friction enough that it does not slip first.
    for share, giving in ((0.97, None), (1.03, 1)):
        strain, force = Strain(joints, 9, (0, 0, 12.75), (1.0, 1.0)), STEADY_SHARE * moment / 12.75
        assert strain.lowest_giving((0, share * force, 0), seconds=1000) == giving


@pytest.mark.parametrize(("tilt_deg", "moving"), [(0, 1), (8, 11)])
def test_no_shortcut_is_taken_on_a_tower_that_the_tilt_has_brought_near_its_edge(
    monkeypatch, tilt_deg, moving
):
    """The tilt leaves 1.4 mm of the column's 12.5."""
    free, run = [], Scene.run

    def counted(scene, steps):
        free.append(11 - len(scene.frozen))
        run(scene, steps)

    with stacko.Game(scenario(["b"] * 8 + ["abc"], tilt_deg, 90), 1) as game:
        monkeypatch.setattr(Scene, "run", counted)
        game._physical.engine.probe(Position(9, 0), stacko.Technique(), False)
    assert free[0] == moving


def test_the_lab_begins_from_the_tilt_that_the_table_has():
    column, blocks = tower_of(*"b" * 9), BlockSettings(height_sd_mm=0)
    common = {"blocks": blocks, "table": TableSettings(tilt_deg=6, tilt_direction_deg=90)}
    left = degrees(atan(25 / 135)) - 6
    assert lab.tilt(column, direction_deg=90, **common).angle_deg == pytest.approx(left, abs=0.4)
    assert lab.rest(column, 0.2, **common).drift_mm < 0.01
    assert lab.rest(tower_of(*"b" * 17), 0.2, **common).fell


def test_the_command_takes_the_table(tmp_path):
    (tmp_path / "column.txt").write_text(typed(*"b" * 12))
    tilt = ["--set", "table.tilt_deg=4", "--set", "table.tilt_direction_deg=90"]
    result = CliRunner().invoke(build_app(), ["stability", str(tmp_path / "column.txt"), *tilt])
    assert "A further tilt of 3.9° towards +y" in result.output
    assert "no difference" not in result.output


def test_a_copy_and_a_record_keep_the_tilt(tmp_path):
    with stacko.Game(scenario(["abc"] * 4, 3, 45), 1) as game, game.copy() as twin:
        assert twin.step("probe 2b") == game.step("probe 2b")
        game.record().save(tmp_path / "game.json", poses=False)
    assert stacko.load_record(tmp_path / "game.json").scenario.table == game.scenario.table


def test_players_know_which_way_is_downhill():
    tilted = scenario(["abc"] * 13, 9, 90, **{"physics.engine": "ideal"})
    found = dict(situations(parse_tower(tilted.tower.start), tilted))
    assert found[Position(1, 2)].margin == pytest.approx((12.5 - lean_mm(12, 9)) / 25)
    with stacko.Game(tilted, 1) as game:
        game.step("pull 2b")
        game.step("place b")
        game.step("pull 4b")
        east = game.observation()._replace(scenario=scenario(["abc"] * 13, 5, 0))
        west = east._replace(scenario=scenario(["abc"] * 13, 5, 180))
    assert (balanced_placing(east).slot, balanced_placing(west).slot) == (0, 2)
