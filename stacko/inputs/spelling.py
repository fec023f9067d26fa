"""Words for messages: users' values, counts, and help with a name that is not known."""

from collections.abc import Iterable
from difflib import get_close_matches


def quoted(value: object, limit: int = 60) -> str:
    """A user's value for a message: escaped, and cut short if it is long."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= limit else text[: limit - 3] + "..."


def printable(text: str) -> str:
    """A user's text with its control codes spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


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
