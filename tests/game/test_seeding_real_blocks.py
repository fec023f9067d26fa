import json
import pickle
import shutil
from math import atan, degrees
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stacko
from stacko.errors import InputError
from stacko.game import Game, load_record, load_scenario
from stacko.game.record import record_from_dict
from stacko.lab.towers import tower_of
from stacko.physics.sim.stack import load_tray
from stacko.rules import Position
from stacko.settings import BlockSettings
from stacko.stability import analyse

SAMPLES = Path(__file__).parents[1] / "samples"
SAMPLE = SAMPLES / "measured-blocks.csv"
SHORT = {"tower.layers": 3, "hand.model": "flick", "blocks.measured": str(SAMPLE)}


def tray(blocks, layers=3, seed=0):
    return load_tray(tower_of(*["abc"] * layers), blocks, np.random.default_rng(seed))


def rows(arrangement):
    table = np.column_stack([arrangement.sizes_mm, arrangement.masses_g]).tolist()
    return dict(zip(map(str, arrangement.positions), map(tuple, table), strict=True))


def test_each_spread_is_its_standard_deviation_and_leaves_the_heights_alone():
    spreads = {"length_sd_mm": 0.3, "width_sd_mm": 0.2, "mass_sd_g": 1.5}
    drawn = np.array(list(rows(tray(BlockSettings(**spreads), 100)).values()))
    assert drawn.mean(axis=0) == pytest.approx([75, 25, 15, 10], rel=0.03)
    assert drawn.std(axis=0) == pytest.approx([0.3, 0.2, 0.1, 1.5], rel=0.13)  # 3 standard errors
    assert np.abs(np.corrcoef(drawn.T) - np.eye(4)).max() < 0.2
    heights = 15 + 0.1 * np.random.default_rng(0).standard_normal(300).clip(-3, 3)
    assert drawn[:, 2].tolist() == heights.tolist()


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.floats(0, 1.6), st.floats(0.1, 1))
def test_no_two_blocks_overlap_in_the_tray(seed, width_sd_mm, gap_mm):
    blocks = BlockSettings(width_sd_mm=width_sd_mm, gap_mm=gap_mm, length_sd_mm=5, height_sd_mm=1)
    start = tray(blocks, 30, seed)
    along_x = np.array([[position.layer % 2] for position in start.positions])
    halves = np.where(along_x, start.sizes_mm, start.sizes_mm[:, [1, 0, 2]]) / 2
    apart = np.abs(start.centres_mm[:, None] - start.centres_mm) - (halves[:, None] + halves)
    assert (apart.max(axis=2) > -1e-9)[~np.eye(90, dtype=bool)].all()


def test_measured_blocks_are_placed_or_shuffled_and_each_is_used_once():
    blocks = load_scenario("classic", SHORT).blocks
    box = set(zip(*blocks.measured.columns.values(), strict=True))
    towers = [rows(tray(blocks, seed=seed)) for seed in range(8)]
    for tower in towers:
        assert (tower["1a"], tower["2b"]) == ((74.8, 25.2, 14.61, 17.9), (74.9, 25.0, 14.93, 18.8))
        assert len(set(tower.values()) & box) == 9
    assert len({frozenset(tower.values()) for tower in towers}) > 1
    assert rows(tray(blocks, seed=3)) == towers[3]


def test_a_column_replaces_only_its_own_value_and_spread():
    blocks = load_scenario("jenga", {"blocks.measured": {"height_mm": [14.0, 14.2] * 3}}).blocks
    assert (blocks.height_mm, blocks.height_sd_mm, blocks.mass_sd_g) == (14.1, 0.1, 1.41)
    start = tray(blocks, 2)
    assert sorted(start.sizes_mm[:, 2]) == [14.0] * 3 + [14.2] * 3
    assert len(set(start.masses_g)) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"blocks.measured": {"mass_g": [9, 9]}}, "has 2 blocks, .* measure at least 5"),
        ({"tower.layers": 15, "tower.start": "R1 - R1\nR1 - R1"}, "no block at 2b"),
        ({"blocks.measured": "absent.csv"}, "absent.csv: no such file"),
        ({"blocks.measured": 3}, "name of a CSV file"),
        ({"blocks.measured": {"height_mm": [15], "mass_g": [9, 9]}}, "of one length"),
        ({"blocks.measured": "none", "blocks.mass_sd_g": 3}, "mass_sd_g must be from 0 to 2.5"),
    ],
)
def test_blocks_that_do_not_make_the_tower_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Game(load_scenario("classic", SHORT | change), 0)


def test_a_path_is_relative_to_the_file_that_has_it(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    shutil.copy(SAMPLE, tmp_path / "mine/set.csv")
    (tmp_path / "mine/game.toml").write_text('[blocks]\nmeasured = "set.csv"')
    (tmp_path / "set.csv").write_text("height_mm\n15")
    monkeypatch.chdir(tmp_path)
    assert load_scenario("mine/game.toml").blocks.measured.count == 10
    assert (
        load_scenario("mine/game.toml", {"blocks.measured": "set.csv"}).blocks.measured.count == 1
    )


def test_a_record_keeps_the_measurements_and_opens_no_file(tmp_path):
    path = shutil.copy(SAMPLE, tmp_path)
    record = stacko.play(seed=1, settings=SHORT | {"blocks.measured": path, "limits.max_blocks": 1})
    record.save(tmp_path / "game.json")
    Path(path).unlink()
    again = load_record(tmp_path / "game.json")
    assert again.scenario == record.scenario
    with Game(again.scenario, again.seed) as game:
        assert rows(game.arrangement())["1a"][:3] == (74.8, 25.2, 14.61)
    data = record.to_dict()
    data["settings"]["blocks"]["measured"] = str(SAMPLE)
    with pytest.raises(InputError, match="needs the measurements themselves"):
        record_from_dict(data)


def test_a_record_is_never_written_over_the_measurements(cli, tmp_path):
    path = shutil.copy(SAMPLE, tmp_path)
    ran = cli("play", "ideal", "--set", f"blocks.measured={path}", "--record", path)
    assert ran.code == 2 and Path(path).read_text() == SAMPLE.read_text()


def test_players_are_not_told_which_block_is_where():
    def known(position):
        measured = {"height_mm": [14.8, *[15.0] * 8], "position": [position, *[""] * 8]}
        with Game(load_scenario("classic", SHORT | {"blocks.measured": measured}), 0) as game:
            return game.observation().scenario

    assert known("1a").blocks.measured is None
    assert pickle.dumps(known("1a")) == pickle.dumps(known("2b"))


def test_statics_weighs_each_block(cli, tmp_path):
    """Two layers, with a block of four weights at 2c among blocks of one."""
    (tmp_path / "set.csv").write_text("mass_g,position\n40,2c\n10,\n10,\n10,")
    (tmp_path / "tower.txt").write_text("x x x\n- x -")
    blocks = load_scenario("classic", {"blocks.measured": tmp_path / "set.csv"}).blocks
    analysis = analyse(tower_of("b", "abc"), blocks=blocks)
    assert analysis.layers[1].centre_of_mass_mm[0] == pytest.approx(25.5 * 30 / 60)
    assert analysis.loads[Position(1, 1)][:3] == pytest.approx([0.060 * 9.81] * 3)
    assert analysis.layers[0].tip_angle_deg == pytest.approx(
        degrees(atan(12.5 / ((7.5 * 10 + 22.5 * 60) / 70))), rel=0.02
    )
    ran = cli(
        "stability",
        tmp_path / "tower.txt",
        "--json",
        "--set",
        f"blocks.measured={blocks.measured.file}",
    )
    assert json.loads(ran.out)["loads"]["1b"]["least_n"] == pytest.approx(0.060 * 9.81)
