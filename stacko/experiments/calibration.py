"""Which sampled values give games as long as some real ones, and the scenario that has them.

The fit is a synthetic likelihood. One surface through the simulated games gives the mean length at
any values, and another the spread of lengths. Values are then weighed by how likely they make the
real games' mean and spread, allowing for the error of both surfaces.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy.spatial import KDTree
from scipy.special import chdtri
from scipy.stats import qmc

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.experiments.planning.varied_keys import Ranges, spread_over
from stacko.experiments.statistics.groups import finished
from stacko.experiments.statistics.surface import Surface
from stacko.experiments.storage.results import Results
from stacko.inputs.files import PathLike
from stacko.inputs.game_lengths import read_lengths
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.saving import FileKind, head_of
from stacko.inputs.spelling import counted
from stacko.inputs.validation import validate
from stacko.intervals import MISS

_ALWAYS = ("version", "game", "players")


def _sealed(text: str) -> str:
    """With a last line that shows whether anybody has edited the rest."""
    return (
        f"{text}\n# Checksum {crc32(text.encode()):08x}: a later fit never replaces your edits.\n"
    )


def _is_as_written(path: Path) -> bool:
    text = head_of(path, _MOST_BYTES).decode(errors="replace")
    return text == _sealed(text.rpartition("\n# Checksum")[0])


FITTED_SCENARIO = FileKind("a scenario just as stacko calibrate wrote it", _is_as_written)

_MOST_BYTES = 5_000_000  # room for the greatest set of measured blocks
_CANDIDATES = 2**16
_WRONGLY_REFUSED = 0.001  # how often games that do fit may be said not to
_ACTS = 0.01  # how often a key that does nothing may pass for one that does
_INFORMATIVE = 0.85  # an interval must leave out more of the range than this keeps
_LEAST_SPREAD = 0.25  # lengths are whole numbers
_MOST_NEIGHBOURS = 5000
_RESAMPLES, _LONGEST_RESAMPLE = 2000, 200
_END = 0.05  # of a range
_BINS = 40
_EDGE = 0.15  # the height of a bell curve at the ends of its 95% interval


class KeyEstimate(NamedTuple):
    """The numbers are None if nothing fits."""

    key: str
    estimate: float | None
    low: float | None
    high: float | None
    informative: bool


@dataclass(frozen=True)
class Calibration:
    fits: bool
    keys: list[KeyEstimate]
    observed_games: int
    observed_mean: float
    simulated_games: int
    simulated_means: tuple[float, float]  # the least and the greatest that the ranges give
    observed_range: tuple[float, float]  # the shortest game and the longest
    more_varied: bool  # than the simulated games of the values that fit best


def calibrate(results: Results, observed: PathLike) -> Calibration:
    """`observed` is a CSV file of the lengths of real games."""
    kind, name = results._kind, results._file
    if kind.is_share:
        raise InputError(f"{name}: single pulls have no length to fit; run whole games")
    if not results.sample:
        raise InputError(
            f"{name}: no key was sampled, so there is nothing to fit; give stacko run a range, "
            "such as --sample blocks.friction=0.15:0.6"
        )
    if len({point.condition for point in results._header.points}) > 1:
        raise InputError(
            f"{name}: these games vary {' and '.join(results.by)} too, and real games are of one "
            "kind; run the sample with only the settings and the players that they had"
        )
    lengths, played = read_lengths(observed, kind.length), finished(results.games)
    x, y = (played[names].to_numpy(float) for names in (list(results.sample), kind.length))
    return fit(x, y, results.sample, lengths)


def fitted_scenario(results: Results, calibration: Calibration) -> str:
    """The experiment's scenario with the estimates in it, as TOML. There must be a fit."""
    header, point = results._header, results._header.points[0]
    estimates = {one.key: one.estimate for one in calibration.keys}
    games = counted(calibration.observed_games, "real game")
    scenario = results._scenario(point, estimates | {"players": point.lineup})
    settings = dict(flattened(scenario.model_dump(mode="json")))
    for key in [key for key in settings if key not in (*_ALWAYS, *estimates)]:
        # A default that is written out would override a later choice, such as another hand.model.
        without = {other: value for other, value in settings.items() if other != key}
        with suppress(InputError):
            shorter = validate(type(scenario), apply_overrides({}, without))
            settings = without if shorter.model_dump() == scenario.model_dump() else settings
    settings["description"] = f"{header.name}, fitted to the lengths of {games}"
    notes = {
        one.key: f"95% interval: {one.low:.4g} to {one.high:.4g}"
        if one.informative
        else "the games say next to nothing of this"
        for one in calibration.keys
    }
    lines = [f"# Fitted by stacko calibrate to {games}.", *_lines(settings, notes), ""]
    return _sealed("\n".join(lines))


def _lines(settings: dict[str, Any], notes: dict[str, str]) -> Iterator[str]:
    tables: dict[str, list[str]] = {}
    for key, value in settings.items():
        *path, name = key.split(".")
        if value is not None and key != "name":
            note = f"  # {notes[key]}" if key in notes else ""
            text = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
            tables.setdefault(".".join(path), []).append(f"{name} = {text}{note}")
    yield from tables.pop("")
    for table, lines in tables.items():
        yield from ("", f"[{table}]", *lines)


def _fewest_games(keys: int) -> int:
    return max(30, 5 * keys)


def fit(x: Floats, lengths: Floats, ranges: Ranges, observed: Sequence[float]) -> Calibration:
    """`x` has a row for each simulated game, and a column for each key of `ranges`."""
    if len(lengths) < (fewest := _fewest_games(len(ranges))):
        raise InputError(
            f"the experiment has {len(lengths)} finished games, and it takes {fewest} to fit its "
            "keys; a larger --games extends it"
        )
    return Emulator(x, lengths, ranges).fit(np.asarray(observed, float))


class Emulator:
    """The mean and the spread of lengths at candidate values from all over the ranges."""

    def __init__(self, x: Floats, lengths: Floats, ranges: Ranges) -> None:
        self._ranges, self._games = ranges, len(lengths)
        shares = qmc.Sobol(len(ranges), seed=0).random(_CANDIDATES)
        columns = zip(shares.T, ranges.values(), strict=True)
        self._candidates = np.column_stack([spread_over(s, *ends) for s, ends in columns])
        level = Surface(x, lengths)
        spread = Surface(x, np.abs(level.residuals))
        self._acts = [level.acts(k, _ACTS) or spread.acts(k, _ACTS) for k in range(len(ranges))]
        self._level, self._level_error = self._refined(level, x)
        spreads, self._spread_error = spread.predict(self._candidates.astype(float))
        self._level_error += self._roughness(level, x)
        self._spread_error += self._roughness(spread, x)
        # A fitted spread can dip to nothing where the true one is only small.
        floor = max(_LEAST_SPREAD, 0.1 * np.abs(level.residuals).mean())
        self._spread = np.maximum(spreads, floor)
        self._spread_error += (self._spread - spreads) ** 2
        self._shapes = level.residuals / np.maximum(spread.predict(x)[0], floor)

    def fit(self, observed: Floats) -> Calibration:
        misfits, weights = self._weighed(observed)
        fits = bool(misfits.min() <= chdtri(2, _WRONGLY_REFUSED))
        keys = [KeyEstimate(key, None, None, None, False) for key in self._ranges]
        if fits:
            keys = self._estimates(weights)
        means = max(float(self._level.min()), 0.0), float(self._level.max())
        mean, ends = float(observed.mean()), (float(observed.min()), float(observed.max()))
        varied = bool(_deviation(observed) > self._spread[misfits.argmin()])
        return Calibration(fits, keys, len(observed), mean, self._games, means, ends, varied)

    def _refined(self, surface: Surface, x: Floats) -> tuple[Floats, Floats]:
        """With more knots. How far they move the surface counts as an error too."""
        values, errors = surface.predict(self._candidates.astype(float))
        # More knots swing at the ends of a range, so there they say what they do further in.
        inner = np.clip(self._candidates, *np.quantile(x, [_END, 1 - _END], axis=0))
        coarse = surface.predict(inner)[0]
        surface.refine(np.flatnonzero(self._acts))
        fine, fine_errors = surface.predict(inner)
        return values + fine - coarse, np.maximum(errors, fine_errors) + (fine - coarse) ** 2

    def _roughness(self, surface: Surface, x: Floats) -> float:
        """Neighbours' residuals agree by as much as the surface is too smooth to follow."""
        if not any(self._acts):
            return 0.0
        some = x[:_MOST_NEIGHBOURS, self._acts]
        places = some / np.maximum(np.ptp(some, axis=0), 1e-300)
        places += np.random.default_rng(0).normal(0, 1e-6, places.shape)  # to part equal ones
        nearest = KDTree(places).query(places, [2])[1][:, 0]
        agreed = surface.residuals[: len(some)] * surface.residuals[nearest]
        return float(max(agreed.mean() - agreed.std() / sqrt(len(agreed)), 0.0))

    def _weighed(self, observed: Floats) -> tuple[Floats, Floats]:
        """Each candidate's squared distance from the real games, and its share of the posterior."""
        count, spread = len(observed), self._spread
        off = (observed.mean() - self._level) / spread
        # The same two figures for sets of as many games, from a shape with a spread of one.
        size = min(count, _LONGEST_RESAMPLE)
        sets = np.random.default_rng(0).choice(
            self._shapes - self._shapes.mean(), (_RESAMPLES, size)
        )
        roots = np.sqrt(_deviation(sets))
        (of_mean, of_both), (_, of_root) = np.cov(sets.mean(axis=1), roots) * size / count
        of_mean = of_mean + (self._level_error + _LEAST_SPREAD**2 / count) / spread**2
        misfits, widths = off**2 / of_mean, of_mean * spread**2
        if count > 1:
            seen = max(float(_deviation(observed)), _LEAST_SPREAD)
            usual = max(roots.mean(), sqrt(_LEAST_SPREAD / spread.mean()))
            wide = np.sqrt(seen / spread) - usual - off * of_both / of_mean
            of_root = of_root + (self._spread_error + _LEAST_SPREAD**2) / (2 * spread) ** 2
            of_root = of_root - of_both**2 / of_mean
            misfits, widths = misfits + wide**2 / of_root, widths * of_root * spread
        logs = -(misfits + np.log(widths)) / 2
        weights = np.exp(logs - logs.max())
        return misfits, weights / weights.sum()

    def _estimates(self, weights: Floats) -> list[KeyEstimate]:
        middles = [_quantiles(column, weights, [0.5])[0] for column in self._candidates.T]
        # The medians may lie off a curved ridge, and a scenario needs values that fit together.
        likely = self._candidates[weights >= weights.max() / 2]
        spans = np.ptp(self._candidates, axis=0)
        chosen = likely[(((likely - middles) / spans)[:, self._acts] ** 2).sum(axis=1).argmin()]
        found = []
        for at, (key, (least, most)) in enumerate(self._ranges.items()):
            low, high = _interval(self._candidates[:, at], weights, least, most)
            step = isinstance(least, int)
            informative = self._acts[at] and high - low + step < _INFORMATIVE * (
                most - least + step
            )
            estimate = chosen[at] if self._acts[at] else spread_over(0.5, least, most)
            ends = (min(low, estimate), max(high, estimate)) if informative else (least, most)
            value, low, high = map(type(least), (estimate, *ends))
            found.append(KeyEstimate(key, value, low, high, bool(informative)))
        return found


def _deviation(lengths: Floats) -> Floats:
    """The mean distance from the mean, which one odd game sways less than it does the sd."""
    count = lengths.shape[-1]
    distances = np.abs(lengths - lengths.mean(axis=-1, keepdims=True))
    return np.asarray(distances.mean(axis=-1) * sqrt(count / max(count - 1, 1)))


def _quantiles(values: Floats, weights: Floats, shares: Sequence[float]) -> Floats:
    order = np.argsort(values)
    return values[order[np.searchsorted(np.cumsum(weights[order]), shares)]]


def _interval(values: Floats, weights: Floats, least: float, most: float) -> tuple[float, float]:
    """Equal tails, widened to keep likely values: tails alone would cut the edge off a plateau."""
    low, high = _quantiles(values, weights, [MISS / 2, 1 - MISS / 2])
    first, last = _quantiles(values, weights, [MISS / 100, 1 - MISS / 100])
    bins = int(min(_BINS, last - first + 1)) if isinstance(least, int) else _BINS
    heights, edges = np.histogram(values, bins, (first, last), weights=weights)
    likely = np.flatnonzero(heights >= _EDGE * heights.max())
    inside = values[(values >= edges[likely[0]]) & (values <= edges[likely[-1] + 1])]
    low, high = min(low, inside.min()), max(high, inside.max())
    near = 0 if isinstance(least, int) else (last - first) / _BINS
    return least if low <= least + near else low, most if high >= most - near else high
