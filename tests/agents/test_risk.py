"""How feels bear on the stated risk."""

from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.advice import advise, joined_game
from stacko.agents import fitted_risk
from stacko.agents.risk import pull_risks
from stacko.errors import InputError
from stacko.game import Felt, Observation, Scenario
from stacko.physics import Feel
from stacko.rules import Position, parse_tower

pytestmark = pytest.mark.usefixtures("round_weights")

STATE = joined_game(parse_tower("R1 R1 R1\n" * 9 + "R1 R1 -"))
TIGHT = Feel(False, 0.15, 0.1, 0.1)


def risks(scenario=None, **felt):
    words = {place: word for word, places in felt.items() for place in places.split()}
    return {str(p.position): p.risk for p in advise(STATE, scenario, felt=words).pulls}


def test_the_risk_of_an_unfelt_block_is_the_mean_over_how_it_may_feel():
    tight = pull_risks(Observation(1, STATE, Scenario()))[Position(3, 1)].tight
    mean = tight * risks(tight="3b")["3b"] + (1 - tight) * risks(loose="3b")["3b"]
    assert risks()["3b"] == pytest.approx(mean)


def test_a_feel_rules_patterns_out(monkeypatch):
    """With all eight alike, a tight centre has 0, 1, 1 or 2 loose sides."""
    monkeypatch.setattr(fitted_risk, "PATTERN_WEIGHTS", (0,) * 10)
    monkeypatch.setattr(fitted_risk, "TOPPLE_WEIGHTS", (0, 0, 0, log(3), 0, 0, 0, 0, 0))
    assert risks(tight="3b")["3b"] == pytest.approx((1 / 2 + 2 * 3 / 4 + 9 / 10) / 4)
    assert risks(tight="3b", loose="3c")["3b"] == pytest.approx((3 / 4 + 9 / 10) / 2)
    assert risks(tight="3a 3b 3c")["3b"] == pytest.approx(1 / 2)


def test_a_feel_tells_only_about_its_own_layer_and_both_sides_are_alike():
    plain, left, right = risks(), risks(loose="3a"), risks(loose="3c")
    assert {at for at in plain if plain[at] != left[at]} == {"3a", "3b", "3c"}
    assert [left[at] for at in ("3a", "3b", "3c")] == pytest.approx(
        [right[at] for at in ("3c", "3b", "3a")], rel=1e-9
    )


def test_an_old_feel_counts_for_less():
    fresh, old = (advise(STATE, felt={Position(3, 1): Felt(TIGHT, age, False)}) for age in (0, 9))
    found = [next(p.risk for p in one.pulls if str(p.position) == "3b") for one in (old, fresh)]
    assert risks()["3b"] < found[0] < found[1] == risks(tight="3b")["3b"]


def test_the_fitted_weights_say_what_mechanics_does(monkeypatch):
    monkeypatch.undo()
    alone, shared = risks(tight="3b", loose="3a 3c"), risks(tight="3a 3b 3c")
    assert alone["3a"] < shared["3a"] < alone["3b"]
    assert shared["3b"] < alone["3b"]
    slow = Scenario().with_settings({"hand.max_speed_mm_s": 150})
    assert risks(slow, tight="3a")["3a"] > risks(tight="3a")["3a"]


@pytest.mark.parametrize(
    ("felt", "message"),
    [
        ({"3b": "wobbly"}, '"loose" or "tight"'),
        ({"3b": True}, '"loose" or "tight"'),
        ({"R1": "loose"}, "such as 3b"),
        ({"3b two-handed": "loose"}, "such as 3b"),
        ({Position(3, 7): "loose"}, "such as 3b"),
        ({"1c": "loose"}, "that slot is empty"),
        ({"11a": "loose"}, "layers are 1 to 10"),
        ({"3b": "loose", "3B": "tight"}, "both loose and tight"),
        (["3b"], "must be a dict"),
    ],
)
def test_a_feel_that_cannot_be_is_refused(felt, message):
    with pytest.raises(InputError, match=message):
        advise(STATE, felt=felt)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text("0123abcdAB -,\n", max_size=4) | st.integers() | st.none())
def test_any_name_is_a_block_or_is_refused(place):
    state = joined_game(parse_tower("R1 R1 R1\nR1 R1 -"))
    try:
        advise(state, felt={place: "tight"})
    except InputError:
        return
    assert "".join(place.lower().split()).lstrip("0") in ("1a", "1b", "2a", "2b", "2c")
