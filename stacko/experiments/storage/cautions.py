"""Reasons to trust a run less that only its stored moves can show."""

import sqlite3

from stacko.experiments.kinds.protocol import Kind
from stacko.experiments.storage.database import Header
from stacko.experiments.storage.migration import selection
from stacko.game.cautions import move_cautions
from stacko.physics.abilities import ENGINES

_NEEDED = ("move", "gave_up", "technique", "restless")


def stored_cautions(connection: sqlite3.Connection, header: Header, kind: Kind) -> list[str]:
    """Only simulated games are read, since a run of the others may have millions."""
    columns = [column for column in kind.move_columns if column.name in _NEEDED]
    simulating = [name for name, engine in ENGINES.items() if engine.simulates]
    points = [
        str(number)
        for number, point in enumerate(header.points)
        if point.settings.get("physics", {}).get("engine") in simulating
    ]
    if len(columns) < len(_NEEDED) or not points:
        return []
    slowest, restless = connection.execute(
        "SELECT min(json_extract(technique, '$.speed_mm_s')) "
        "FILTER (WHERE move LIKE 'pull %' OR gave_up), total(restless) "
        f"FROM (SELECT {selection(connection, 'moves', columns)} FROM moves WHERE game IN "
        f"(SELECT game FROM games WHERE point IN ({', '.join(points)})))"
    ).fetchone()
    return move_cautions(slowest, int(restless))
