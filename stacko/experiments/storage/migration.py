"""Files that were written before some of their columns existed.

Reading one changes nothing: a missing column is worked out as it is read. Adding games to one
gives it the columns for good.
"""

import sqlite3
from collections.abc import Sequence

from stacko.experiments.kinds.protocol import Column, Kind
from stacko.experiments.storage.database import format_version


def selection(connection: sqlite3.Connection, table: str, columns: Sequence[Column]) -> str:
    """What to SELECT for these columns, from a file of any version."""
    missing = _missing(connection, table, columns)
    return ", ".join(f"{c.in_older_files} AS {c.name}" if c in missing else c.name for c in columns)


def add_new_columns(connection: sqlite3.Connection, kind: Kind) -> None:
    """Bring a file up to date, inside the caller's transaction."""
    for table, columns in (("games", kind.game_columns), ("moves", kind.move_columns)):
        for column in _missing(connection, table, columns):
            connection.execute(f"ALTER TABLE {table} ADD COLUMN {column.name} {column.type}")
            if column.in_older_files != "NULL":
                connection.execute(f"UPDATE {table} SET {column.name} = {column.in_older_files}")
    connection.execute(f"PRAGMA user_version = {format_version(kind)}")


def _missing(connection: sqlite3.Connection, table: str, columns: Sequence[Column]) -> list[Column]:
    stored = {name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")}
    return [column for column in columns if column.in_older_files and column.name not in stored]
