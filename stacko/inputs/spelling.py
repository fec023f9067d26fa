"""Words for messages: users' values, counts, and help with a name that is not known."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

# Python calls these unprintable: what joins letters or emoji, the tags that spell a flag, and
# emoji that are newer than it is.
_PART_OF_A_LETTER = re.compile(
    "(?<=[^\x00-\x7f])[\u200c\u200d\U000e0020-\U000e007f]|[\U0001f300-\U0001faff]"
)
# What adds no letter: accents, skin tones, tags, and an emoji that is joined to the last.
_ADDS_NO_LETTER = re.compile(
    "[\u0300-\u036f\u20e3\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]|\u200d."
)
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")


def quoted(value: object, limit: int = 60) -> str:
    """A user's value for a message: escaped, and cut short if it is long."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def printable(text: str) -> str:
    """A user's text with its control codes spelled out, so that it cannot drive a terminal."""
    return "".join(
        c if c.isprintable() or c == "\n" or _PART_OF_A_LETTER.match(text, at) else ascii(c)[1:-1]
        for at, c in enumerate(text)
    )


def letters_in(text: str) -> int:
    """The length that a reader would give, to whom a joined emoji or a flag is one letter."""
    return len(_FLAG.sub("F", _ADDS_NO_LETTER.sub("", text)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    known = {choice.lower(): choice for choice in choices}
    typed = word[:100].lower()
    close = get_close_matches(typed, known, n=1, cutoff=0.7)
    longer = [choice for choice in known if len(typed) > 2 and choice.startswith(typed)]
    return next((known[choice] for choice in close + longer), None)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message: the nearest valid spelling, if there is one, and all the choices."""
    known = list(choices)
    guess = nearest(word, known)
    listing = ", ".join(known)
    return f"did you mean {guess}? The choices are {listing}" if guess else f"choose from {listing}"


def british(word: str) -> str:
    """Input may spell `colour` as `color`."""
    return word.replace("color", "colour")
