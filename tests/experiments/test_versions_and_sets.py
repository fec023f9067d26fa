"""Experiments that the first release began, and those with measured blocks."""

import shlex
import shutil
import sqlite3
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.storage import migration, writer
from stacko.views.replay import Replay

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASED = "run jenga --seed 3 --set tower.layers=3 --workers 1 --out old.sqlite"
QUICK = {"games": 1, "seed": 0, "workers": 1, "progress": False}


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path(shutil.copy(SAMPLES / "experiment-jenga-v1.sqlite", "old.sqlite"))
    if stacko.load(path).versions["pybullet"] != metadata.version("pybullet"):
        pytest.skip("another version of PyBullet may not add games to the sample")
    return path


def test_the_released_command_goes_on_with_version_1(cli, old):
    first = stacko.load(old).record(0)
    ran = cli(*RELEASED.split(), "--games", 2)
    assert ran.code == 0 and "version 1" in ran.err
    results = stacko.load(old)
    assert results.record(0) == first and first.scenario.hand.model == "flick"
    assert Replay(first).warning is None
    assert cli(*shlex.split(results.command)[1:-1], "new.sqlite", "--workers", 1).code == 0
    assert stacko.load("new.sqlite").record(1).log == results.record(1).log


def test_a_released_file_gains_the_new_columns_and_loses_nothing(cli, old):
    before = stacko.load(old)
    games, moves = before.games, before.moves
    assert old.read_bytes() == (SAMPLES / "experiment-jenga-v1.sqlite").read_bytes()
    assert list(moves["fell"]) == list(moves["move"].shift(-1).eq("fall").fillna(False))
    assert moves["fell"].sum() == 1
    assert games["rate_hz"].isna().all() and moves[["load_n", "restless"]].isna().all(axis=None)

    assert cli(*RELEASED.split(), "--games", 2).code == 0
    after = stacko.load(old)
    assert after.games[:1].equals(games) and after.moves[: len(moves)].equals(moves)
    record = after.record(1)
    assert record == stacko.play(record.scenario, seed=record.seed)
    assert after.games["rate_hz"][1] == record.rate_hz > 0
    assert after.moves.query("game == 1")["restless"].notna().all()
    with closing(sqlite3.connect(old)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        assert connection.execute("SELECT sum(fell) FROM moves").fetchone() == (2,)


def test_a_migration_that_is_cut_short_leaves_the_released_columns(old, monkeypatch):
    def add_and_stop(connection, kind):
        migration.add_new_columns(connection, kind)
        raise KeyboardInterrupt

    monkeypatch.setattr(writer, "add_new_columns", add_and_stop)
    with pytest.raises(KeyboardInterrupt):
        stacko.run("jenga", out=old, settings={"tower.layers": 3}, games=2, workers=1)
    with closing(sqlite3.connect(old)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        assert "fell" not in [row[1] for row in connection.execute("PRAGMA table_info(moves)")]


@pytest.mark.parametrize("asked", ["version=2", "hand.model=human"])
def test_version_2_is_not_mixed_into_it(cli, old, asked):
    ran = cli(*RELEASED.split(), "--games", 2, "--set", asked)
    assert ran.code == 2 and "hand.model: flick in the file, human now" in ran.err
    assert old.read_bytes() == (SAMPLES / "experiment-jenga-v1.sqlite").read_bytes()


def test_a_scenario_object_keeps_its_version():
    results = stacko.run(stacko.load_scenario("ideal", {"version": 1}), **QUICK)
    assert results.record(0).scenario.version == 1


def test_sets_are_swept_from_beside_the_file_stored_and_not_mixed(cli, tmp_path):
    folder, out = tmp_path / "mine", tmp_path / "x.sqlite"
    folder.mkdir()
    (folder / "low.csv").write_text("height_mm\n" + "14\n" * 45)
    plan = folder / "plan.toml"
    plan.write_text('physics.engine = "ideal"\n[sweep]\n"blocks.measured" = ["low.csv", "none"]')
    results = stacko.run(plan, out=out, **QUICK)
    assert results.games["blocks.measured"][0] == str(folder / "low.csv")
    (folder / "low.csv").write_text("height_mm\n" + "14.5\n" * 45)
    with pytest.raises(InputError, match=r"blocks\.height_mm: 14; 15 in the file, 14\.5; 15 now"):
        stacko.run(plan, out=out, **QUICK)
    shutil.rmtree(folder)
    assert stacko.load(out).record(0).scenario.blocks.measured.height_mm == (14,) * 45
    assert cli("report", out, "--to", tmp_path / "x.html").code == 0


def test_a_key_that_measurements_replace_is_not_swept():
    with pytest.raises(InputError, match=r"height_sd_mm cannot be swept"):
        stacko.run("tolerance", settings={"blocks.measured": SAMPLES / "measured-blocks.csv"})
