"""The experiment file: its layout, how to tell it from any other, and how to read older ones."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Column, Kind
from stacko.game.scenario import stored_by_0_1
from stacko.inputs.files import parse_json
from stacko.inputs.overrides import flattened
from stacko.inputs.validation import ListOf, check_version, validate
from stacko.physics.abilities import ENGINES

APPLICATION_ID = int.from_bytes(b"STKO")
FORMAT_VERSION = 3
WAIT_S = 3  # for a lock that another program holds
_LABELS = ("name", "description", "blocks.measured.file")

GAME_KEYS = tuple(Column(name, "INTEGER") for name in ("game", "trial", "point", "seed"))
SAMPLED = Column("sampled", "TEXT", in_older_files="NULL")  # JSON, of how it differs from its point
MOVE_KEYS = (Column("game", "INTEGER"), Column("number", "INTEGER"))


class StoredPoint(BaseModel):
    condition: int
    swept: dict[str, Any]
    lineup: ListOf[str]
    settings: dict[str, Any]

    @property
    def players(self) -> list[str]:
        return list(self.settings["players"])

    @property
    def simulated(self) -> bool:
        engine = ENGINES.get(self.settings.get("physics", {}).get("engine"))
        return bool(engine and engine.simulates)


def without_labels(settings: Mapping[str, Any]) -> dict[str, Any]:
    """By dotted key, all that makes a game what it is."""
    return {key: value for key, value in flattened(settings) if key not in _LABELS}


class Header(BaseModel):
    """The `run` table, one JSON value to a key, and the `points` table."""

    model_config = ConfigDict(extra="ignore")  # later releases may add keys

    game: str
    name: str
    description: str
    seed: int
    trials: int
    versions: dict[str, str]
    cautions: ListOf[str]
    arguments: ListOf[str]
    source: str | None
    python_agents: ListOf[str]
    fingerprints: dict[str, dict[str, str]] = {}  # of users' agents; the first files have none
    precision: float | None = None  # while the run has one, `trials` is the most that it plays
    sample: dict[str, tuple[int | float, int | float]] = {}  # the range of each sampled key
    points: ListOf[StoredPoint] = Field(min_length=1)

    @property
    def planned(self) -> int:
        return self.trials * len(self.points)


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def game_columns(kind: Kind) -> tuple[Column, ...]:
    return (*GAME_KEYS, SAMPLED, *kind.game_columns)


def create_tables(connection: sqlite3.Connection, header: Header, kind: Kind) -> None:
    for statement in (
        f"PRAGMA application_id = {APPLICATION_ID}",
        f"PRAGMA user_version = {FORMAT_VERSION}",
        "CREATE TABLE run (key TEXT PRIMARY KEY, value TEXT)",
        "CREATE TABLE points "
        "(point INTEGER PRIMARY KEY, condition INTEGER, swept TEXT, lineup TEXT, settings TEXT)",
        f"CREATE TABLE games ({_declared(game_columns(kind))}, PRIMARY KEY (game))",
        f"CREATE TABLE moves ({_declared(MOVE_KEYS + kind.move_columns)}, "
        "PRIMARY KEY (game, number)) WITHOUT ROWID",
    ):
        connection.execute(statement)
    facts = header.model_dump(exclude={"points"})
    connection.executemany(
        "INSERT INTO run VALUES (?, ?)", [(key, json.dumps(value)) for key, value in facts.items()]
    )
    connection.executemany(
        "INSERT INTO points VALUES (?, ?, ?, ?, ?)",
        [
            (number, point.condition, *map(json.dumps, (point.swept, point.lineup, point.settings)))
            for number, point in enumerate(header.points)
        ],
    )


def _declared(columns: Iterable[Column]) -> str:
    return ", ".join(f"{column.name} {column.type}" for column in columns)


def read_header(connection: sqlite3.Connection, path: Path) -> Header:
    _check_identity(connection, path)
    damaged = f"{path}: the experiment file is damaged"
    parse = partial(parse_json, where=damaged)
    try:
        facts = {k: parse(v) for k, v in connection.execute("SELECT key, value FROM run")}
        rows = connection.execute(
            "SELECT condition, swept, lineup, settings FROM points ORDER BY point"
        )
        facts["points"] = [
            dict(zip(StoredPoint.model_fields, (first, *map(parse, rest)), strict=True))
            for first, *rest in rows
        ]
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{damaged}: {error}") from None
    return validate(Header, facts, damaged)


def _refuse_other_files(path: Path) -> None:
    """Look at the first page alone, in a way that cannot change another program's database."""
    try:
        with closing(connect(path, "immutable=1")) as connection:
            _check_identity(connection, path)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from None
        # A file that is being written can look torn from here; opening it properly will tell.


def _check_identity(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _not_ours(path)
    check_version(format_of(connection), FORMAT_VERSION, "experiment file", str(path))


def _not_ours(path: Path) -> InputError:
    return InputError(f"{path}: this is not a Stacko experiment file, which stacko run writes")


def connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{_uri(path.resolve())}?{options}"
    return sqlite3.connect(uri, uri=True, timeout=WAIT_S, isolation_level=None)


def _uri(path: PurePath) -> str:
    """SQLite takes no host in an address, so a Windows share goes in the path."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{name}" if name.startswith("/") else f"file:///{name}"


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A steady view of the file, which may be read-only, or still being written."""
    if not path.is_file():
        raise InputError(f"{path}: {'this is not a file' if path.exists() else 'no such file'}")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty; stacko run writes an experiment file")
    _refuse_other_files(path)
    try:
        with closing(_open_to_read(path)) as connection:
            yield connection
    except sqlite3.Error as error:
        torn = error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT and log_is_missing(path)
        advice = f"; if it was copied without {path.name}-wal, copy both" if torn else ""
        raise InputError(f"{path}: the experiment file cannot be read: {error}{advice}") from None


def uses_log(connection: sqlite3.Connection) -> bool:
    """Whether a run is writing to the file, or did not close it."""
    return bool(connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal")


def log_is_missing(path: Path) -> bool:
    """Merely reading a file that has lost its write-ahead log gives it an empty one."""
    log = Path(f"{path.resolve()}-wal")
    return not log.exists() or not log.stat().st_size


def _open_to_read(path: Path) -> sqlite3.Connection:
    # Undoing a killed writer's journal needs `rw`. A copy of a live file in a read-only folder
    # needs `immutable`, which would miss the games in a log.
    has_log = Path(f"{path.resolve()}-wal").exists()
    *ways, last_way = ["mode=ro", "mode=rw"] + ([] if has_log else ["immutable=1"])
    for way in ways:
        try:
            return _begin(connect(path, way))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise
    return _begin(connect(path, last_way))


def _begin(connection: sqlite3.Connection) -> sqlite3.Connection:
    try:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.Error:
        connection.close()
        raise
    return connection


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
