from collections import Counter
from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError
from stacko.game import Game, Scenario, load_scenario
from stacko.inputs.scenario_files import bundled_scenarios, read_scenario
from stacko.inputs.validation import dotted_keys

ROOT = Path(__file__).parents[2]


def dealt(settings, seed=0):
    tower = Game(load_scenario("ideal", settings), seed).tower
    return Counter(str(block) for _, block in tower.items())


def test_classic_spells_out_the_defaults():
    classic = load_scenario("classic")
    assert classic == Scenario(name="classic", description=classic.description)


@pytest.mark.parametrize("name", bundled_scenarios())
def test_each_bundled_scenario_is_valid_and_described(name):
    raw = read_scenario(name)
    assert raw.data["description"]
    if raw.game == "stacko":
        assert load_scenario(name).name == raw.data.get("name", name)


def test_the_manual_lists_every_key():
    pages = (ROOT / "docs/reference" / name for name in ("scenarios.md", "hands.md"))
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [key for key in dotted_keys(Scenario) if f"`{key}`" not in manual] == []


def test_a_version_1_file_opens_and_its_experiment_is_ignored():
    scenario = load_scenario(ROOT / "tests/samples/scenario-v1.toml")
    assert (scenario.name, scenario.players) == ("scenario-v1", ("safe", "random"))
    assert (scenario.blocks.friction, scenario.rules.draw_two) == (0.4, "colour")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"blocks.fricton": 1}, "did you mean blocks.friction"),
        ({"blcks.friction": 1}, "did you mean blocks"),
        ({"friction": 1}, "did you mean blocks.friction"),
        ({"hand.zzz": 1}, "choose from .*hand.tremor_mm"),
        ({"tower.layers": 101}, "tower.layers must be from 2 to 100, not 101"),
        ({"tower.layers": 2.5}, "whole number"),
        ({"tower.layers": True}, "must be a number, not true"),
        ({"blocks.mass_g": float("nan")}, "blocks.mass_g must be"),
        ({"physics.engine": "idael"}, "did you mean ideal"),
        ({"rules.matching": "maybe"}, "true or false"),
        ({"blocks": 3}, "must be a table"),
        ({"players.first": "safe"}, "not a table"),
        ({"players": ["safe"]}, "2 to 10 players, not 1"),
        ({"players": 11}, "2 to 10 players, not 11"),
        ({"tower.set": ["R1", "R9"]}, "'R9'"),
        ({"tower.set": ["R1"] * 7}, "7 blocks.*give tower.layers"),
        ({"tower.start": "R1 R1"}, "tower.start: line 1"),
        ({"tower.start": "R1 R1 R1", "tower.layers": 3}, "leave out layers"),
    ],
)
def test_a_bad_setting_says_what_to_write(settings, message):
    with pytest.raises(InputError, match=message):
        load_scenario("classic", settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [("version = 3\nnew = 1", "upgrade"), ('game = "cards"', "cards play"), ("", "no settings")],
)
def test_a_file_that_is_not_for_us_is_refused(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_scenario(tmp_path / "a.toml")


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean classic"):
        load_scenario("clasic")


def test_color_is_accepted():
    assert load_scenario("classic", {"rules.draw_two": "Color"}).rules.draw_two == "colour"


def test_the_boxed_set():
    faces = ["1", "1", "2", "2", "3", "3", "4", "4", "D", "R", "S"]
    assert dealt({}) == Counter([colour + face for colour in "RYGB" for face in faces] + ["W"])


def test_other_heights_draw_from_the_box_or_open_a_second():
    box, short, tall = dealt({}), dealt({"tower.layers": 5}), dealt({"tower.layers": 18})
    assert (short.total(), tall.total()) == (15, 54)
    assert short < box < tall < box + box


def test_a_set_is_used_whole_unless_layers_are_given():
    assert dealt({"tower.set": "r1, w, w, w, w, g2"}) == {"R1": 1, "G2": 1, "W": 4}
    assert dealt({"tower.set": ["R1"], "tower.layers": 4}) == {"R1": 12}


def test_the_die_edition_has_number_blocks_only():
    assert {token[1] for token in dealt({"rules.edition": "die"})} == set("1234")


def test_the_tower_depends_on_the_seed_and_not_on_who_plays():
    other = {"players": 7, "rules.no_match": "lose", "hand.tremor_mm": 1}
    tower = stacko.play("ideal", seed=4).tower
    assert tower == stacko.play("ideal", seed=4, settings=other).tower
    assert tower != stacko.play("ideal", seed=5).tower
