"""An experiment file, opened for reading. Nothing that it names is imported or run."""

import html
import os
import shlex
import shutil
import sqlite3
import sys
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

from stacko.errors import InputError
from stacko.experiments.kinds.protocol import Row
from stacko.experiments.kinds.registry import kind_named
from stacko.experiments.storage.cautions import stored_cautions
from stacko.experiments.storage.database import log_is_missing, read_header, reading, uses_log
from stacko.experiments.storage.summary import Tally, condition_keys, short_table, tally
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, absolute, check_output_path, replacing
from stacko.inputs.spelling import counted, printable, quoted
from stacko.inputs.validation import validate

if TYPE_CHECKING:
    import pandas as pd


@checked
def load(path: PathLike) -> "Results":
    """Open a file that `stacko run` wrote, or is still writing.

    Args:
        path: The SQLite file, which may be read-only. Nothing that it names is imported.

    Raises:
        InputError: The file is missing, damaged, not an experiment, or from a newer stacko.
    """
    return Results(path)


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
        with reading(self.path) as connection:
            return self._header.cautions + stored_cautions(connection, self._header, self._kind)

    @property
    def command(self) -> str:
        """The command that plays these games again, quoted for a POSIX shell."""
        counts = ["--games", str(self._header.trials), "--seed", str(self.seed)]
        arguments = self._header.arguments
        if self._header.has_towers_of_version_1 and "version=1" not in arguments:
            arguments = [*arguments, "--set", "version=1"]
        return shlex.join(["stacko", "run", *arguments, *counts, "--out", self._file])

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
        if isinstance(game, bool) or not isinstance(game, SupportsIndex):
            raise InputError(f"a game's number is a whole number, not {quoted(game)}")
        if not 0 <= game < self.planned:
            raise InputError(f"{self._file} has games 0 to {self.planned - 1}, and no game {game}")
        with reading(self.path) as connection:
            rows = _select(connection, "games WHERE game = ?", int(game))
            moves = _select(connection, "moves WHERE game = ? ORDER BY number", int(game))
        if not rows:
            raise InputError(f"{self._file}: game {game} has not been played yet")
        row = rows[0]
        if row[self._kind.length] is None:
            raise InputError(f"{self._file}: game {game} left no moves: {row['error']}")
        settings = self._header.points[row["point"]].settings
        scenario = validate(self._kind.model, settings, self._file)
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
        from stacko.experiments.storage.export import writer_for

        write = writer_for(check_output_path(to, inputs=[self.path]))
        with reading(self.path) as connection, replacing(to) as scratch:
            write(self._chunks(connection, moves), scratch)

    def __repr__(self) -> str:
        return f"<Results of {self.name!r}, seed {self.seed}: {self._count()}>"

    def _repr_html_(self) -> str:
        head, *rows = short_table(self._tallies(), self._header, self._kind)
        lines = [_html_row("th", head), *(_html_row("td", row) for row in rows)]
        notes = "".join(f"<p>Warning: {html.escape(text)}</p>" for text in self.warnings)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(self.name)}</b>, '
            f"seed {self.seed}: {self._count()}, with 95% intervals</p>"
            f"<table>{''.join(lines)}</table>{notes}</div>"
        )

    @property
    def _file(self) -> str:
        return self.path.name

    def _stored(self) -> int:
        with reading(self.path) as connection:
            return int(connection.execute("SELECT count(*) FROM games").fetchone()[0])

    def _count(self) -> str:
        stored = self._stored()
        return counted(stored, "game") + (f" of {self.planned:,}" if stored < self.planned else "")

    def _tallies(self) -> list[Tally]:
        with reading(self.path) as connection:
            return tally(connection, self._header, self._kind)

    def _chunks(self, connection: sqlite3.Connection, moves: bool) -> Iterator["pd.DataFrame"]:
        from stacko.experiments.storage.tables import game_chunks, move_chunks

        return (move_chunks if moves else game_chunks)(connection, self._header, self._kind)

    def _whole(self, *, moves: bool) -> "pd.DataFrame":
        import pandas as pd

        with reading(self.path) as connection:
            return pd.concat(self._chunks(connection, moves), ignore_index=True)


def _select(connection: sqlite3.Connection, source: str, game: int) -> list[Row]:
    cursor = connection.execute(f"SELECT * FROM {source}", [game])
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def _html_row(tag: str, cells: list[str]) -> str:
    texts = (html.escape(cell).replace("\n", "<br>") for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
