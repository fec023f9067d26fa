"""What each swept key does, on average over the others."""

import pandas as pd

from stacko.experiments.statistics.contrasts import Contrast, Contrasts
from stacko.experiments.statistics.groups import By, Games, keys_of, table_of
from stacko.experiments.statistics.measures import measure_column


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
