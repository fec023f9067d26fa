"""Reading the keys and values of a sweep."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from stacko.errors import InputError
from stacko.inputs.overrides import flattened, parse_value, split_assignment
from stacko.inputs.spelling import british, quoted
from stacko.inputs.validation import plain

Sweep = dict[str, list[Any]]

NULL = "null"  # how None is typed
NOT_SETTINGS = ("game", "version", "name", "description")


def parse_sweeps(assignments: Iterable[str] | None) -> Sweep:
    """Read the `KEY=A,B,...` texts of `--sweep`."""
    sweep: Sweep = {}
    for assignment in assignments or ():
        key, text = split_assignment(assignment, "--sweep")
        if key in sweep:
            raise InputError(f"--sweep names {quoted(key)} twice; list its values once, as A,B")
        sweep[key] = _split_values(key, text)
    return sweep


def _split_values(key: str, text: str) -> list[Any]:
    for attempt in (text, f"[{text}]"):
        if isinstance(values := parse_value(attempt), list):
            return values
        with suppress(ValueError, RecursionError):  # TOML has no null
            if isinstance(values := json.loads(attempt), list):
                return values
    words = text.strip().removeprefix("[").removesuffix("]").removesuffix(",").split(",")
    if not all(word.strip() for word in words):
        raise InputError(f"--sweep {key}: a value is missing in {quoted(text)}")
    return [None if word.strip() == NULL else parse_value(word) for word in words]


def read_sweep(table: object) -> Sweep:
    """A list of values for each dotted key. The keys may be quoted or not."""
    if not isinstance(table, Mapping):
        raise InputError('sweep must be a table, such as "blocks.friction" = [0.2, 0.4]')
    sweep: Sweep = {}
    for typed, values in flattened(table):
        key = british(typed.strip())
        if key in NOT_SETTINGS:
            raise InputError(f"{key} cannot be swept: it is not a setting of the game")
        if key in sweep:
            raise InputError(f"the sweep has {quoted(key)} twice")
        values = plain(values)
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"the sweep of {quoted(key)} must be a list, not {quoted(values)}")
        sweep[key] = [plain(value) for value in values]
        if not sweep[key]:
            raise InputError(f"the sweep of {quoted(key)} has no values")
        if any(isinstance(value, Mapping) for value in sweep[key]):
            raise InputError(f"the sweep of {quoted(key)} lists tables; sweep one key at a time")
        if key == "players" and any(isinstance(v, str) and "," not in v for v in sweep[key]):
            raise InputError(
                "the sweep of players lists counts, such as [2, 4], or whole line-ups, such as "
                '[["safe", "safe"], ["careful", "careful"]]'
            )
    return sweep


def as_typed(value: Any) -> str:
    """A value as `--set` and a scenario file take it."""
    return json.dumps(value, ensure_ascii=False)


def as_shown(value: Any) -> str:
    """A value for a label or a table."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        return ",".join(map(as_shown, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return " / ".join(str(value).splitlines())
