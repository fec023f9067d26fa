"""What earlier releases wrote. Each folder of samples has the name of the commit that wrote it."""

import json
from pathlib import Path

import pytest

import stacko
from stacko.game import Scenario, load_record, load_scenario
from stacko.game.record import record_from_dict
from stacko.settings import HandSettings

SAMPLES = Path(__file__).parents[1] / "samples"
BUNDLED = json.loads((SAMPLES / "bundled-scenarios-v1.json").read_text())
FLICK = HandSettings(model="flick")
# Each record, and where its positions come from today.
RECORDS = {
    "73395be/ideal-die.json": "exact",
    "73395be/record.json": "square",
    "7c13b0c/record-flick.json": "square",
    "7c13b0c/record-with-poses.json": "poses",
}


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
    changed = Scenario(**given).with_settings({"hand.tremor_mm": 0.2})
    for one in (changed, Scenario(**changed.model_dump(mode="json"))):
        assert (one.version, one.hand) == (2, HandSettings(model=model, tremor_mm=0.2))


def test_the_scenarios_of_earlier_releases_open():
    today = load_scenario("classic").model_dump(exclude={"description"})
    for commit, hand in (("73395be", FLICK), ("7c13b0c", HandSettings())):
        then = load_scenario(SAMPLES / commit / "classic.toml").model_dump(exclude={"description"})
        assert then == today | {"hand": hand.model_dump()}
    for settings in BUNDLED.values():
        game = {key: value for key, value in settings.items() if key not in ("sweep", "experiment")}
        assert Scenario(**game).hand.model == "flick"
    measured = load_scenario(SAMPLES / "scenario-v2.toml")
    for one in (measured, load_record(SAMPLES / "record-v2.json").scenario):
        assert (one.hand.model, one.hand.reflex_s) == ("human", 0.1)
        assert one.blocks.measured.height_mm[:2] == (14.82, 14.61)


@pytest.mark.parametrize("name", ["73395be/record.json", "7c13b0c/record-flick.json"])
def test_an_old_flick_has_none_of_the_delays_and_errors_that_were_stored_with_it(name):
    scenario = load_record(SAMPLES / name).scenario
    assert scenario.hand == FLICK and (FLICK.reflex_s, FLICK.aim_deg) == (0, 0)


def test_another_model_changes_the_keys_that_a_record_lists_for_its_own():
    stored = Scenario(**Scenario(hand={"aim_deg": 5}).model_dump())
    flick = stored.with_settings({"hand.model": "flick"})
    assert flick.hand == HandSettings(model="flick", aim_deg=5)


@pytest.mark.parametrize("name", RECORDS)
def test_an_old_record_opens_whole(name):
    def holds(now, then):
        if isinstance(then, dict):
            return all(holds(now[key], value) for key, value in then.items())
        if isinstance(then, list):
            return all(holds(*pair) for pair in zip(now, then, strict=True))
        return now == then

    then, record = json.loads((SAMPLES / name).read_text()), load_record(SAMPLES / name)
    del then["version"], then["settings"]["version"], then["settings"]["hand"]
    assert holds(json.loads(record.to_json()), then)
    assert record.blocks_fallen is None and record.log[0].disturbed_mm is None
    assert record_from_dict(json.loads(record.to_json())) == record


@pytest.mark.parametrize(("name", "source"), RECORDS.items())
def test_an_old_record_is_replayed_explained_and_analysed(cli, name, source, tmp_path, monkeypatch):
    monkeypatch.setattr("stacko.explaining.trials._WORK", 1)
    monkeypatch.setattr("stacko.advice.ranking.NODES", 50)
    file, record = SAMPLES / name, load_record(SAMPLES / name)
    pulls = [n for n, entry in enumerate(record.log) if entry.move.kind == "pull"]
    commands = {
        "replay": ["--to", tmp_path / "game.html"],
        "explain": ["--json"],
        "stability": ["--json"],
        "advise": ["--json", "--poses", "--move", pulls[1]],
    }
    ran = {command: cli(command, file, *flags) for command, flags in commands.items()}
    for one in ran.values():
        assert one.code == 0, one.err
        assert ("could not be reproduced" in one.out + one.err) == (source == "square")
    why, analysis = (json.loads(ran[command].out) for command in ("explain", "stability"))
    assert why["position"] == analysis["position"] == source
    assert why["move"] == record.moves[-2] and analysis["stands"]
    if source != "square":
        assert analysis["margin_mm"] == pytest.approx(record.log[-3].margin_mm, abs=0.1)
    if source != "exact":  # it was simulated, and nobody counted what fell
        assert "At least one block fell" in " ".join(why["sentences"])
        assert "physics of stacko 0.1.0" in why["warning"]


def test_the_sample_of_version_3_gives_its_last_position_with_no_move_made(monkeypatch):
    monkeypatch.delattr(stacko.Game, "step")
    record = load_record(SAMPLES / "record-v3.json")
    game = record.game(moves=len(record.log) - 2)
    assert record.blocks_fallen is not None and record.poses.standings
    assert stacko.stability.margin_mm(game.arrangement()) == pytest.approx(record.log[-3].margin_mm)
