import json
from functools import partial
from math import atan, degrees
from xml.etree import ElementTree

import pytest

import stacko

TOWER = "-  G2 -\nR1 BS Y3\nB4 -  W\nG1 YR x\n"


@pytest.fixture
def run(cli):
    return partial(cli, "stability")


@pytest.fixture
def answer(run):
    def answer(*arguments):
        code, out, err = run(*arguments, "--json")
        assert code == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return answer


@pytest.fixture
def typed(tmp_path):
    def typed(text=TOWER, name="tower.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return typed


@pytest.fixture(scope="module")
def record():
    scenario = stacko.load_scenario("classic", {"physics.engine": "ideal", "players": "safe,safe"})
    return stacko.play(scenario, seed=4)


def test_json_for_a_column(answer, typed):
    found = answer(typed("- x -\n" * 9))
    assert (found["blocks"], found["stands"], found["weakest_layer"]) == (9, True, 1)
    assert (found["margin_mm"], round(found["tip_angle_deg"], 1)) == (12.5, 10.5)
    assert "fell" not in found


def test_settings_change_the_blocks(answer, typed):
    found = answer(typed("- x -\n" * 9), "--set", "blocks.height_mm=30")
    assert found["tip_angle_deg"] == pytest.approx(degrees(atan(12.5 / 135)), abs=1e-3)


def test_a_setting_that_changes_nothing_is_pointed_out(run, typed):
    code, _, err = run(typed(), "--set", "tower.layers=4")
    assert code == 0
    assert "tower make no difference" in err


def test_the_table(run, typed):
    code, out, _ = run(typed())
    rows = [line.split() for line in out.splitlines()]
    assert code == 0
    assert ["4", "-", "G2", "-", "12.5", "59.0°"] in [row[:6] for row in rows]
    assert next(row for row in rows if "B4" in row)[-2:] == ["!", "!"]
    assert "stands, with a margin of 12.5 mm. With the heights of seed 0, it sways at" in out


def test_the_table_has_likely_loads_beside_their_ranges(run, typed):
    _, out, _ = run(typed("x x x\nx x x\nR1 - x"), "--set", "blocks.height_sd_mm=0")
    bottom = next(line for line in out.splitlines() if "R1" in line).split()
    assert bottom[-8:-2] == ["2-4", "2-4", "3", "3", "0", "0"]


def test_a_bump_is_given_in_json_and_drawn(answer, typed, tmp_path):
    flags = ["--bump", "--distance-mm", 1, "--seed", 1, "--plot", tmp_path / "bump.svg"]
    found = answer(typed("- x -\n" * 11), *flags)
    bump = found["bump"]
    assert (bump["fell"], bump["distance_mm"], bump["gave_way"]) == (False, 1, [])
    assert bump["frequency_hz"] == pytest.approx(found["frequency_hz"], rel=0.1)
    assert max(map(abs, bump["trace"]["sway_mm"])) == pytest.approx(bump["sway_mm"], abs=1e-4)
    assert "sway of the top" in (tmp_path / "bump.svg").read_text()


@pytest.mark.parametrize(
    ("text", "reason"),
    [("x x x\nx - -\nx x x", "layer 3 is 13.0 mm past"), ("x x x\n- - -", "under layer 2")],
)
def test_a_tower_that_falls_is_no_error(run, typed, tmp_path, text, reason):
    code, out, _ = run(typed(text), "--plot", tmp_path / "tower.svg")
    assert code == 0
    assert "cannot stand" in out
    assert reason in out
    assert ElementTree.parse(tmp_path / "tower.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--plot", "tower.doc"], "must end in one of .png"),
        (["--plot", "nowhere/tower.png"], "does not exist"),
        (["--plot", "tower.txt"], "an input"),
        (["--amplitude-mm", 2], "add --shake"),
        (["--distance-mm", 2], "add --bump"),
        (["--bump", "--distance-mm", -2], "distance_mm"),
        (["--bump", "--stroke-s", 0], "time of the stroke"),
        (["--direction-deg", 90], "needs --tilt"),
        (["--move", 1, "--set", "blocks.friction=1"], "needs a typed tower"),
        (["--blocks", 1], "--blocks needs a game record"),
        (["--move", 1], "needs a game record"),
        (["--set", "blocks.frction=1"], "did you mean blocks.friction"),
        (["--simulate", -1], "seconds"),
        (["--push", 9], "from 1 to 4"),
    ],
)
def test_bad_flags(run, typed, monkeypatch, flags, message):
    monkeypatch.chdir(typed().parent)
    code, out, err = run("tower.txt", *flags)
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("move", [1, 2, 31])
def test_a_record_gives_the_margin_that_the_game_kept(answer, typed, record, move):
    found = answer(typed(record.to_json(), "game.json"), "--move", move)
    assert found["margin_mm"] == pytest.approx(record.log[move - 1].margin_mm)
    assert found["move"] == move


def test_a_record_starts_full_and_ends_just_before_the_fall(run, answer, typed, record):
    path, last = typed(record.to_json(), "game.json"), len(record.moves) - 2
    assert answer(path, "--move", 0)["margin_mm"] == 37.5
    assert answer(path)["move"] == last
    code, _, err = run(path, "--move", last + 1)
    assert code == 2
    assert f"from 0 to {last}" in err


def test_blocks_counts_placings_where_move_counts_everything(run, answer, typed, record):
    path = typed(record.to_json(), "game.json")
    found = answer(path, "--blocks", 3)
    assert [move.split()[0] for move in record.moves[: found["move"]]].count("place") == 3
    assert record.moves[found["move"] - 1].startswith("place")
    assert found == answer(path, "--move", found["move"])
    for flags, words in (
        (["--blocks", 99], f"--blocks must be from 0 to {record.blocks_moved}"),
        (["--blocks", 1, "--move", 1], "not both"),
    ):
        code, _, err = run(path, *flags)
        assert code == 2 and words in err


def test_a_record_that_plays_out_differently_is_built_square(run, typed, record):
    code, out, err = run(typed(json.dumps({**record.to_dict(), "seed": 5}), "game.json"))
    assert code == 0 and "built square:" in out
    assert "could not be reproduced" in err


@pytest.mark.parametrize(
    ("text", "fell"), [("x x x\n- x -", False), ("x x x\n" * 6 + "x - -", True)]
)
def test_simulate(answer, typed, text, fell):
    found = answer(typed(text), "--simulate", 0.2, "--seed", 3)
    assert (found["fell"], found["stands"], found["seed"]) == (fell, not fell, 3)
    assert (found["drift_mm"] > 0.1) == fell


def test_a_tilt_goes_the_weakest_way_and_finds_a_part_that_is_not_whole_layers(answer, typed):
    # Blocks 1b and 2a tip together, and leave 1c. As whole layers it would bear 58 degrees.
    settings = ["--set", "blocks.friction=1.5", "--set", "blocks.height_sd_mm=0"]
    found = answer(typed("x - -\n- x x"), "--tilt", "--seed", 1, *settings)
    assert found["tip_angle_deg"] == pytest.approx(degrees(atan(12.5 / 15)), abs=1e-3)
    assert (found["tilt"]["direction_deg"], found["tilt"]["slid"]) == (270, False)
    assert found["tilt"]["gave_way"] == ["1b", "2a"]
    assert found["tilt"]["angle_deg"] == pytest.approx(found["tip_angle_deg"], rel=0.05)


def test_each_measurement_is_reported_in_words(run, typed):
    flags = ["--shake", "--amplitude-mm", 0.1, "--frequency-hz", 4, "--push", 2, "--simulate", 0.1]
    code, out, err = run(typed("- x -\n- x -"), *flags, "--direction-deg", 90)
    assert code == 0
    assert "Untouched, it stood" in out
    assert "Shaken at 4 Hz by 0.10 mm (0.006 g), it stood." in out
    assert "Pushed at layer 2 towards +y with 0.029" in out
    assert "block 2b slid on layer 1" in out
    assert "--seed" in err


@pytest.mark.parametrize(
    ("setting", "flags", "warned"),
    [
        ("blocks.friction=1.5", ["--simulate", 0.1], True),
        ("blocks.friction=1.5", [], False),
        ("blocks.friction=0.3", ["--simulate", 0.1], False),
        ("hand.tremor_mm=3", ["--simulate", 0.1], False),
    ],
)
def test_a_simulation_outside_the_validated_range_is_flagged(run, typed, setting, flags, warned):
    code, out, err = run(typed("- x -"), "--set", setting, *flags, "--json")
    assert (code, json.loads(out)["stands"]) == (0, True)
    assert ("is outside the range" in err) == warned
