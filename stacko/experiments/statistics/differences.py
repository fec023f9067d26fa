"""Means, and how they differ between conditions and between the values of one key."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import inf, nan, sqrt
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from stacko import intervals
from stacko.errors import InputError
from stacko.experiments.planning.varied_keys import as_shown
from stacko.experiments.statistics.groups import (
    By,
    Games,
    finished,
    for_each_group,
    groups,
    keys_of,
    length_column,
    require_columns,
    table_of,
    trials_of,
)
from stacko.inputs.spelling import quoted
from stacko.intervals import MISS

# Fewer trials than this all point the same way, by chance alone, more than one time in twenty.
FEWEST_TRIALS = 6


def means(games: Games, *, measure: str | None = None, by: By = None) -> pd.DataFrame:
    """The mean of a column, by default the game's length, with its interval.

    Games that failed are counted in `failed`, and left out of the mean. The mean of a column
    of yes and no, such as a single pull's `fell`, is a share, and has Wilson's interval.

    Args:
        games: `Results`, or a table of games.
        measure: A column of numbers. By default `blocks_moved`, or `length` for cards,
            or `fell` for single pulls.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group: the `games` used, those that `failed`, and the `mean` with its 95% interval
        in `low` and `high`, in the measure's unit.

    Raises:
        InputError: A column is missing, or `measure` does not hold numbers.
    """
    column = measure_column(table_of(games), measure)
    least = -inf if table_of(games)[column].lt(0).any() else 0.0

    def rows(group: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        played = _measured(group, column)
        trials = trials_of(played[column], played["seed"])
        if pd.api.types.is_bool_dtype(group[column]):
            interval = intervals.proportion(trials)
        elif column in ("blocks_moved", "length"):
            stopped = played.loc[played["ending"] == "limit", column]
            interval = intervals.mean_length(trials, stopped.max() if len(stopped) else None)
        else:
            interval = intervals.mean(trials, least)
        yield len(played), len(group) - len(finished(group)), *interval

    return for_each_group(games, by, ["games", "failed", "mean", "low", "high"], rows)


def paired_differences(
    games: Games,
    *,
    measure: str | None = None,
    by: By = None,
    baseline: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Each group's mean less the baseline's, over the seeds that both have played.

    Args:
        games: `Results`, or a table of games.
        measure: A column of numbers. By default `blocks_moved`, or `length` for cards.
        baseline: The value of each column in `by`. By default it is the first group with a game
            that did not fail.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each other group: the `pairs` of trials, and the `difference` with its 95% interval in
        `low` and `high`, in the measure's unit.

    Raises:
        InputError: A column is missing, `measure` does not hold numbers, or no group is `baseline`.
    """
    table, keys = table_of(games), keys_of(games, by)
    column = measure_column(table, measure)
    found = [
        (label, _measured(group, column).astype({column: float}).groupby("seed")[column].mean())
        for label, group in groups(table, keys)
    ]
    # A swept value such as None or a list is text in the table.
    shown = {k: v if isinstance(v, Real) else as_shown(v) for k, v in (baseline or {}).items()}
    chosen = [one for one in found if baseline is None or one[0] in (baseline, shown)]
    if baseline is not None and not chosen:
        raise InputError(f"no group is {quoted(baseline)}; give a value for each of {keys}")
    chosen.sort(key=lambda one: one[1].empty)
    rows = []
    for label, values in found:
        if values is not chosen[0][1]:
            differences = (values - chosen[0][1]).dropna()
            interval = intervals.mean(trials_of(differences, differences.index.to_series()))
            rows.append((*label.values(), len(differences), *interval))
    return pd.DataFrame(rows, columns=[*keys, "pairs", "difference", "low", "high"])


def measure_column(table: pd.DataFrame, measure: str | None) -> str:
    if not isinstance(measure, str | None):
        raise InputError(f"the measure is the name of one column, not {quoted(measure)}")
    column = measure or length_column(table)
    require_columns(table, [column])
    if len(table) and not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"the column {quoted(column)} does not hold numbers")
    return column


def _measured(group: pd.DataFrame, column: str) -> pd.DataFrame:
    return finished(group).dropna(subset=column)


def effects(games: Games, *, measure: str | None = None, by: By = None) -> pd.DataFrame:
    """How much each value of each key changes a mean, on average over the other keys.

    A game is compared only with games that have its seed and its values of the other keys, so
    games that failed or are missing cannot pass one key's effect off as another's. A key's
    baseline is its least number, or else its first value, among the games that did not fail.
    Values that were played with other seeds are compared by their means.

    Args:
        games: `Results`, or a table of games.
        measure: A column of numbers. By default `blocks_moved`, or `length` for cards.
        by: The keys. By default, the columns that tell conditions apart.

    Returns:
        For each `key` and each `value` but its `baseline`: the `trials` that have both, and the
        `difference` with its 95% interval in `low` and `high`, in the measure's unit.

    Raises:
        InputError: A column is missing, or `measure` does not hold numbers.
    """
    table, keys = table_of(games), keys_of(games, by)
    column = measure_column(table, measure)
    rows = [
        (key, *contrast)
        for key in keys
        for contrast in Contrasts(table, column, key, keys).from_baseline()
    ]
    names = ["key", *Contrast._fields]
    found = pd.DataFrame(rows, columns=names, dtype=object)  # each key's values keep their type
    return found.astype({"trials": int, "difference": float, "low": float, "high": float})


class Contrast(NamedTuple):
    baseline: Any
    value: Any
    trials: int
    difference: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        """1 for a clear rise, -1 for a clear fall, or else 0."""
        return int(self.low > 0) - int(self.high < 0) if self.trials >= FEWEST_TRIALS else 0


class Contrasts:
    """Games are paired by seed. Those of runs that had other seeds are compared as they are."""

    def __init__(self, games: pd.DataFrame, column: str, key: str, keys: Sequence[str]) -> None:
        others = [other for other in keys if other != key]
        held = games.groupby(others, dropna=False, observed=True).ngroup() if others else 0
        cells = pd.DataFrame({"held": held, "seed": games["seed"]})
        cells["y"] = finished(games)[column].astype(float)
        found = [
            (label[key], cells.loc[group.index].groupby(["held", "seed"])["y"].mean())
            for label, group in groups(games, [key])
        ]
        if games[key].dtype.kind in "iuf":
            found.sort(key=lambda one: one[0])
        self._means = {value: means for value, means in found if means.notna().any()}
        self.values = list(self._means)  # the least number first, or else in the plan's order

    def from_baseline(self, miss: float = MISS) -> list[Contrast]:
        return [self.between(self.values[0], value, miss) for value in self.values[1:]]

    def between(self, baseline: Any, value: Any, miss: float = MISS) -> Contrast:
        old, new = self._means[baseline], self._means[value]
        if not self._share_seeds(baseline, value):
            return Contrast(baseline, value, *_unpaired(old.dropna(), new.dropna(), miss))
        differences = self.paired(baseline, value)
        trials = trials_of(differences["y"], differences["seed"])
        return Contrast(baseline, value, sum(trials.values()), *intervals.mean(trials, miss=miss))

    def paired(self, baseline: Any, value: Any) -> pd.DataFrame:
        """The `seed` of each pair of games, and their difference in `y`."""
        return (self._means[value] - self._means[baseline]).dropna().reset_index()

    def differ(self, miss: float = MISS) -> bool:
        """Whether the key does anything. If it does not, this is true with chance `miss`."""
        if all(self._share_seeds(self.values[0], value) for value in self.values[1:]):
            table = pd.DataFrame(dict(enumerate(self._means.values())))
            offsets = table.sub(table.mean(axis=1), axis=0).groupby(level="seed").sum()
            return chance_alone(offsets.to_numpy()) <= miss
        pairs = list(combinations(self.values, 2))
        return any(self.between(*pair, miss / len(pairs)).sign for pair in pairs)

    def _share_seeds(self, baseline: Any, value: Any) -> bool:
        """Failed games count here, so that losing many of them does not undo the pairing."""
        old, new = self._means[baseline].index, self._means[value].index
        if old.equals(new):
            return True
        both = old.unique("held").intersection(new.unique("held"))
        old, new = (cells[cells.isin(both, "held")] for cells in (old, new))
        return bool(2 * len(old.intersection(new)) >= min(len(old), len(new)))


def chance_alone(offsets: Any) -> float:
    """The p-value of one test of all the values, from each trial's offsets from its own mean.

    It is Cochran's Q, with Box's degrees of freedom for values whose games are not equally alike.
    """
    sizes = (offsets**2).sum(axis=1)
    if np.count_nonzero(sizes > 1e-18) < FEWEST_TRIALS:
        return 1.0
    # Each sum is over the pairs of different trials, which keeps the estimate fair when few.
    own = (sizes**2).sum()
    overlap = ((offsets.T @ offsets) ** 2).sum() - own
    freedom = min((sizes.sum() ** 2 - own) / max(overlap, 1e-12 * own), offsets.shape[1] - 1)
    return float(chdtrc(freedom, freedom * (offsets.sum(axis=0) ** 2).sum() / sizes.sum()))


def _unpaired(old: pd.Series, new: pd.Series, miss: float) -> tuple[int, float, float, float]:
    """Welch's interval, on the fewer trials, over the values of other keys that both sides have."""
    both = old.index.unique("held").intersection(new.index.unique("held"))
    if both.empty:
        return 0, nan, nan, nan
    levels, variance, counts = [], 0.0, []
    for side in (old, new):
        shared = side[side.index.isin(both, "held")]
        by_held = shared.groupby(level="held")
        parts = (shared - by_held.transform("mean")) / by_held.transform("size") / len(both)
        by_trial = parts.groupby(level="seed").sum()
        levels.append(by_held.mean().mean())
        counts.append(len(by_trial))
        variance += (by_trial**2).sum() * counts[-1] / max(counts[-1] - 1, 1)
    difference, count = float(levels[1] - levels[0]), min(counts)
    reach = intervals.student_t(count, miss) * sqrt(variance)
    return count, difference, difference - reach, difference + reach
