"""Sweeps and samples that cannot change a game, and so would read as "no effect"."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Kind
from stacko.experiments.planning.sample import Ranges
from stacko.experiments.planning.sweep import as_shown

if TYPE_CHECKING:
    from stacko.experiments.planning.plan import Point

Extremes = Sequence[tuple["Point", Any]]  # scenarios that span the plan, each with its point


def ignored_keys(kind: Kind, extremes: Extremes, keys: Iterable[str]) -> dict[str, str]:
    """The keys that count in none of the scenarios, each with what ignores it."""
    found = {key: [kind.ignored_by(scenario, key) for _, scenario in extremes] for key in keys}
    return {key: str(ignoring[0]) for key, ignoring in found.items() if all(ignoring)}


def require_effects(kind: Kind, extremes: Extremes, ranges: Ranges) -> None:
    swept = extremes[0][0].values
    for key, who in ignored_keys(kind, extremes, swept).items():
        raise InputError(
            f"{who} ignores {key}, so a sweep of it would play the same games at every point"
        )
    for key in swept:
        _require_unlike_values(kind, extremes, key)
    unused = ignored_keys(kind, extremes, ranges)
    if ranges and len(unused) == len(ranges):
        key, who = next(iter(unused.items()))
        raise InputError(f"{who} ignores {key}, so the sample could change no game")
    for key in ranges.keys() - unused.keys():
        high = ranges[key][1]
        effects = [kind.in_effect(scenario, key, high) for _, scenario in extremes]
        if all(value != high for value, _ in effects):
            raise InputError(f"the range of {key} cannot reach {high:g}, because {effects[0][1]}")


def _require_unlike_values(kind: Kind, extremes: Extremes, key: str) -> None:
    """Two values may come to the same at some points of a grid, but not at all of them."""
    effects: dict[str, list[Any]] = {}
    reason = ""
    for point, scenario in extremes:
        value, why = kind.in_effect(scenario, key, point.values[key])
        if not kind.ignored_by(scenario, key):
            effects.setdefault(as_shown(point.values[key]), []).append(value)
            reason = why or reason
    firsts: dict[str, str] = {}
    for shown, values in effects.items():
        if (first := firsts.setdefault(repr(values), shown)) != shown:
            raise InputError(
                f"{key} = {first} and {shown} would play the same games, because {reason}"
            )
