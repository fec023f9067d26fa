import pytest

from stacko.advice import advise, joined_game
from stacko.rules import parse_tower

pytestmark = pytest.mark.usefixtures("round_weights")


def test_a_wild_is_advised_with_the_colour_of_its_reason():
    advice = advise(joined_game(parse_tower("Y3 Y3 Y3\nR2 G3 Y2\nW Y2 -\n- B4 -\nG2 R3 R1")))
    assert list(map(str, advice.moves)) == ["pull 3a", "place b", "colour blue"]
    assert "with blue named, leaves the next player no safe block" in advice.pulls[0].reason


@pytest.mark.parametrize(
    ("block", "players", "sequel"),
    [
        ("R1", 3, "leaves the next player 2 safe blocks"),
        ("RS", 3, "skips a player, and leaves the one after 2 safe blocks"),
        ("RR", 3, "reverses play, and leaves the player before you 2 safe blocks"),
        ("RD", 3, "the next player owes two, and has 2 safe blocks for the first"),
        ("RS", 2, "the next player owes two, and has 2 safe blocks for the first"),
    ],
)
def test_a_reason_says_who_is_left_with_what(block, players, sequel):
    # Of the red blocks, 1a and 1c are safe, and 2b is all that is left of its layer.
    tower = parse_tower(f"Y3 Y3 Y3\n{block} R2 -\nR4 G2 R4")
    pulls = {str(pull.position): pull for pull in advise(joined_game(tower, players=players)).pulls}
    assert pulls["2a"].reason.startswith("Last side block under 3 blocks")
    assert f"; {sequel}" in pulls["2a"].reason


def test_a_pull_has_the_margin_that_statics_gives_it_even_if_it_empties_a_layer():
    tower = parse_tower("Y3 Y3 Y3\nR1 R2 -\n- G2 -")
    margins = {str(pull.position): pull.margin_mm for pull in advise(joined_game(tower)).pulls}
    # Without 2a or 2b, the top layer is over the middle of 2b, or 13 mm beyond the edge of 2a.
    # With nothing under a layer, its margin is minus a block's length.
    assert margins == {"2a": 12.5, "2b": -13, "1b": -75}
