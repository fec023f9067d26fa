"""Settings given one at a time by a dotted key, as `--set blocks.friction=0.4` does."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from stacko.errors import InputError
from stacko.inputs.files import MAX_DEPTH, check_nesting
from stacko.inputs.spelling import british, quoted

_FORMS = {"--sweep": ("A,B", "0.2,0.4"), "--sample": ("LOW:HIGH", "0.15:0.6")}


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself, so that words need no quotes."""
    check_nesting(text, f"the value {quoted(text)}")
    try:
        parsed = tomllib.loads(f"value = {text.strip()}")
    except ValueError:
        return text.strip()
    return parsed["value"] if len(parsed) == 1 else text.strip()


def split_assignment(text: str, flag: str = "--set") -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        form, example = _FORMS.get(flag, ("VALUE", "0.4"))
        raise InputError(
            f"{flag} takes KEY={form}, such as blocks.friction={example}, not {quoted(text)}"
        )
    return british(key.strip()), value


def parse_overrides(assignments: Iterable[str] | None) -> dict[str, Any]:
    """Read the `KEY=VALUE` texts of `--set`. The last value given for a key counts."""
    return {key: parse_value(value) for key, value in map(split_assignment, assignments or ())}


def flattened(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in nested tables, with its dotted key."""
    for key, value in tables.items():
        if f"{prefix}{key}".count(".") > MAX_DEPTH:
            raise InputError(
                f"the key {quoted(f'{prefix}{key}')} is nested over the limit of {MAX_DEPTH} levels"
            )
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def apply_overrides(data: Mapping[str, Any], overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    """A copy of `data` with the overrides in it. They may be dotted keys or nested tables."""
    changed = dict(data)
    for key, value in flattened(overrides or {}):
        *tables, name = british(key).split(".")
        table = changed
        for part in tables:
            inner = table.get(part, {})
            if not isinstance(inner, Mapping):
                raise InputError(f"cannot set {quoted(key)}: {part} is not a table")
            table[part] = dict(inner)
            table = table[part]
        table.pop(name.replace("colour", "color"), None)
        table[name] = value
    return changed


def split_names(text: str) -> list[str]:
    """The names in `careful,safe`, as `--players` takes them."""
    names = [name.strip() for name in text.strip().removesuffix(",").split(",")]
    if not all(names):
        raise InputError(f"a name is missing in {quoted(text)}; write it like careful,safe")
    return names
