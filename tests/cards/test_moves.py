import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.cards import CardMove
from stacko.cards.deck import CARDS
from stacko.errors import InputError
from stacko.rules import Colour

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def test_moves_are_read_as_people_type_them():
    assert CardMove.parse("  Play w4  BLUE Uno! ") == CardMove("play", "W4", Colour.BLUE, uno=True)
    assert CardMove.parse("color Red") == CardMove("colour", colour=Colour.RED)


@pytest.mark.parametrize(
    "text",
    ["", "uno", "play", "play W purple", "play R7 swap", "draw 2", "catch", "catch me", "colour"],
)
def test_a_move_that_cannot_be_read_is_bad_input(text):
    with pytest.raises(InputError, match="cannot read"):
        CardMove.parse(text)


@quick
@given(
    st.sampled_from(list(CARDS.values())),
    st.none() | st.sampled_from(Colour),
    st.none() | st.integers(0, 99),
    st.booleans(),
)
def test_plays_round_trip(card, colour, seat, uno):
    move = CardMove("play", card, colour, seat, uno)
    assert CardMove.parse(str(move)) == move


WORDS = ["play", "catch", "misplay", "colour", "draw", "R7", "W", "red", "swap", "2", "uno"]


@quick
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map(" ".join))
def test_any_text_is_a_move_or_bad_input(text):
    try:
        move = CardMove.parse(text)
    except InputError:
        return
    assert CardMove.parse(str(move)) == move
