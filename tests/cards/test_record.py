import json
from pathlib import Path

import pytest

from stacko import cards
from stacko.errors import InputError

SAMPLES = Path(__file__).parent.parent / "samples"
RECORD = SAMPLES / "cards-record-v1.json"


def test_the_version_1_samples_open():
    record = cards.load_record(RECORD)
    assert any(played.refills for played in record.rounds)
    assert record.to_dict() == json.loads(RECORD.read_text())
    verdict = {"legal": True, "winner": record.winner, "score": record.rounds[-1].score}
    assert cards.check(RECORD) == verdict | {"scores": record.scores}
    scenario = cards.load_scenario(SAMPLES / "cards-scenario-v1.toml")
    assert (scenario.mode, scenario.forget_uno, scenario.rules.partners) == ("match", 0.25, True)


def edited(tmp_path, change):
    data = json.loads(RECORD.read_text())
    change(data)
    (tmp_path / "record.json").write_text(json.dumps(data))
    return tmp_path / "record.json"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(version=2), "upgrade stacko"),
        (lambda data: data.update(format="stacko-record"), "not a card record"),
        (lambda data: data.pop("moves"), "moves is missing"),
        (lambda data: data.update(rounds=[]), "the deal is missing"),
        (lambda data: data["rounds"][0].update(deck="R1"), "not the 108 cards"),
        (lambda data: data["rounds"][0].update(dealer=11), "has no seat"),
        (lambda data: [r.update(refills=["W"]) for r in data["rounds"]], "no recorded refill"),
    ],
)
def test_a_damaged_record_is_bad_input(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        cards.check(edited(tmp_path, change))


def test_an_illegal_move_in_a_record_is_found(tmp_path):
    verdict = cards.check(edited(tmp_path, lambda data: data["moves"].append("draw")))
    assert (verdict["legal"], verdict["move"]) == (False, cards.load_record(RECORD).length + 1)


def test_opening_a_record_imports_no_agent(tmp_path, monkeypatch):
    (tmp_path / "card_trap.py").write_text("raise RuntimeError")
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(tmp_path, lambda data: data["settings"].update(players=["card_trap:Agent"] * 10))
    assert cards.load_record(path).players[0] == "card_trap:Agent"
    assert cards.check(path)["legal"]
