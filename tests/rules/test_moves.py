from hypothesis import given
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.rules import Move

WORDS = [
    "pull",
    "probe",
    "place",
    "colour",
    "uno",
    "roll",
    "fall",
    "3b",
    "3d",
    "b",
    "2",
    "-1",
    "red",
    "purple",
    "R1",
    "R2",
    "two-handed",
]


@given(st.text(max_size=12) | st.lists(st.sampled_from(WORDS), max_size=4).map(" ".join))
def test_any_text_is_a_move_or_bad_input(text):
    try:
        move = Move.parse(text)
    except InputError as error:
        assert "cannot read" in str(error)
    else:
        assert str(move).lower() == " ".join(text.lower().split())
