"""Comparing what the rules say with a case's `[expect]` table."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from stacko.errors import InputError
from stacko.inputs.cases import Verdict, at
from stacko.inputs.spelling import british, quoted, suggest
from stacko.rules import parse_tower

Differences = dict[str, tuple[Any, Any]]  # for each key, what was expected and what was got

_SHARED_KEYS = ("legal", "move", "reason")
_UNORDERED_KEYS = ("pullable", "safe_pulls", "in_reach", "slots", "playable")


class _Nothing:
    """What is got for a key that does not apply, such as the winner of a game that goes on."""

    def __repr__(self) -> str:
        return "nothing"


NOTHING = _Nothing()


def read_expected(table: Mapping[str, Any] | None, keys: Sequence[str]) -> dict[str, Any]:
    """The table with its keys checked, and any tower as we write it."""
    known, expected = [*_SHARED_KEYS, *keys], {}
    for key, value in (table or {}).items():
        if british(key) not in known:
            raise InputError(f"unknown key {quoted(key)} in [expect]; {suggest(key, known)}")
        expected[british(key)] = value
    if "tower" in expected:
        with at("tower in [expect]"):
            if not isinstance(expected["tower"], str):
                raise InputError(f"it must be text in quotes, not {quoted(expected['tower'])}")
            expected["tower"] = str(parse_tower(expected["tower"]))
    return expected


def differences(facts: Verdict, expected: Mapping[str, Any]) -> Differences:
    return {
        key: (wanted, facts.get(key, NOTHING))
        for key, wanted in expected.items()
        if key not in facts or not _agrees(key, facts[key], wanted)
    }


def differences_in_words(found: Differences) -> str:
    return "; ".join(
        f"expected {key} = {shown(wanted)}, got {f'no {key}' if got is NOTHING else shown(got)}"
        for key, (wanted, got) in found.items()
    )


def shown(value: Any) -> str:
    return repr(value) if value is NOTHING else json.dumps(value, default=str)


def _agrees(key: str, actual: Any, wanted: Any) -> bool:
    if key == "reason":  # part of it is enough
        return _plain(wanted) in _plain(actual)
    if key == "tower":  # a typed tower cannot have an empty top layer
        return bool(str(parse_tower(actual)) == wanted)
    if key in _UNORDERED_KEYS and isinstance(wanted, list):
        return sorted(map(_plain, actual)) == sorted(map(_plain, wanted))
    if key == "cards" and isinstance(wanted, list):
        return list(map(_hand, actual)) == list(map(_hand, wanted))
    return _plain(actual) == _plain(wanted)


def _hand(cards: Any) -> list[str]:
    return sorted(_plain(cards).replace(",", " ").split())


def _plain(value: Any) -> str:
    """As text, `None` equals "none", case does not count, and `true` is not 1."""
    return str(value).strip().lower()
