"""Splitting games into conditions, and each condition into trials."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import pandas as pd

from stacko import intervals
from stacko.errors import InputError
from stacko.experiments.kinds.protocol import FAILURES, Row
from stacko.experiments.storage.results import Results
from stacko.inputs.spelling import quoted, suggest

Games: TypeAlias = Results | pd.DataFrame
By: TypeAlias = str | Sequence[str] | None


def table_of(games: Games, needed: Iterable[str] = ("seed", "ending")) -> pd.DataFrame:
    table = games.games if isinstance(games, Results) else games
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"give Results or a table of games, not {quoted(games)}")
    require_columns(table, needed)
    return table if table.index.is_unique else table.reset_index(drop=True)


def require_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in table:
            choices = suggest(str(name), map(str, table.columns))
            raise InputError(f"the games have no column {quoted(name)}; {choices}")


def keys_of(games: Games, by: By) -> list[str]:
    table = table_of(games)
    if by is not None:
        keys = [by] if isinstance(by, str) else list(by)
        require_columns(table, keys)
        return keys
    if isinstance(games, Results):
        return games.by
    if "lineup" not in table:
        return []
    names = list(table.columns)
    swept = names[names.index("seed") + 1 : names.index("lineup")]
    several = table["lineup"].nunique() > 1 and "players" not in swept
    return [*swept, "lineup"] if several else swept


def groups(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Row, pd.DataFrame]]:
    """Each group with its keys' values, in the order of the plan."""
    if keys:
        ordered = table.sort_values("point", kind="stable") if "point" in table else table
        for values, group in ordered.groupby(list(keys), sort=False, dropna=False, observed=True):
            yield dict(zip(keys, values, strict=True)), group
    elif len(table):
        yield {}, table


def for_each_group(
    games: Games, by: By, columns: Sequence[str], rows: Callable[[pd.DataFrame], Iterable[Any]]
) -> pd.DataFrame:
    keys = keys_of(games, by)
    found = [
        (*label.values(), *row)
        for label, group in groups(table_of(games), keys)
        for row in rows(group)
    ]
    return pd.DataFrame(found, columns=[*keys, *columns])


def finished(table: pd.DataFrame) -> pd.DataFrame:
    """The games that were played to an end."""
    return table[~table["ending"].isin(list(FAILURES))]


def length_column(table: pd.DataFrame) -> str:
    """What a game's mean is of by default: its length, or whether a single pull fell."""
    return next(
        (name for name in ("blocks_moved", "length", "fell") if name in table), "blocks_moved"
    )


def trials_of(values: pd.Series, seeds: pd.Series) -> intervals.TrialCounts:
    """Games with one seed start alike, so they count as one trial."""
    totals = values.astype(float).groupby(seeds).agg(["sum", "size"])
    return Counter(zip(totals["sum"].tolist(), totals["size"].tolist(), strict=True))


def share_of(hits: pd.Series, table: pd.DataFrame) -> tuple[int, int, float, float, float]:
    """The games, the hits among them, and the share with its interval."""
    hits = hits.fillna(False).astype(bool)
    return len(hits), int(hits.sum()), *intervals.proportion(trials_of(hits, table["seed"]))
