"""A file of a million faults costs no more to refuse than a file of one."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from stacko.cards import CardRecord
from stacko.cards.judge import Case
from stacko.errors import InputError
from stacko.inputs.files import parse_json
from stacko.measured import MeasuredBlocks
from stacko.rules import parse_tower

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


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "[" + "{}," * 3_000_000 + "{}]", "5,000,000 keys, values and brackets"),
        (lambda: json.dumps(dict.fromkeys(range(10_001))), "10,000 keys"),
        (lambda: json.dumps({"moves": ['a "b" ' * 200_000]}), "1,000,000 characters"),
    ],
    ids=["values", "keys", "text"],
)
def test_json_that_no_record_comes_near_is_refused(text, limit):
    with pytest.raises(InputError, match=f"^big.json: .*over the limit of {limit}"):
        parse_json(text(), "big.json")


def test_packed_poses_and_many_short_texts_are_not_too_long():
    data = {"poses": "Ab+/" * 500_000 + "==", "moves": ['say "x" \\' * 10] * 20_000}
    assert parse_json(json.dumps(data), "") == data


def test_a_long_text_with_no_layer_is_not_read_to_its_end():
    with pytest.raises(InputError, match="line 1001: there is no layer yet"):
        parse_tower("words\n" * 100_000)
