"""Reading the files of earlier releases. They are never changed."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from stacko.experiments.kinds.protocol import Column
from stacko.experiments.storage.database import Header, StoredPoint
from stacko.game.migration import stored_by_0_1


def selection(connection: sqlite3.Connection, table: str, columns: Sequence[Column]) -> str:
    """What to SELECT for these columns, from a file of any version."""
    stored = {name for _, name, *_ in connection.execute(f"PRAGMA table_info({table})")}
    return ", ".join(
        f"{c.in_older_files} AS {c.name}" if c.in_older_files and c.name not in stored else c.name
        for c in columns
    )


def settings_today(header: Header, point: StoredPoint) -> dict[str, Any]:
    is_old = header.game != "cards" and header.versions.get("stacko", "").startswith("0.1.")
    return dict(stored_by_0_1(point.settings) if is_old else point.settings)
