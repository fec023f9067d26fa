"""A record of a million faults costs no more to refuse than a record of one."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from stacko.game.packing import PackedPoses
from stacko.game.record import _StoredRecord

RECORD = json.loads((Path(__file__).parents[1] / "samples" / "record-v3.json").read_text())
BAD = [None] * 1000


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
