"""Parsing JSON in bounded memory. A few bytes of it can become a Python object of hundreds."""

import json
import re
from typing import Any

MAX_MARKS = 5_000_000  # the longest record of either game has about half as many
MAX_KEYS = 10_000
MAX_TEXT = 1_000_000  # any text but packed poses may be split into words

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BASE64 = re.compile(r'"(?:[A-Za-z0-9+/=]++|\\/)*+"')


class TooLargeError(ValueError):
    """The JSON may be valid, but no record is so large."""


def load_json(text: str) -> Any:
    """As `json.loads`, but it raises only ValueError."""
    if sum(map(text.count, "{[:,")) > MAX_MARKS:
        raise TooLargeError(f"it is over the limit of {MAX_MARKS:,} keys, values and brackets")
    if any(map(_is_too_long, _STRING.finditer(text))):
        raise TooLargeError(f"a text in it is over the limit of {MAX_TEXT:,} characters")
    try:
        return json.loads(text, object_hook=_not_too_wide)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _is_too_long(string: re.Match[str]) -> bool:
    return len(string[0]) > MAX_TEXT and not _BASE64.fullmatch(string[0])


def _not_too_wide(table: dict[str, Any]) -> dict[str, Any]:
    # pydantic would keep a complaint about every key.
    if len(table) > MAX_KEYS:
        raise TooLargeError(f"an object in it is over the limit of {MAX_KEYS:,} keys")
    return table
