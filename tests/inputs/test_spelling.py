import pytest

from stacko.inputs.spelling import letters_in, printable

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
ONE_LETTER = [
    FAMILY,
    SCOTLAND,
    "\U0001f469\U0001f3fd\u200d\U0001f680",  # an astronaut, with a skin tone
    "\U0001f3f3\ufe0f\u200d\U0001f308",  # the rainbow flag
    "\U0001f1ee\U0001f1ea",  # Ireland's
    "\U0001fae9",  # newer than Python 3.11
    "e\u0308",
]


@pytest.mark.parametrize("letter", ONE_LETTER)
def test_a_joined_emoji_is_one_printable_letter(letter):
    assert printable(f"a{letter}") == f"a{letter}" and letters_in(letter * 3) == 3


@pytest.mark.parametrize("code", ["\x1b", "\x9b", "\u202e", "\u200d", "\ud800", "\U000e0067"])
def test_what_is_invisible_or_drives_a_terminal_is_spelled_out(code):
    assert printable(f"a{code}b") == f"a{ascii(code)[1:-1]}b"
