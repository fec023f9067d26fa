"""Several experiment files as one."""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from stacko.experiments.kinds.protocol import FAILURES
from stacko.experiments.storage.database import (
    connect,
    create_tables,
    format_of,
    game_columns,
    reading,
)
from stacko.experiments.storage.migration import selection
from stacko.experiments.storage.pooled_plan import pooled_header, require_comparable
from stacko.experiments.storage.results import Results, TemporaryFile, check_game_number
from stacko.experiments.storage.summary import Tally, tally
from stacko.inputs.spelling import counted

if TYPE_CHECKING:
    import pandas as pd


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
        require_comparable(dict(zip(self._names, headers, strict=True)), formats)
        self._header, numbers = pooled_header(headers)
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
        if self._repeats:
            found.append(
                f"Left out {counted(self._repeats, 'game')} that another of the files has too"
            )
        scenarios = [self._scenario(point, {}) for point in self._header.points]
        return found + [
            f"The default of {key} differs between these runs, so it may be behind their "
            f"differences. To rule that out, run each with --set {key}={value:g}"
            for key, value in self._kind.held_still(scenarios).items()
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
