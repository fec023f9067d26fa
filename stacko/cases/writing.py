"""Case files as text, laid out for a person to edit."""

import json
from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import Any

from stacko.inputs.cases import CASE_VERSION
from stacko.inputs.spelling import printable
from stacko.rules import Move, State
from stacko.settings import Section

_WIDTH = 98


def case_text(
    notes: Iterable[str], keys: Mapping[str, Any], rules: Section, expect: Mapping[str, Any]
) -> str:
    lines = [f"# {line}" for note in notes for line in wrap(printable(note), _WIDTH)]
    lines += _assignments({"version": CASE_VERSION, **keys})
    if options := rules.model_dump(mode="json", exclude_defaults=True):
        lines += ["", "[rules]", *_assignments(options)]
    return "\n".join([*lines, "", "[expect]", *_assignments(expect), ""])


def tower_keys(start: State, moves: Sequence[Move]) -> dict[str, Any]:
    """The keys that give the start of a turn, and some moves from there."""
    layers = zip(str(start.tower).splitlines(), range(start.tower.height, 0, -1), strict=True)
    keys = {
        "players": start.players,
        "tower": "".join(f"{layer:<8}  # {number}\n" for layer, number in layers),
        "to_move": start.to_move,
        "direction": start.direction,
        "last": start.last_block and str(start.last_block),
        "colour": start.named_colour,
        "owed": start.owed or None,
        "placed_by": list(start.last_placers) or None,
        "moves": list(map(str, moves)),
    }
    return {key: value for key, value in keys.items() if value is not None}


def as_toml(value: Any) -> str:
    """For our tokens, numbers and lists, JSON is TOML."""
    if isinstance(value, str) and "\n" in value:
        return f'"""\n{value.rstrip()}\n"""'
    return json.dumps("none" if value is None else value, ensure_ascii=False)


def _assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {as_toml(value)}" for key, value in values.items()]
