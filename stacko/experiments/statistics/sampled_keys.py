"""Which of the sampled keys a measure depends on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from stacko.errors import InputError
from stacko.experiments.statistics.differences import measure_column
from stacko.experiments.statistics.groups import Games, finished, require_columns, table_of
from stacko.experiments.statistics.surface import Surface
from stacko.experiments.storage.results import Results
from stacko.inputs.spelling import quoted
from stacko.intervals import student_t

COLUMNS = ["key", "effect", "low", "high", "share"]


def sensitivity(
    games: Games, measure: str | None = None, keys: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """What each sampled key does to a measure, on average over the other keys and any conditions.

    A key whose effect is a peak may have an `effect` of zero, but it has its `share`. Games that
    failed are left out. With too few trials to tell, every number is NaN.

    Args:
        games: `Results`, or any table that has the measure and the keys.
        measure: A column of numbers. By default `blocks_moved`, or `length` for cards,
            or `fell` for single pulls.
        keys: Columns of numbers that vary independently. By default the sampled keys of `Results`.

    Returns:
        For each `key`, the greatest share first: its `effect`, the change in the mean from its low
        end to its high end, with the 95% interval in `low` and `high`; and the `share`, from 0 to
        1, of the measure's variance that the key explains by itself.

    Raises:
        InputError: There are no keys, or a column is missing or does not hold numbers.
    """
    table = table_of(games, needed=())
    ranges, by = (games.sample, games.by) if isinstance(games, Results) else ({}, [])
    names = list(ranges) if keys is None else [keys] if isinstance(keys, str) else list(keys)
    if not names:
        raise InputError("name the keys, as in keys=[...], or give the Results of a sampled run")
    ends = {name: ranges.get(name) for name in names}
    return Sensitivity(table, measure_column(table, measure), ends, by).table


class Sensitivity:
    """`ranges` has each key's ends, or None for the least and the greatest of its values."""

    def __init__(
        self,
        games: pd.DataFrame,
        column: str,
        ranges: Mapping[str, tuple[float, float] | None],
        by: Sequence[str] = (),
    ) -> None:
        self.keys = keys = list(ranges)
        played = _usable(games, column, keys)
        y = played[column].astype(float)
        self._variance = float(y.var())
        if others := [played[name] for name in by if name not in keys]:
            # Otherwise a trial that lacks some of its games would stand out.
            y = y - y.groupby(others, dropna=False, observed=True).transform("mean") + y.mean()
        self._between = max(self._variance - float(y.var()), 0.0)
        x = played[keys].astype(float)
        if "seed" in played and played["seed"].duplicated().any():
            # The games of a trial are not independent, so they make one row.
            trials = played.groupby(["seed", *keys], dropna=False).ngroup()
            x, y = x.groupby(trials).first(), y.groupby(trials).mean()
        self.x, self.y = x.to_numpy(), y.to_numpy()
        self.ranges = {key: ranges[key] or (x[key].min(), x[key].max()) for key in keys}
        can_fit = Surface.can_fit(len(y), len(keys))
        self.surface = Surface(self.x, self.y) if can_fit else None

    @cached_property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame([(key, *self._row(key)) for key in self.keys], columns=COLUMNS)
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    @property
    def conditions_share(self) -> float:
        """Of the variance, what lies between the swept values and the line-ups."""
        return self._between / self._variance if self._variance else 0.0

    @property
    def pairs_share(self) -> float:
        """Of the variance, what pairs of keys explain beyond their own shares."""
        assert self.surface is not None
        if not self.surface.has_pairs:
            return 0.0
        explained = (self.y.var(ddof=1) - self.surface.noise) / self._variance
        return max(float(explained - self.table["share"].sum()), 0.0)

    def clear(self, miss: float) -> list[str]:
        """The keys that matter, in order. It has one that does not with chance `miss`."""
        if (surface := self.surface) is None:
            return []
        ranked = self.table["key"]
        return [k for k in ranked if surface.alone(self.keys.index(k)).chance <= miss / len(ranked)]

    def _row(self, key: str) -> tuple[float, float, float, float]:
        if self.surface is None:
            return nan, nan, nan, nan
        at = self.keys.index(key)
        low, high = self.ranges[key]
        fitted, error = self.surface.change(at, low, high)
        (first, at_low), (last, at_high) = (
            self.surface.line_at_end(at, end) for end in (low, high)
        )
        effect = fitted + last * at_high - first * at_low
        # The interval holds whether the spline or the lines are right.
        answers = fitted, effect, fitted + last - first
        reach = student_t(self.surface.freedom + 1) * error
        share = self.surface.alone(at).variance / self._variance if self._variance else 0.0
        return effect, min(answers) - reach, max(answers) + reach, min(share, 1.0)


def _usable(games: pd.DataFrame, column: str, keys: Sequence[str]) -> pd.DataFrame:
    require_columns(games, keys)
    if column in keys:
        raise InputError(f"{quoted(column)} is the measure, so it cannot be a key too")
    played = (finished(games) if "ending" in games else games).dropna(subset=[column, *keys])
    for name in (column, *keys) if len(played) else ():
        values = played[name]
        if (
            not pd.api.types.is_numeric_dtype(values)
            or not np.isfinite(values.to_numpy(float)).all()
        ):
            raise InputError(f"the column {quoted(name)} does not hold finite numbers")
    return played.reset_index(drop=True)
