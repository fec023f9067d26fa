import copy
import pickle
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

import stacko
from stacko.cases import judge_case
from stacko.errors import InputError
from stacko.lab.bench import AT_REST
from stacko.lab.measurements import rest
from stacko.lab.towers import late_tower, tower_of
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.views.replay.replay import Replay

RAPIER = {"physics.engine": "rapier"}
SHORT = {**RAPIER, "tower.layers": 4, "hand.model": "flick"}
BRIEF = {**SHORT, "limits.max_blocks": 1}
FLAGS = [f"--set={key}={value}" for key, value in SHORT.items()]


@pytest.fixture(scope="module")
def record(with_loose):
    """The last pull leaves a layer only one side block."""
    settings = RAPIER | with_loose("R1 R2 R3\nR4 R1 R2\nR3 R4 R1", "2a")
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        for move in ("probe 2a", "pull 2a", "place b", "pull 2b"):
            game.step(move, stacko.Technique("slide"))
    return game.record()


def test_a_game_is_legal_and_names_its_library(record, tmp_path):
    record.save(tmp_path / "game.json")
    assert judge_case(tmp_path / "game.json").verdict["legal"]
    assert record.ending == "collapse"
    assert record.blocks_fallen is not None
    assert "rapier3d" in record.versions
    assert "pybullet" not in record.versions


def test_a_game_repeats_while_watched_and_its_fall_is_drawn(record):
    frames = []
    with stacko.Game(record.scenario, record.seed) as game:
        game.on_frame = frames.append
        for step in record.steps():
            game.step(*step)
        fell_at = frames[-1]
        game.play_out()
    assert game.record() == record
    assert frames[-1].time_s > fell_at.time_s
    assert frames[-1].centres_mm[:, 2].sum() < fell_at.centres_mm[:, 2].sum()
    assert Replay(record).warning is None


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_goes_on_as_the_game_did(record, copied):
    steps = list(record.steps())
    with stacko.Game(record.scenario, record.seed) as game:
        for step in steps[: len(steps) // 2]:
            game.step(*step)
        with copied(game) as twin:
            for step in steps[len(steps) // 2 :]:
                twin.step(*step)
    assert twin.record() == record


@pytest.mark.parametrize("shortcuts", [True, False])
def test_the_thin_blocks_of_a_layer_feel_loose(shortcuts, tmp_path):
    heights = {"1a": 14.9, "1c": 14.9, "2b": 14.9, "3a": 15.1, "3c": 15.1}
    positions = [f"{layer}{slot}" for layer in range(1, 6) for slot in "abc"]
    rows = "".join(f"{name},{heights.get(name, 15)}\n" for name in positions)
    (tmp_path / "set.csv").write_text(f"position,height_mm\n{rows}")
    settings = {
        **SHORT,
        "tower.layers": 5,
        "physics.shortcuts": shortcuts,
        "blocks.measured": str(tmp_path / "set.csv"),
    }
    with stacko.Game(stacko.load_scenario("classic", settings), 0) as game:
        felt = {name: copy.deepcopy(game).step(f"probe {name}").feel for name in positions[:9]}
    assert [name for name, feel in felt.items() if feel.loose] == ["1a", "1c", "2b", "3b"]


@pytest.mark.parametrize("direction_deg", [0, 90])
def test_a_tower_stays_on_a_slope_just_inside_its_friction_angle(direction_deg):
    result = rest(
        tower_of(*["abc"] * 3),
        0.5,
        blocks=BlockSettings(friction=0.15),  # which holds up to 8.5 degrees
        table=TableSettings(tilt_deg=8, tilt_direction_deg=direction_deg),
        physics=PhysicsSettings(engine="rapier"),
    )
    assert (result.fell, result.tries) == (False, 1)
    assert result.lean_mm + result.drift_mm < 0.1


def test_a_tower_at_rest_does_not_creep():
    tower = late_tower(np.random.default_rng(30), 30)
    result = rest(tower, 1, physics=PhysicsSettings(engine="rapier"))
    assert result.tries == 1
    assert result.drift_mm < AT_REST.within_mm


def test_an_experiment_resumes_only_on_the_same_rapier(tmp_path):
    out, options = tmp_path / "run.sqlite", {"seed": 1, "settings": BRIEF, "workers": 1}
    results = stacko.run("classic", out=out, games=1, **options)
    assert results.games.error.isna().all()
    with closing(sqlite3.connect(out)) as database, database:
        changed = (f'"{results.versions["rapier3d"]}"', '"0.1"')
        database.execute("UPDATE run SET value = replace(value, ?, ?)", changed)
    with pytest.raises(InputError, match="rapier3d's version"):
        stacko.run("classic", out=out, games=2, **options)


@pytest.mark.parametrize(
    "command",
    [
        ["play", *FLAGS],
        ["play", "--web", "--port", "0", *FLAGS],
        ["run", "classic", "--out", "run.sqlite", *FLAGS],
        ["stability", "tower.txt", "--tilt", FLAGS[0]],
        ["advise", "tower.txt", "--simulate", "1", FLAGS[0]],
        ["validate", "--engine", "rapier"],
    ],
    ids=lambda command: " ".join(command[:2]),
)
def test_without_rapier_a_command_says_how_to_install_it(cli, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapier3d", None)
    monkeypatch.delitem(sys.modules, "stacko.physics.sim.rapier", raising=False)
    monkeypatch.delattr("stacko.physics.sim.rapier", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tower.txt").write_text("R1 G2 B3\nY4 R2 G3\nB1 Y2 R3\n")
    ran = cli(*command)
    assert (ran.code, ran.out) == (2, "")
    assert 'pip install ".[rapier]"' in ran.err
    assert [path.name for path in tmp_path.iterdir()] == ["tower.txt"]
