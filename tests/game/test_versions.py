"""The samples of version 1 were written by the first release."""

import json
from pathlib import Path

import pytest

from stacko.game import Scenario, load_record, load_scenario
from stacko.game.catalogue import EXPERIMENT_TABLES, read_scenario
from stacko.game.record_file import record_from_dict
from stacko.settings import HandSettings
from stacko.views.replay import Replay

SAMPLES = Path(__file__).parents[1] / "samples"
BUNDLED = json.loads((SAMPLES / "bundled-scenarios-v1.json").read_text())


@pytest.mark.parametrize(
    ("given", "model"),
    [
        ({}, "human"),
        ({"version": 1}, "flick"),
        ({"version": 1, "hand": HandSettings(tremor_mm=0)}, "flick"),
        ({"version": 1, "hand": {"model": "human"}}, "human"),
    ],
)
def test_version_1_has_the_flick_unless_it_names_another_hand(given, model):
    scenario = Scenario(**given)
    changed = scenario.with_settings({"hand.tremor_mm": 0.2})
    for one in (scenario, changed, Scenario(**changed.model_dump(mode="json"))):
        assert (one.version, one.hand.model) == (given.get("version", 2), model)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_scenario_can_be_had_as_it_was(name):
    """If this fails, experiment files of version 1 no longer resume with their command."""
    then, now = dict(BUNDLED[name]), load_scenario(name, {"version": 1})
    for table in EXPERIMENT_TABLES:
        assert read_scenario(name).data.get(table) == then.pop(table, None)
    assert now == Scenario(**then | {"name": name, "description": now.description})
    assert load_scenario(name).version == 2


def test_a_simulated_game_of_version_1_replays_and_is_saved_as_such():
    record = load_record(SAMPLES / "record-pybullet-v1.json")
    assert (record.scenario.version, record.scenario.hand.model) == (1, "flick")
    assert record.blocks_moved and Replay(record).warning is None
    assert record_from_dict(record.to_dict()) == record


def test_the_samples_of_version_2_open():
    scenario = load_scenario(SAMPLES / "scenario-v2.toml")
    record = load_record(SAMPLES / "record-v2.json")
    for one in (scenario, record.scenario):
        assert (one.version, one.hand.model, one.hand.reflex_s) == (2, "human", 0.1)
        assert one.blocks.measured.height_mm[:2] == (14.82, 14.61)
    assert Replay(record).warning is None
