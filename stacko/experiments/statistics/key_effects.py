"""What each swept key does, on average over the others."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from stacko.experiments import intervals
from stacko.experiments.statistics.groups import (
    By,
    Games,
    groups,
    keys_of,
    sound,
    table_of,
    trials_of,
)
from stacko.experiments.statistics.measures import measure_column


def effects(games: Games, *, measure: str | None = None, by: By = None) -> pd.DataFrame:
    """How much each value of each key changes a mean, on average over the other keys.

    A game is compared only with games that have its seed and its values of the other keys, so
    games that failed or are missing cannot pass one key's effect off as another's. A key's
    baseline is its least number, or else its first value, among the games that did not fail.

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
    played = sound(table).dropna(subset=column).astype({column: float})
    rows = [row for key in keys for row in _rows(played, column, key, keys)]
    names = ["key", "baseline", "value", "trials", "difference", "low", "high"]
    found = pd.DataFrame(rows, columns=names, dtype=object)  # each key's values keep their type
    return found.astype({"trials": int, "difference": float, "low": float, "high": float})


def _rows(played: pd.DataFrame, column: str, key: str, keys: Sequence[str]) -> Iterator[Any]:
    alike = ["seed", *(other for other in keys if other != key)]
    pairs = played.groupby(alike, dropna=False, observed=True).ngroup()
    seeds = played["seed"].groupby(pairs).first()
    means = [
        (label[key], group[column].groupby(pairs[group.index]).mean())
        for label, group in groups(played, [key])
    ]
    if played[key].dtype.kind in "iuf":
        means.sort(key=lambda one: one[0])
    for value, own in means[1:]:
        baseline, base = means[0]
        differences = (own - base).dropna()
        trials = trials_of(differences, seeds[differences.index])
        yield key, baseline, value, sum(trials.values()), *intervals.mean(trials)
