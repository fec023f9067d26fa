"""The keys that an experiment varies: swept over lists of values, or sampled from ranges."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor, log10
from typing import Any

import numpy as np

from stacko.errors import InputError
from stacko.experiments.kinds.bearing import HARDER_WHEN_LOW
from stacko.inputs.overrides import flattened, parse_value, split_assignment
from stacko.inputs.spelling import british, quoted
from stacko.inputs.validation import plain

Sweep = dict[str, list[Any]]

NULL = "null"  # how None is typed
NOT_SETTINGS = ("game", "version", "name", "description")

# The low and high end of each key. Once they are checked, a whole-number key's are `int`.
Ranges = dict[str, tuple[float, float]]
Values = dict[str, float]

MOST_KEYS = 100
_DIRECTION = "table.tilt_direction_deg"
_BLOCK = 4096  # trials that are drawn at a time
_DIGITS = 6  # of a range's width that a value keeps, so that a table shows it whole


def parse_sweeps(assignments: Iterable[str] | None) -> Sweep:
    """Read the `KEY=A,B,...` texts of `--sweep`."""
    texts = _texts(assignments, "--sweep", "; list its values once, as A,B")
    return {key: _split_values(key, text) for key, text in texts.items()}


def parse_samples(assignments: Iterable[str] | None) -> dict[str, Any]:
    """Read the `KEY=LOW:HIGH` texts of `--sample`."""
    return {key: _split_ends(key, text) for key, text in _texts(assignments, "--sample").items()}


def _texts(assignments: Iterable[str] | None, flag: str, advice: str = "") -> dict[str, str]:
    texts: dict[str, str] = {}
    for assignment in assignments or ():
        key, text = split_assignment(assignment, flag)
        if key in texts:
            raise InputError(f"{flag} names {quoted(key)} twice{advice}")
        texts[key] = text
    return texts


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


def _split_ends(key: str, text: str) -> list[float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise InputError(
            f"--sample {key}: a range is two numbers, LOW:HIGH, such as 0.15:0.6, "
            f"not {quoted(text)}"
        ) from None
    return [low, high]


def read_sweep(table: object) -> Sweep:
    """A list of values for each dotted key."""
    found = _by_key(table, "sweep", "swept", [0.2, 0.4])
    return {key: _values(key, values) for key, values in found.items()}


def read_ranges(table: object) -> Ranges:
    """A pair of numbers for each dotted key."""
    found = _by_key(table, "sample", "sampled", [0.15, 0.6])
    if "players" in found:
        raise InputError("players cannot be sampled: sweep it")
    if len(found) > MOST_KEYS:
        raise InputError(f"the sample has {len(found):,} keys, and the limit is {MOST_KEYS}")
    return {key: _range(key, ends) for key, ends in found.items()}


def _by_key(table: object, noun: str, verb: str, example: list[float]) -> dict[str, Any]:
    """The keys may be quoted or not."""
    if not isinstance(table, Mapping):
        raise InputError(f'{noun} must be a table, such as "blocks.friction" = {example}')
    found: dict[str, Any] = {}
    for typed, value in flattened(table):
        key = british(typed.strip())
        if key in NOT_SETTINGS:
            raise InputError(f"{key} cannot be {verb}: it is not a setting of the game")
        if key in found:
            raise InputError(f"the {noun} has {quoted(key)} twice")
        found[key] = plain(value)
    return found


def _values(key: str, given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"the sweep of {quoted(key)} must be a list, not {quoted(given)}")
    if not (values := [plain(value) for value in given]):
        raise InputError(f"the sweep of {quoted(key)} has no values")
    if any(isinstance(value, Mapping) for value in values):
        raise InputError(f"the sweep of {quoted(key)} lists tables; sweep one key at a time")
    if key == "players" and any(isinstance(v, str) and "," not in v for v in values):
        raise InputError(
            "the sweep of players lists counts, such as [2, 4], or whole line-ups, such as "
            '[["safe", "safe"], ["careful", "careful"]]'
        )
    return values


def _range(key: str, ends: Any) -> tuple[float, float]:
    if not (
        isinstance(ends, list | tuple) and len(ends) == 2 and all(map(_is_number, map(plain, ends)))
    ):
        raise InputError(
            f"the range of {quoted(key)} must be two numbers, such as [0.15, 0.6], "
            f"not {quoted(ends)}"
        )
    low, high = (int(end) if end == int(end) else float(end) for end in ends)
    if low >= high:
        advice = "set the key instead" if low == high else "give the low end first"
        raise InputError(f"the range of {quoted(key)} goes from {low:g} to {high:g}; {advice}")
    return low, high


def _is_number(end: Any) -> bool:
    return isinstance(end, int | float) and not isinstance(end, bool) and abs(end) < 1e15


def spread_over(shares: Any, low: float, high: float) -> Any:
    """Shares from 0 to 1 as values. Each whole number, the ends too, has the same chance."""
    if isinstance(low, int):
        return np.minimum(low + np.floor(shares * (high - low + 1)), high).astype(int)
    digits = _DIGITS - floor(log10(high - low))
    return np.clip(np.round(low + shares * (high - low), min(digits, 300)), low, high)


@dataclass(frozen=True)
class Sample:
    ranges: Ranges

    def at(self, run_seed: int, trial: int) -> Values:
        """A trial's values depend on nothing else, not even on the order of the keys."""
        if not self.ranges:
            return {}
        block, row = divmod(trial, _BLOCK)
        shares = _sobol(len(self.ranges), run_seed, block)[row]
        return self._values(dict(zip(sorted(self.ranges), shares, strict=True)))

    @property
    def middle(self) -> Values:
        return self._values(dict.fromkeys(self.ranges, 0.5))

    @property
    def hardest(self) -> list[Values]:
        """The corner at which a game is least likely to start, its neighbours, and its opposite.

        A tower is weakest along its sides, so the first is also turned to each such tilt in range.
        """
        hard = {key: not key.endswith(HARDER_WHEN_LOW) for key in self.ranges}
        turned = [(), *((key,) for key in hard), tuple(hard)]
        found = self._corners({key: hard[key] != (key in keys) for key in hard} for keys in turned)
        low, high = self.ranges.get(_DIRECTION, (0, 0))
        square = range(floor(low / 90) + 1, ceil(high / 90))[:4]
        return found + [found[0] | {_DIRECTION: 90.0 * quarter} for quarter in square]

    @property
    def corners(self) -> list[Values]:
        """Enough to have any three keys at each choice of their ends: Hadamard's, folded over."""
        rows = range(2 ** len(self.ranges).bit_length())
        highs = (
            {
                key: (row & column).bit_count() % 2 == flip
                for column, key in enumerate(self.ranges, 1)
            }
            for row in rows
            for flip in (0, 1)
        )
        return self._corners(highs)

    def whole_values(self) -> Iterator[Values]:
        """Each value of each whole-number key, which need not take all that lie between two."""
        for key, (low, high) in self.ranges.items():
            if isinstance(low, int) and high - low <= 1000:
                yield from (self.middle | {key: value} for value in range(low, int(high) + 1))

    def _corners(self, highs: Iterable[Mapping[str, bool]]) -> list[Values]:
        found = (tuple((key, self.ranges[key][high]) for key, high in one.items()) for one in highs)
        return [dict(corner) for corner in dict.fromkeys(found)]

    def _values(self, shares: Mapping[str, float]) -> Values:
        return {key: spread_over(shares[key], *ends).item() for key, ends in self.ranges.items()}


@lru_cache(maxsize=4)
def _sobol(keys: int, run_seed: int, block: int) -> Any:
    from scipy.stats import qmc

    sequence = qmc.Sobol(keys, scramble=True, seed=run_seed)
    if block:
        sequence.fast_forward(block * _BLOCK)
    return sequence.random(_BLOCK)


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
