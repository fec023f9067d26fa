import tomllib
from pathlib import Path

import pytest

from stacko.cases import find_difference, judge_case


@pytest.mark.parametrize(
    ("name", "key", "moves"),
    [
        ("NoBlue", "pullable", 0),
        ("ThreeDown", "in_reach", 0),
        ("FromTheRight", "slots", 1),  # a block must be in hand
        ("FoursOweThree", "owed", 2),  # and here it must be placed
    ],
)
def test_the_case_is_as_short_as_can_be_and_tells_the_rules_apart(family, name, key, moves):
    text = find_difference("standard", family(name), games=40, seed=0)
    case = tomllib.loads(text)
    assert (len(case["moves"]), case["rules"]["house"]) == (moves, f"family:{name}")
    assert len(case["tower"].splitlines()) <= 4
    Path("case.toml").write_text(text)
    assert judge_case("case.toml", family(name)).passed
    assert key in judge_case("case.toml", "standard").differences


def test_a_rule_for_penalties_alone_is_found(family):
    class FreePenalty(family("HouseRules")):
        def fits(self, state, block):
            return state.penalty_left > 0 or super().fits(state, block)

    moves = tomllib.loads(find_difference("standard", FreePenalty, games=20, seed=0))["moves"]
    assert moves[0].endswith("two-handed") and moves[1].startswith("uno")
