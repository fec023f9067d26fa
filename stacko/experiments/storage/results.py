"""An experiment file, opened for reading. Nothing that it names is imported or run."""

import copy
import html
import os
import re
import shlex
import shutil
import sqlite3
import sys
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Kind, Row
from stacko.experiments.kinds.registry import kind_named
from stacko.experiments.storage.database import (
    SAMPLED,
    Header,
    StoredPoint,
    log_is_missing,
    read_header,
    reading,
    selection,
    settings_today,
    uses_log,
)
from stacko.experiments.storage.summary import Tally, condition_keys, short_table, tally
from stacko.game.cautions import move_cautions
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, absolute, parse_json
from stacko.inputs.overrides import apply_overrides
from stacko.inputs.saving import check_output_path, replacing
from stacko.inputs.spelling import counted, printable, quoted
from stacko.inputs.validation import validate

if TYPE_CHECKING:
    import pandas as pd

_MAY_CHANGE = {"trials", "precision", "cautions"}  # as a run goes on

_FOR_CAUTIONS = ("move", "gave_up", "technique", "restless")


class TemporaryFile:
    """An experiment file that lasts as long as this object does. A pickle carries all of it."""

    def __init__(self, content: bytes = b"") -> None:
        self.path = Path(tempfile.mkdtemp(prefix="stacko-"), "games.sqlite").absolute()
        self.remove = weakref.finalize(self, _remove, self.path.parent, os.getpid())
        self.path.write_bytes(content)

    def __reduce__(self) -> tuple[Any, ...]:
        with reading(self.path) as connection:
            return TemporaryFile, (connection.serialize(),)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked process only borrows it
        shutil.rmtree(folder, ignore_errors=True)


class Results:
    """The games of an experiment. Each table is read when it is first used, and then kept.

    `stacko.run` and `stacko.load` make them; `Results(path)` takes and raises what `load` does.
    A pickle refers to the file at `path`, or carries the games if that file is temporary.
    If another run takes the file's place, reading it raises InputError.
    """

    _temporary: TemporaryFile | None = None

    def __init__(self, path: PathLike) -> None:
        self.path = absolute(path)
        with reading(Path(path)) as connection:
            self._header = read_header(connection, Path(path))
            cut_off = uses_log(connection) and log_is_missing(self.path)
        self._kind = kind_named(self._header.game)
        if cut_off and self._stored() < self.planned:
            warning = (
                f"Warning: {self._file} has {self._count()}, and its run did not close it. If it "
                f"was copied without {self._file}-wal, its newest games are in that file: put the "
                "two side by side, or resume the run."
            )
            print(printable(warning), file=sys.stderr)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._header = Header.model_validate(vars(self._header))  # with any fields that are newer
        if self._temporary:
            self.path = self._temporary.path

    @property
    def name(self) -> str:
        """The scenario's name."""
        return self._header.name

    @property
    def seed(self) -> int:
        """The run's seed, from which each trial's follows."""
        return self._header.seed

    @property
    def planned(self) -> int:
        """How many games the whole run has, played or not."""
        return self._header.planned

    @property
    def by(self) -> list[str]:
        """The columns that tell conditions apart: swept keys, and `lineup` if there are several."""
        return condition_keys(self._header)

    @property
    def versions(self) -> dict[str, str]:
        """The versions of stacko, Python and the libraries that the run began with."""
        return dict(self._header.versions)

    @property
    def warnings(self) -> list[str]:
        """Settings and pulls outside the validated range, restless moves, and changed agents."""
        with self._reading() as connection:
            return self._header.cautions + _stored_cautions(connection, self._header, self._kind)

    @property
    def command(self) -> str:
        """The command that plays these games again, quoted for this system's shell."""
        finished = self._stored() >= self.planned
        return _run_command(self._header, finished, self._file)

    @property
    def sample(self) -> dict[str, tuple[float, float]]:
        """The low and the high end of each sampled key."""
        return dict(self._header.sample)

    @cached_property
    def games(self) -> "pd.DataFrame":
        """One row for each stored game, in order. A column's name ends in its unit, if any."""
        return self._whole(moves=False)

    @cached_property
    def moves(self) -> "pd.DataFrame":
        """One row for each move. Join it to `games` on `game`."""
        return self._whole(moves=True)

    def record(self, game: int) -> Any:
        """The Record of a stored game, or its CardRecord. One that failed is `unfinished`.

        Args:
            game: A number from the `game` column, which counts from 0.

        Raises:
            InputError: There is no such game, it is not played yet, or its moves were lost.
        """
        with self._reading() as connection:
            check_game_number(game, self.planned, self._file)
            rows = _select(connection, "games WHERE game = ?", int(game))
            moves = _select(connection, "moves WHERE game = ? ORDER BY number", int(game))
        if not rows:
            raise InputError(f"{self._file}: game {game} has not been played yet")
        row = rows[0]
        if row[self._kind.length] is None:
            raise InputError(f"{self._file}: game {game} left no moves: {row['error']}")
        sampled = parse_json(row.get(SAMPLED.name) or "{}", self._file)
        scenario = self._scenario(self._header.points[row["point"]], sampled)
        return self._kind.record(scenario, row, moves, self._header.versions)

    @checked
    def export(self, to: PathLike, *, moves: bool = False) -> None:
        """Write the games, or the moves, to a `.csv` or `.parquet` file.

        Args:
            to: The file to write or replace. Its suffix chooses the format.
            moves: Whether a row is a move, rather than a game.

        Raises:
            InputError: `to` has another suffix, or cannot be written.
            MissingExtraError: Parquet is asked for, and pyarrow is not installed.
        """
        from stacko.experiments.storage.tables import writer_for

        write = writer_for(check_output_path(to, inputs=[part.path for part in self._parts]))
        with self._reading() as connection, replacing(to) as scratch:
            write(self._chunks(connection, moves), scratch)

    def __repr__(self) -> str:
        return f"<Results of {self.name!r}, {self._seeds}: {self._count()}>"

    def _repr_html_(self) -> str:
        head, *rows = short_table(self._tallies(), self._header, self._kind)
        lines = [_html_row("th", head), *(_html_row("td", row) for row in rows)]
        notes = "".join(f"<p>Warning: {html.escape(text)}</p>" for text in self.warnings)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(self.name)}</b>, '
            f"{self._seeds}: {self._count()}, with 95% intervals</p>"
            f"<table>{''.join(lines)}</table>{notes}</div>"
        )

    @property
    def _parts(self) -> list["Results"]:
        """The runs that these are made of."""
        return [self]

    @property
    def _file(self) -> str:
        return self.path.name

    @property
    def _seeds(self) -> str:
        seeds = list(dict.fromkeys(str(part.seed) for part in self._parts))
        return f"seed{'s' * (len(seeds) > 1)} {', '.join(seeds)}"

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """The file, as long as it holds this run. It may have been extended since."""
        with reading(self.path) as connection:
            now = read_header(connection, self.path)
            if now.model_dump(exclude=_MAY_CHANGE) != self._header.model_dump(exclude=_MAY_CHANGE):
                raise InputError(
                    f"{self.path} now holds another run than the one that these Results are of; "
                    "stacko.load opens the new one"
                )
            self._header = now
            yield connection

    def _afresh(self) -> "Results":
        """The same run, with any games that have been played since."""
        with self._reading():
            fresh = copy.copy(self)
        for table in ("games", "moves"):
            vars(fresh).pop(table, None)
        return fresh

    def _scenario(self, point: StoredPoint, sampled: Mapping[str, Any]) -> Any:
        settings = apply_overrides(settings_today(self._header, point), sampled)
        return validate(self._kind.model, settings, self._file)

    def _stored(self) -> int:
        with self._reading() as connection:
            return int(connection.execute("SELECT count(*) FROM games").fetchone()[0])

    def _count(self) -> str:
        stored = self._stored()
        planned = f" of {'at most ' * bool(self._header.precision)}{self.planned:,}"
        return counted(stored, "game") + (planned if stored < self.planned else "")

    def _tallies(self) -> list[Tally]:
        with self._reading() as connection:
            return tally(connection, self._header, self._kind)

    def _chunks(self, connection: sqlite3.Connection, moves: bool) -> Iterator["pd.DataFrame"]:
        from stacko.experiments.storage.tables import game_chunks, move_chunks

        return (move_chunks if moves else game_chunks)(connection, self._header, self._kind)

    def _whole(self, *, moves: bool) -> "pd.DataFrame":
        import pandas as pd

        with self._reading() as connection:
            return pd.concat(self._chunks(connection, moves), ignore_index=True)


def check_game_number(game: int, count: int, where: str) -> None:
    if isinstance(game, bool) or not isinstance(game, SupportsIndex):
        raise InputError(f"a game's number is a whole number, not {quoted(game)}")
    if not 0 <= game < count:
        raise InputError(f"{where} has games 0 to {count - 1}, and no game {game}")


def _select(connection: sqlite3.Connection, source: str, game: int) -> list[Row]:
    cursor = connection.execute(f"SELECT * FROM {source}", [game])
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def _html_row(tag: str, cells: list[str]) -> str:
    texts = (html.escape(cell).replace("\n", "<br>") for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def _stored_cautions(connection: sqlite3.Connection, header: Header, kind: Kind) -> list[str]:
    """What only the moves can show. Only simulated games are read: others may be millions."""
    columns = [column for column in kind.move_columns if column.name in _FOR_CAUTIONS]
    points = [str(number) for number, point in enumerate(header.points) if point.simulated]
    if len(columns) < len(_FOR_CAUTIONS) or not points:
        return []
    slowest, restless = connection.execute(
        "SELECT min(json_extract(technique, '$.speed_mm_s')) "
        "FILTER (WHERE move LIKE 'pull %' OR gave_up), total(restless) "
        f"FROM (SELECT {selection(connection, 'moves', columns)} FROM moves WHERE game IN "
        f"(SELECT game FROM games WHERE point IN ({', '.join(points)})))"
    ).fetchone()
    return move_cautions(slowest, int(restless))


def _run_command(header: Header, finished: bool, file_name: str) -> str:
    """A finished run has its true count of games. Until then, its precision decides that."""
    words = ["stacko", "run", *header.arguments]
    if header.game == "stacko" and header.points[0].settings.get("version") == 1:
        words += [] if "version=1" in words else ["--set", "version=1"]
    if header.precision and not finished:
        words += ["--precision", str(header.precision)]
    words += ["--games", str(header.trials), "--seed", str(header.seed), "--out", file_name]
    return _for_windows(words) if sys.platform == "win32" else shlex.join(words)


def _for_windows(words: Sequence[str]) -> str:
    """`subprocess.list2cmdline` would leave bare the marks that cmd and PowerShell act on."""

    def quoted(word: str) -> str:
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'

    return " ".join(w if re.fullmatch(r"[\w.:=/\\+-]+", w) else quoted(w) for w in words)
