"""Opening one experiment file, or several as one."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import accumulate, combinations
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import FAILURES, ignored_keys
from stacko.experiments.planning.agent_code import differ
from stacko.experiments.planning.varied_keys import Sample, as_shown
from stacko.experiments.storage.database import (
    Header,
    StoredPoint,
    connect,
    create_tables,
    format_of,
    game_columns,
    reading,
    selection,
    without_labels,
)
from stacko.experiments.storage.results import Results, TemporaryFile, check_game_number
from stacko.experiments.storage.summary import Tally, tally
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.measured_blocks import MEASURED_KEY
from stacko.inputs.spelling import counted
from stacko.physics.abilities import PACKAGES

if TYPE_CHECKING:
    import pandas as pd


@checked
def load(path: PathLike, *more: PathLike) -> Results:
    """Open a file that `stacko run` wrote, or is still writing.

    Args:
        path: The SQLite file, which may be read-only. Nothing that it names is imported.
        more: Other such files. Runs that differ only in seed are pooled, and each setting in which
            they differ is treated as a swept key. A game that several of them have counts once.

    Raises:
        InputError: A file is missing, damaged, not an experiment, or from a newer stacko. Or the
            files hold different kinds of game, versions, agents of one name, or sampled ranges.
    """
    parts = [Results(path), *map(load, more)]
    distinct = {part.path.resolve(): part for part in parts}
    return Pooled(list(distinct.values())) if len(distinct) > 1 else parts[0]


class Pooled(Results):
    """Each file's games are numbered on from those that the files before it planned.

    The rows of the games are copied to a temporary file. Moves and records come from their own.
    """

    def __init__(self, runs: Sequence[Results]) -> None:
        self._runs, self.path, self._kind = list(runs), runs[0].path, runs[0]._kind
        short = [run.path.name for run in runs]
        self._names = short if len(set(short)) == len(runs) else [str(run.path) for run in runs]
        formats = {}
        for name, run in zip(self._names, runs, strict=True):
            with run._reading() as connection:
                formats[name] = format_of(connection)
        headers = [run._header for run in runs]
        _require_comparable(dict(zip(self._names, headers, strict=True)), formats)
        self._ignored = _ignored_differences(runs)
        self._header, numbers = _pooled_header(headers, self._ignored)
        self._starts = [0, *accumulate(run.planned for run in runs)]
        trials: dict[tuple[int, int], int] = {}
        for header, points in zip(headers, numbers, strict=True):
            for key in ((header.seed, point) for point in points):
                trials[key] = max(trials.get(key, 0), header.trials)
        self._planned = sum(trials.values())
        self._copy = TemporaryFile()
        with closing(connect(self._copy.path, "mode=rw")) as copy:
            self._repeats = self._fill(copy, numbers)

    def _fill(self, copy: sqlite3.Connection, numbers: Sequence[Sequence[int]]) -> int:
        """Returns how many games were left out because another file has them."""
        columns = [column for column in game_columns(self._kind) if column.shown]
        names, read = [column.name for column in columns], 0
        copy.execute("BEGIN")
        create_tables(copy, self._header, self._kind)
        copy.execute("CREATE UNIQUE INDEX once ON games (seed, point)")
        blanks = ", ".join("?" * len(names))
        insert = f"INSERT OR IGNORE INTO games ({', '.join(names)}) VALUES ({blanks})"
        failed = f"ending IN ({', '.join(map(repr, FAILURES))})"
        trials: dict[int, int] = {}
        # A game that failed in one file gives way to the same game played to its end in another.
        for which in (f"NOT {failed}", failed):
            for run, start, points in zip(self._runs, self._starts, numbers, strict=False):
                with run._reading() as source:
                    query = f"SELECT {selection(source, 'games', columns)} FROM games WHERE {which}"
                    rows = source.execute(
                        f"{query} AND game < ? ORDER BY game", [self._size(start)]
                    )
                    for game, _, point, seed, *rest in rows:
                        trial = trials.setdefault(seed, len(trials))
                        copy.execute(insert, [start + game, trial, points[point], seed, *rest])
                        read += 1
        copy.execute("COMMIT")
        return int(read - copy.execute("SELECT count(*) FROM games").fetchone()[0])

    def _size(self, start: int) -> int:
        """A run may be extended while it is read."""
        return self._starts[self._starts.index(start) + 1] - start

    @property
    def planned(self) -> int:
        return self._planned

    @property
    def warnings(self) -> list[str]:
        found = list(dict.fromkeys(text for run in self._runs for text in run.warnings))
        found += [
            f"These runs differ in {key}, but {who} ignores it, so they are pooled"
            for key, who in self._ignored.items()
        ]
        if self._repeats:
            found.append(
                f"Left out {counted(self._repeats, 'game')} that another of the files has too"
            )
        scenarios = [self._scenario(point, {}) for point in self._header.points]
        return found + [
            f"The default of {key} differs between these runs, so it may be behind their "
            f"differences. To rule that out, run each with --set {key}={value:g}"
            for key, value in self._kind.common_defaults(scenarios).items()
        ]

    @property
    def command(self) -> str:
        return "\n".join(run.command for run in self._runs)

    def record(self, game: int) -> Any:
        check_game_number(game, self._starts[-1], self._file)
        at = bisect_right(self._starts, game) - 1
        return self._runs[at].record(game - self._starts[at])

    @property
    def _parts(self) -> list[Results]:
        return self._runs

    @property
    def _file(self) -> str:
        return " + ".join(self._names)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with reading(self._copy.path) as connection:
            yield connection

    def _afresh(self) -> Results:
        return Pooled(self._runs)

    def _tallies(self) -> list[Tally]:
        with self._reading() as connection:
            return tally(connection, self._header, self._kind, order="trial, point")

    def _chunks(self, connection: sqlite3.Connection, moves: bool) -> Iterator["pd.DataFrame"]:
        return self._move_chunks(connection) if moves else self._game_chunks(connection)

    def _game_chunks(self, connection: sqlite3.Connection) -> Iterator["pd.DataFrame"]:
        import pandas as pd

        names, starts = pd.array(self._names, "string"), pd.Index(self._starts)
        for games in super()._chunks(connection, False):
            at = starts.searchsorted(games["game"], side="right") - 1
            yield games.assign(file=names[at], game_in_file=games["game"] - starts[at].to_numpy())

    def _move_chunks(self, connection: sqlite3.Connection) -> Iterator["pd.DataFrame"]:
        for run, start in zip(self._runs, self._starts, strict=False):
            query = "SELECT game FROM games WHERE game >= ? AND game < ?"
            rows = connection.execute(query, [start, start + self._size(start)])
            kept = np.array([game for (game,) in rows], int)
            with run._reading() as source:
                for moves in run._chunks(source, True):
                    moves["game"] += start
                    yield moves[np.isin(moves["game"], kept)]


def _require_comparable(headers: Mapping[str, Header], formats: Mapping[str, int]) -> None:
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


def _ignored_differences(runs: Sequence[Results]) -> dict[str, str]:
    """The keys that differ but change no game, each with what ignores it."""
    corners = Sample(runs[0].sample).corners
    points = [(run, point) for run in runs for point in run._header.points]
    swept = {key for _, point in points for key in point.swept}
    if not (keys := [key for key in _varying([_values(p) for _, p in points]) if key not in swept]):
        return {}
    scenarios = [run._scenario(point, one) for run, point in points for one in corners]
    return ignored_keys(runs[0]._kind, scenarios, keys)


def _pooled_header(
    headers: Sequence[Header], ignored: Collection[str]
) -> tuple[Header, list[list[int]]]:
    """One header for them all, and for each run the new numbers of its points."""

    def identity_of(settings: Mapping[str, Any]) -> str:
        counting = {k: v for k, v in without_labels(settings).items() if k not in ignored}
        return json.dumps(counting, sort_keys=True)

    distinct: dict[str, StoredPoint] = {}
    for point in (point for header in headers for point in header.points):
        distinct.setdefault(identity_of(point.settings), point)
    conditions: dict[str, list[str]] = {}
    for identity, point in distinct.items():
        unseated = point.settings | {"players": point.lineup}
        conditions.setdefault(identity_of(unseated), []).append(identity)
    order = [(n, one) for n, identities in enumerate(conditions.values()) for one in identities]
    swept = _swept([distinct[identity] for _, identity in order], headers, ignored)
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
    renumbered = [[numbers[identity_of(p.settings)] for p in header.points] for header in headers]
    return headers[0].model_copy(update=pooled), renumbered


def _swept(
    points: Sequence[StoredPoint], headers: Sequence[Header], ignored: Collection[str]
) -> list[dict[str, Any]]:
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
        if key not in ("players", *ignored) and (key in telling or key not in following):
            keys[key] = None
    return [{key: row.get(key) for key in keys} for row in rows]


def _varying(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return [key for key in keys if any(row.get(key) != rows[0].get(key) for row in rows)]


def _values(point: StoredPoint) -> dict[str, Any]:
    """A set of measured blocks is one value, named by its file and its contents."""
    values = without_labels(point.settings)
    del values["players"]
    if columns := {k: values.pop(k) for k in list(values) if k.startswith(f"{MEASURED_KEY}.")}:
        file = point.settings["blocks"]["measured"].get("file")
        values[MEASURED_KEY] = f"{file} ({crc32(json.dumps(columns).encode()):08x})"
    return values
