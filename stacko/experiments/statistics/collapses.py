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
    """The share of all games, failed ones too, that had each ending."""
    return _shares(games, by, "ending", "games")


def causes(games: Games, *, by: By = None) -> pd.DataFrame:
    """The share of collapses that had each cause."""
    return _shares(games, by, "cause", "collapses", list(CAUSES))


def failed_layers(games: Games, *, by: By = None) -> pd.DataFrame:
    """The share of collapses in which each layer was the one that stopped carrying."""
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
