"""A record of a million faults costs no more to refuse than a record of one."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from stacko import load_record
from stacko.errors import InputError
from stacko.game.packing import PackedPoses
from stacko.game.record import _StoredRecord, record_from_dict

SAMPLE = Path(__file__).parents[1] / "samples" / "record-v1.json"
RECORD = json.loads((Path(__file__).parents[1] / "samples" / "record-v3.json").read_text())
BAD = [None] * 1000


def test_a_version_1_record_opens_and_replays(replayed):
    record = load_record(SAMPLE)
    assert record.moves == json.loads(SAMPLE.read_text())["moves"] == replayed(record).moves


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "upgrade"),
        ({"format": "other"}, "not a Stacko record"),
        ({"moves": ["fall"]}, "edited"),
        ({"winner": 9}, "seat"),
        ({"log": [{"move": "fall"}]}, "log item 1.seat is missing"),
    ],
)
def test_a_damaged_record_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        record_from_dict(json.loads(SAMPLE.read_text()) | change)


def test_opening_a_record_imports_no_agent(replayed, tmp_path, monkeypatch):
    (tmp_path / "named_in_a_record.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    data = json.loads(SAMPLE.read_text())
    data["settings"]["players"][0] = "named_in_a_record:Agent"
    assert replayed(record_from_dict(data)).players[0] == "named_in_a_record:Agent"


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (_StoredRecord, RECORD | {"moves": BAD}),
        (_StoredRecord, RECORD | {"log": BAD}),
        (_StoredRecord, RECORD | {"log": [RECORD["log"][0] | {"feel": BAD}]}),
        (_StoredRecord, RECORD | {"settings": {"players": BAD}}),
        (_StoredRecord, RECORD | {"settings": {"tower": {"set": BAD}}}),
        (PackedPoses, RECORD["poses"] | {"sizes_mm": BAD}),
        (PackedPoses, RECORD["poses"] | {"sizes_mm": [BAD]}),
        (PackedPoses, RECORD["poses"] | {"snapshots": BAD}),
        (PackedPoses, RECORD["poses"] | {"loads": [BAD] * 10}),
    ],
)
def test_a_list_is_checked_only_as_far_as_its_first_fault(model, data):
    with pytest.raises(ValidationError) as refused:
        model.model_validate(data)
    assert refused.value.error_count() == 1
