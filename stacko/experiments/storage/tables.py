"""The stored games and moves as tables for pandas, CSV or Parquet, a chunk at a time."""

import io
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Column, Kind
from stacko.experiments.planning.varied_keys import as_shown
from stacko.experiments.storage.database import GAME_KEYS, MOVE_KEYS, SAMPLED, Header, selection
from stacko.experiments.storage.summary import point_labels
from stacko.inputs.plugins import require_extra
from stacko.inputs.saving import MARK

_CHUNK = 20_000
_DTYPES = {"INTEGER": "Int64", "REAL": "float64", "TEXT": "string", "BOOLEAN": "boolean"}

_FORMULA = r"\s*[=+\-@]|[\t\r]"

Write = Callable[[Iterator[pd.DataFrame], Path], None]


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


def writer_for(path: Path) -> Write:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        return _write_csv
    if suffix == ".parquet":
        require_extra("pyarrow.parquet", "parquet")
        return _write_parquet
    raise InputError(f"{path}: the name must end in .csv or .parquet")


class _LineFeeds(io.TextIOWrapper):
    """The csv module quotes a carriage return only if rows end in one. It writes a row a call."""

    def write(self, row: str) -> int:
        return super().write(row.removesuffix("\r\n") + "\n")


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with _LineFeeds(path.open("wb"), encoding="utf-8", newline="") as file:
        for number, chunk in enumerate(chunks):
            _without_formulas(chunk).to_csv(
                file, header=not number, index=False, lineterminator="\r\n"
            )


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """An apostrophe goes before any text that a spreadsheet would take for a formula."""
    for name in table.select_dtypes("string"):
        table[name] = _escaped(table[name])
    return table.rename(columns=dict(zip(table, _escaped(pd.Series(table.columns)), strict=True)))


def _escaped(texts: pd.Series) -> pd.Series:
    return texts.mask(texts.str.match(_FORMULA, na=False), "'" + texts)


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    first = pa.Table.from_pandas(next(chunks), preserve_index=False)
    first = first.replace_schema_metadata({**first.schema.metadata, "stacko": MARK})
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(pa.Table.from_pandas(chunk, first.schema, preserve_index=False))
