"""The stored games and moves as pandas tables, a chunk at a time."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

import pandas as pd

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Column, Kind
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.storage.database import GAME_KEYS, MOVE_KEYS, SAMPLED, Header
from stacko.experiments.storage.migration import selection
from stacko.experiments.storage.summary import point_labels

_CHUNK = 20_000
_DTYPES = {"INTEGER": "Int64", "REAL": "float64", "TEXT": "string", "BOOLEAN": "boolean"}


def game_chunks(
    connection: sqlite3.Connection, header: Header, kind: Kind
) -> Iterator[pd.DataFrame]:
    labels = _labels(header)
    if kind.name == "single-pull":  # no agent plays it
        labels = labels.drop(columns=["lineup", "seating"])
    agents = pd.Series(
        {
            _seat_key(number, seat): name
            for number, point in enumerate(header.points)
            for seat, name in enumerate(point.players, start=1)
        },
        dtype="string",
    )
    columns = (SAMPLED, *kind.game_columns) if header.sample else kind.game_columns
    for games in _chunks(connection, "games", GAME_KEYS, columns, "game"):
        if header.sample:
            games = _with_samples(games, header)
        for offset, key in enumerate(labels):
            games.insert(len(GAME_KEYS) + offset, key, labels[key].array.take(games["point"]))
        for role in ("winner", "toppler"):
            if role in games:
                seats = _seat_key(games["point"], games[role].fillna(0).astype("int64"))
                games[f"{role}_agent"] = agents.reindex(seats).array
        games["error"] = games.pop("error")
        yield games


def move_chunks(
    connection: sqlite3.Connection, header: Header, kind: Kind
) -> Iterator[pd.DataFrame]:
    return _chunks(connection, "moves", MOVE_KEYS, kind.move_columns, "game, number")


def _with_samples(games: pd.DataFrame, header: Header) -> pd.DataFrame:
    """A column for each sampled key, in place of their JSON."""
    dtypes = {key: type(low) for key, (low, _) in header.sample.items()}
    try:
        rows = [json.loads(text) for text in games.pop(SAMPLED.name)]
        values = pd.DataFrame(rows, columns=list(dtypes)).astype(dtypes)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"the experiment file's sampled values are damaged: {error}") from None
    keys = len(GAME_KEYS)
    return pd.concat([games.iloc[:, :keys], values, games.iloc[:, keys:]], axis=1)


def _seat_key(point: int, seat: int) -> int:
    return 100 * point + seat


def _labels(header: Header) -> pd.DataFrame:
    labels = pd.DataFrame([point_labels(point) for point in header.points])
    for key in labels:
        if not pd.api.types.is_numeric_dtype(labels[key]):
            labels[key] = labels[key].map(as_shown).astype("string")
    return labels


def _chunks(
    connection: sqlite3.Connection,
    table: str,
    keys: Sequence[Column],
    columns: Sequence[Column],
    order: str,
) -> Iterator[pd.DataFrame]:
    """There is always a first chunk, so that an empty table still has its columns."""
    dtypes = {key.name: "int64" for key in keys}
    dtypes |= {column.name: _DTYPES[column.type] for column in columns if column.shown}
    shown = selection(connection, table, [*keys, *(column for column in columns if column.shown)])
    cursor = connection.execute(f"SELECT {shown} FROM {table} ORDER BY {order}")
    rows = cursor.fetchmany(_CHUNK)
    while True:
        yield pd.DataFrame(rows, columns=list(dtypes)).astype(dtypes)
        if not (rows := cursor.fetchmany(_CHUNK)):
            return
