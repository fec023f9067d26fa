"""How games end, and why and where towers fall."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from stacko.experiments.statistics.groups import (
    By,
    Games,
    for_each_group,
    require_columns,
    share_of,
    table_of,
)
from stacko.game.record import CAUSES


def endings(games: Games, *, by: By = None) -> pd.DataFrame:
    """The share of all games, failed ones too, that had each ending.

    Args:
        games: `Results`, or a table of games.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and `ending`: the number of `games`, the `count` among them, and its `share`,
        from 0 to 1, with its 95% interval in `low` and `high`.

    Raises:
        InputError: A column that is needed is missing.
    """
    return _shares(games, by, "ending", "games")


def causes(games: Games, *, by: By = None) -> pd.DataFrame:
    """The share of collapses that had each cause.

    Args:
        games: `Results`, or a table of games.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and `cause`: the number of `collapses`, the `count` among them, and its
        `share`, from 0 to 1, with its 95% interval in `low` and `high`.

    Raises:
        InputError: A column that is needed is missing.
    """
    return _shares(games, by, "cause", "collapses", list(CAUSES))


def failed_layers(games: Games, *, by: By = None) -> pd.DataFrame:
    """The share of collapses in which each layer was the one that stopped carrying.

    Args:
        games: `Results`, or a table of games.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and `failed_layer`, counted from 1 at the bottom: the number of `collapses`,
        the `count` among them, and its `share`, from 0 to 1, with its 95% interval in `low` and
        `high`.

    Raises:
        InputError: A column that is needed is missing.
    """
    return _shares(games, by, "failed_layer", "collapses")


def _shares(
    games: Games, by: By, column: str, whole: str, values: Sequence[Any] | None = None
) -> pd.DataFrame:
    require_columns(table_of(games), [column])

    def rows(group: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        known = group[["seed", column]].dropna()
        for value in values or sorted(known[column].unique()):
            label = value if isinstance(value, str) else int(value)
            yield label, *share_of(known[column] == value, known)

    return for_each_group(games, by, [column, whole, "count", "share", "low", "high"], rows)
