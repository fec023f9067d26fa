from pathlib import Path

import pytest

from stacko.errors import InputError
from stacko.game import Scenario, load_scenario
from stacko.inputs.validation import dotted_keys

ROOT = Path(__file__).parents[2]


def test_classic_spells_out_the_defaults():
    classic = load_scenario("classic")
    assert classic == Scenario(name="classic", description=classic.description)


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


def test_color_is_accepted():
    assert load_scenario("classic", {"rules.draw_two": "Color"}).rules.draw_two == "colour"
