"""Means, and differences between conditions."""

from collections.abc import Iterator, Mapping
from math import inf
from numbers import Real
from typing import Any

import pandas as pd

from stacko.errors import InputError
from stacko.experiments import intervals
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.statistics.groups import (
    By,
    Games,
    for_each_group,
    groups,
    keys_of,
    length_column,
    require_columns,
    sound,
    table_of,
    trials_of,
)
from stacko.inputs.spelling import quoted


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
        yield len(played), len(group) - len(sound(group)), *interval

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
    column = measure or length_column(table)
    require_columns(table, [column])
    if len(table) and not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"the column {quoted(column)} does not hold numbers")
    return column


def _measured(group: pd.DataFrame, column: str) -> pd.DataFrame:
    return sound(group).dropna(subset=column)
