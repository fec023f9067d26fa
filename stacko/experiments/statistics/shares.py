"""Shares of games: who wins or topples, how games end, and why and where towers fall."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import pandas as pd

from stacko.errors import InputError
from stacko.experiments.statistics.groups import (
    By,
    Games,
    finished,
    for_each_group,
    keys_of,
    require_columns,
    share_of,
    table_of,
)
from stacko.game.record import CAUSES
from stacko.inputs.spelling import quoted

Of = Literal["seat", "agent"]


def win_rates(games: Games, *, of: Of = "seat", by: By = None) -> pd.DataFrame:
    """The share of its games that each seat or agent won. Games that failed are left out.

    An agent with several seats wins if any of them does. `even` is the share that it would have
    if every seat were as likely to win as any other.

    Args:
        games: `Results`, or a table of games.
        of: Whether a row is a seat, counted from 1, or an agent.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and seat or agent: its `games`, `wins`, `even` and `rate`, from 0 to 1, with
        its 95% interval in `low` and `high`.

    Raises:
        InputError: `of` is bad, or a column that is needed is missing.
    """
    winners = ["winner", "partner"] if "partner" in table_of(games) else ["winner"]
    return _rates(games, of, by, winners, "wins")


def topple_rates(games: Games, *, of: Of = "seat", by: By = None) -> pd.DataFrame:
    """As `win_rates`, for the seat or agent that the fall was charged to.

    A game lost because no block matched has a `toppler` too, but nothing fell, so it is no topple.

    Args:
        games: `Results`, or a table of games.
        of: Whether a row is a seat, counted from 1, or an agent.
        by: The columns to group by. By default, those that tell conditions apart.

    Returns:
        For each group and seat or agent: its `games`, `topples`, `even` and `rate`, from 0 to 1,
        with its 95% interval in `low` and `high`.

    Raises:
        InputError: `of` is bad, or a column that is needed is missing.
    """
    table = table_of(games)
    require_columns(table, ["toppler"])
    falls = table.assign(toppler=table["toppler"].where(table["ending"].isin(["collapse"])))
    return _rates(falls, of, keys_of(games, by), ["toppler"], "topples")


def _rates(games: Games, of: Of, by: By, seat_columns: list[str], count: str) -> pd.DataFrame:
    if of not in ("seat", "agent"):
        raise InputError(f"of is seat or agent, not {quoted(of)}")
    require_columns(table_of(games), ["seating", *seat_columns])

    def rows(group: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
        parts: dict[Any, list[pd.DataFrame]] = {}
        for seating, seated in finished(group).groupby("seating", sort=False):
            names = seating.split(",")
            holders = names if of == "agent" else list(range(1, len(names) + 1))
            for holder in dict.fromkeys(holders):
                seats = [seat for seat, other in enumerate(holders, start=1) if other == holder]
                part = _outcomes(seated[seat_columns], seats, len(names))
                parts.setdefault(holder, []).append(part.assign(seed=seated["seed"]))
        for holder, found in parts.items():
            played = pd.concat(found)
            yield holder, *share_of(played["hit"], played), played["even"].mean()

    return for_each_group(games, by, [of, "games", count, "rate", "low", "high", "even"], rows)


def _outcomes(winners: pd.DataFrame, seats: list[int], players: int) -> pd.DataFrame:
    """For each game, whether these seats won it, and their chance if all seats were equal."""
    named = winners.notna().sum(axis=1)
    pairs = players // 2  # partners sit opposite each other
    even = {0: 0.0, 1: len(seats) / players, 2: len({seat % pairs for seat in seats}) / pairs}
    return pd.DataFrame({"hit": winners.isin(seats).any(axis=1), "even": named.map(even)})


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
