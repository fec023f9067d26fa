"""The points of several runs as one plan: which are the same, and what tells the others apart."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any
from zlib import crc32

from stacko.errors import InputError
from stacko.experiments.planning.fingerprints import differ
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.storage.database import Header, StoredPoint
from stacko.experiments.storage.resuming import LABELS
from stacko.inputs.measured_blocks import MEASURED_KEY
from stacko.inputs.overrides import flattened
from stacko.physics.abilities import PACKAGES


def require_comparable(headers: Mapping[str, Header], formats: Mapping[str, int]) -> None:
    """Each mapping is by the name of a file."""
    for (name, one), (other_name, other) in combinations(headers.items(), 2):
        problem = _obstacle(one, other)
        if not problem and formats[name] != formats[other_name]:
            problem = "two releases of stacko wrote them, whose physics differ"
        if problem:
            raise InputError(f"{name} and {other_name} cannot be taken together: {problem}")


def _obstacle(one: Header, other: Header) -> str | None:
    if one.game != other.game:
        return f"one has games of {one.game}, and the other of {other.game}"
    for package in ("stacko", *PACKAGES):
        old, new = one.versions.get(package), other.versions.get(package)
        if old and new and old != new:
            return f"they were played by {package} {old} and {new}, and versions differ in physics"
    if one.sample != other.sample:
        return "they do not sample the same keys over the same ranges"
    for agent in one.fingerprints.keys() & other.fingerprints.keys():
        if differ(one.fingerprints[agent], other.fingerprints[agent]):
            return f"the code or values of {agent} changed between them"
    return None


def pooled_header(headers: Sequence[Header]) -> tuple[Header, list[list[int]]]:
    """One header for them all, and for each run the new numbers of its points."""
    distinct: dict[str, StoredPoint] = {}
    for point in (point for header in headers for point in header.points):
        distinct.setdefault(_identity(point.settings), point)
    conditions: dict[str, list[str]] = {}
    for identity, point in distinct.items():
        unseated = point.settings | {"players": point.lineup}
        conditions.setdefault(_identity(unseated), []).append(identity)
    order = [(n, one) for n, identities in enumerate(conditions.values()) for one in identities]
    swept = _swept([distinct[identity] for _, identity in order], headers)
    points = [
        distinct[identity].model_copy(update={"condition": condition, "swept": values})
        for (condition, identity), values in zip(order, swept, strict=True)
    ]
    numbers = {identity: number for number, (_, identity) in enumerate(order)}
    pooled = {
        "name": " + ".join(dict.fromkeys(header.name for header in headers)),
        "versions": {k: v for header in reversed(headers) for k, v in header.versions.items()},
        "arguments": [word for header in headers for word in header.arguments],
        "description": headers[0].description * (len({one.description for one in headers}) == 1),
        "points": points,
    }
    renumbered = [[numbers[_identity(p.settings)] for p in header.points] for header in headers]
    return headers[0].model_copy(update=pooled), renumbered


def _identity(settings: Mapping[str, Any]) -> str:
    return json.dumps({k: v for k, v in flattened(settings) if k not in LABELS}, sort_keys=True)


def _swept(points: Sequence[StoredPoint], headers: Sequence[Header]) -> list[dict[str, Any]]:
    """Each point's values of the keys that any run swept, or in which the runs differ."""
    keys = dict.fromkeys(key for point in points for key in point.swept)
    tables = {(as_shown(point.swept.get("players")), *point.lineup) for point in points}
    if len(tables) > len({table[0] for table in tables} - {as_shown(None)}):
        keys.pop("players", None)  # the line-ups tell them apart
    rows = [point.swept | _values(point) for point in points]
    # A key that varies within a run follows its sweep, as the hand's delays follow its model.
    following = {key for one in headers for key in _varying(list(map(_values, one.points)))}
    alike: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        alike.setdefault(as_shown([row.get(key) for key in keys]), []).append(row)
    telling = {key for group in alike.values() for key in _varying(group)}
    for key in _varying(rows):
        if key != "players" and (key in telling or key not in following):
            keys[key] = None
    return [{key: row.get(key) for key in keys} for row in rows]


def _varying(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return [key for key in keys if any(row.get(key) != rows[0].get(key) for row in rows)]


def _values(point: StoredPoint) -> dict[str, Any]:
    """A set of measured blocks is one value, named by its file and its contents."""
    values = {k: v for k, v in flattened(point.settings) if k not in (*LABELS, "players")}
    if columns := {k: values.pop(k) for k in list(values) if k.startswith(f"{MEASURED_KEY}.")}:
        file = point.settings["blocks"]["measured"].get("file")
        values[MEASURED_KEY] = f"{file} ({crc32(json.dumps(columns).encode()):08x})"
    return values
