"""Writing an experiment file: one writer at a time, and one transaction for each game."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from stacko.errors import InputError, StackoError
from stacko.experiments.kinds.protocol import FAILURES, Kind, Played
from stacko.experiments.storage.database import (
    MOVE_KEYS,
    Header,
    connect,
    create_tables,
    game_columns,
)

_CHUNK = 5000
_CHECKPOINT_S = 1.0  # each one waits for the disk, which takes longer than a quick game
_UPDATED = {"trials", "cautions", "fingerprints", "precision"}


class Writer:
    def __init__(self, connection: sqlite3.Connection, kind: Kind) -> None:
        self.connection = connection
        self._names = [column.name for column in game_columns(kind)]
        self._add_game = _insert("games", self._names)
        self._add_move = _insert("moves", [c.name for c in MOVE_KEYS + kind.move_columns])
        self._checkpoint_due = 0.0

    def missing(self, planned: int, retry_failed: bool) -> Iterator[int]:
        """The games still to play, in order."""
        for start in range(0, planned, _CHUNK):
            stop = min(start + _CHUNK, planned)
            query = "SELECT game, ending FROM games WHERE game >= ? AND game < ?"
            rows = self.connection.execute(query, (start, stop))
            stored = {game for game, ending in rows if not (retry_failed and ending in FAILURES)}
            yield from (game for game in range(start, stop) if game not in stored)

    def add(self, played: Played) -> None:
        """Store a game, in place of any failed attempt at it."""
        game = played.row["game"]
        with _transaction(self.connection):
            self.connection.execute("DELETE FROM moves WHERE game = ?", [game])
            self.connection.execute(self._add_game, [played.row.get(n) for n in self._names])
            self.connection.executemany(
                self._add_move,
                [(game, number, *move) for number, move in enumerate(played.moves, start=1)],
            )
        if time.monotonic() >= self._checkpoint_due:
            _checkpoint(self.connection)
            self._checkpoint_due = time.monotonic() + _CHECKPOINT_S

    def end_at(self, trials: int) -> None:
        """The run is whole with these trials, though it was planned with more."""
        with _transaction(self.connection):
            self.connection.execute("REPLACE INTO run VALUES ('trials', ?)", [json.dumps(trials)])


def _checkpoint(connection: sqlite3.Connection) -> None:
    """Copy the log into the main file, which is all that some people will keep after a kill."""
    connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()


def _insert(table: str, names: list[str]) -> str:
    return f"REPLACE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    with connection:  # commits, or rolls back
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def writing(path: Path, header: Header, kind: Kind) -> Iterator[Writer]:
    """Create the file, or open it for more games. The caller holds its lock, and has checked it."""
    try:
        with closing(connect(path, "mode=rwc")) as connection:
            _prepare(connection, header, kind)
            try:
                yield Writer(connection, kind)
            finally:
                _merge_log(connection)
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise StackoError(
                f"{path}: cannot be written ({error}). The games so far are kept: "
                "make room on the disk, and the same command resumes."
            ) from None
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"{path}: another program is in the middle of reading or changing this file. "
                "Nothing is lost: close the file there, and the same command resumes."
            ) from None
        raise InputError(f"{path}: cannot be written: {error}") from None


def _prepare(connection: sqlite3.Connection, header: Header, kind: Kind) -> None:
    if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        with _transaction(connection):
            create_tables(connection, header, kind)
    # With a write-ahead log, readers never hold up the run, and a commit waits for no disk.
    connection.execute("PRAGMA journal_mode = WAL").fetchone()
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_size_limit = 16000000")
    facts = [(key, json.dumps(value)) for key, value in header.model_dump(include=_UPDATED).items()]
    with _transaction(connection):
        connection.executemany("REPLACE INTO run VALUES (?, ?)", facts)
    _checkpoint(connection)
    connection.execute("PRAGMA busy_timeout = 60000")  # a run under way is worth waiting for


def _merge_log(connection: sqlite3.Connection) -> None:
    """Leave one plain file. A reader or a full disk can prevent that, which does no harm."""
    with suppress(sqlite3.Error):
        connection.rollback()
        _checkpoint(connection)
        connection.execute("PRAGMA busy_timeout = 1000")
        connection.execute("PRAGMA journal_mode = DELETE").fetchone()


@contextmanager
def write_lock(path: Path) -> Iterator[None]:
    marker = Path(f"{path.resolve()}-lock")
    with suppress(OSError):
        if marker.stat().st_size:  # filelock may empty it
            raise InputError(
                f"{path}: its lock would take the place of {marker}; choose another name"
            )
    try:
        lock = FileLock(marker, blocking=False, fallback_to_soft=False).acquire()
    except Timeout:
        raise InputError(f"{path}: another run is writing to this file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be locked for writing: {error.strerror}") from None
    with lock:
        try:
            yield
        finally:
            # Removing it while it is still held is what makes that safe. On Windows, filelock does.
            with suppress(OSError):
                marker.unlink()
