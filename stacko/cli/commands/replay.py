"""`stacko replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.errors import InputError

if TYPE_CHECKING:
    from stacko.game import Record

Source = Annotated[Path, typer.Argument(metavar="FILE", help="A record, or an experiment file.")]
Target = Annotated[
    Path, typer.Option("--to", metavar="FILE", help="A page in 3D (.html), or a .gif.")
]
GameNumber = Annotated[
    int | None, typer.Option("--game", metavar="N", help="Which game of an experiment, from 0.")
]
Last = Annotated[
    int | None, typer.Option("--last", metavar="N", help="Begin N blocks before the end.")
]


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(file: Source, to: Target, game: GameNumber = None, last: Last = None) -> None:
    """Show a recorded game as a 3D page or a GIF."""
    from stacko.views.replay.film import Replay, check_replay_path

    check_replay_path(to, source=file)
    film = Replay(_record_in(file, game), last=last)
    if film.warning:
        print(f"Warning: {film.warning}", file=sys.stderr)
    film.save(to)
    print(f"Wrote {to} ({to.stat().st_size / 1e6:.2f} MB)", file=sys.stderr)


def _record_in(file: Path, game: int | None) -> "Record":
    from stacko.game import Record, load_record

    if not _is_database(file):
        record = load_record(file)
        if game is not None:
            raise InputError(f"{file}: this is the record of one game, so leave out --game")
        return record
    from stacko.experiments import load

    results = load(file)
    if game is None:
        raise InputError(f"{file}: say which game with --game N, from 0 to {results.planned - 1}")
    record = results.record(game)
    if not isinstance(record, Record):
        raise InputError(f"{file}: these are card games, which have no tower to show")
    return record


def _is_database(file: Path) -> bool:
    try:
        if not file.is_file():  # a pipe can be read only once
            return False
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        return False  # reading it as a record gives the reason
