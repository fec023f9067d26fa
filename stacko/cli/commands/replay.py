"""`stacko replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.errors import InputError
from stacko.inputs.spelling import printable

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
    from stacko.views.replay.replay import Replay, check_replay_path

    check_replay_path(to, source=file)
    film = Replay(_record_in(file, game), last=last)
    if film.warning:
        print(f"Warning: {film.warning}", file=sys.stderr)
    film.save(to)
    print(f"Wrote {to} ({to.stat().st_size / 1e6:.2f} MB)", file=sys.stderr)


def _record_in(file: Path, game: int | None) -> "Record":
    from stacko.game import Record

    if not _is_database(file):
        record = _saved_record(file)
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
    if record.ending == "unfinished":
        error = printable(str(results.games.set_index("game").error[game]))
        print(f"Warning: game {game} failed, so its replay stops early: {error}", file=sys.stderr)
    return record


def _saved_record(file: Path) -> "Record":
    from stacko.cards.record import RECORD_FORMAT as CARDS_FORMAT
    from stacko.game.record_file import MAX_RECORD_BYTES, record_from_dict
    from stacko.inputs.files import parse_json, read_text

    data = parse_json(read_text(file, max_bytes=MAX_RECORD_BYTES), str(file))
    if isinstance(data, dict) and data.get("format") == CARDS_FORMAT:
        raise InputError(f"{file}: this is a card game, which has no tower to show")
    return record_from_dict(data, str(file))


def _is_database(file: Path) -> bool:
    try:
        if not file.is_file():  # a pipe can be read only once
            return False
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        return False  # reading it as a record gives the reason
