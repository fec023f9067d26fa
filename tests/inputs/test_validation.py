import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from stacko.cards import CardRecord
from stacko.cards.judge import Case
from stacko.measured import MeasuredBlocks

RECORD = json.loads((Path(__file__).parents[1] / "samples" / "cards-record-v1.json").read_text())
BAD = [None] * 1000


@pytest.mark.parametrize(
    ("model", "data"),
    [
        *((CardRecord, RECORD | {key: BAD}) for key in ("moves", "rounds", "scores", "winners")),
        (CardRecord, RECORD | {"rounds": [RECORD["rounds"][0] | {"refills": BAD}]}),
        (CardRecord, RECORD | {"settings": {"players": BAD}}),
        (Case, {"hands": BAD, "discard": "R1"}),
        (Case, {"hands": [], "discard": "R1", "moves": BAD}),
        (MeasuredBlocks, {"height_mm": BAD}),
        (MeasuredBlocks, {"position": BAD}),
    ],
)
def test_a_list_is_checked_only_as_far_as_its_first_fault(model, data):
    with pytest.raises(ValidationError) as refused:
        model.model_validate(data)
    assert refused.value.error_count() == 1
