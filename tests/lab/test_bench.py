import pytest

from stacko.lab import (
    bench,
    bump,
    push,
    rest,
    shake,
    tilt,
)
from stacko.lab.bench import RIGID, Bench
from stacko.lab.towers import tower_of
from stacko.physics.sim.timestep import GRAVITY, MM, solver_for_game
from stacko.settings import BlockSettings, PhysicsSettings

EQUAL = BlockSettings(height_sd_mm=0)


def test_a_bench_has_the_contacts_that_the_blocks_are_given():
    soft = BlockSettings(height_sd_mm=0, give_um=10)
    with Bench(tower_of("b"), soft, None, 0, None).settled() as (watch, _):
        stack = watch.stack
        sunk_um = 1000 * (7.5 - stack.centres()[0, 2] / MM)
        assert sum(c.force for c in stack.scene.contacts(0)) == pytest.approx(GRAVITY)
    assert sunk_um == pytest.approx(10 / 4, rel=0.05)


def test_measurements_have_a_games_contacts_unless_rigid_ones_are_asked_for():
    tower, physics = tower_of(*"b" * 12), PhysicsSettings()
    in_a_game = solver_for_game(tower, EQUAL, physics)
    with Bench(tower, EQUAL, physics, 0, None).standing() as watch:
        assert watch.stack.scene.solver.contact_stiffness == in_a_game.contact_stiffness
        assert watch.stack.scene.solver.contact_damping == in_a_game.contact_damping
    taller = tower_of(*"b" * 20)
    assert Bench(taller, EQUAL, physics, 0, RIGID).solver.contact_stiffness > (
        solver_for_game(taller, EQUAL, physics).contact_stiffness
    )


def test_only_a_long_measurement_shows_progress(monkeypatch, capsys):
    column = tower_of("b")
    monkeypatch.setattr(bench, "_QUIET_S", 1e6)
    rest(column, 0.1)
    monkeypatch.setattr(bench, "_QUIET_S", 0)
    rest(column, 0.1, progress=False)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(bench, "_LOG_S", 0)
    rest(column, 0.1), tilt(column), bump(column, 1), push(column, 1)
    shake(column, amplitude_mm=1)
    out, err = capsys.readouterr()
    assert out == ""
    for doing in ("At rest: ", "Tilting: 1", "Bumping by 1 mm", "Pushing: ", "Shaking at "):
        assert doing in err
