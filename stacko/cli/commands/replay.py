"""`stacko replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.cli import options
from stacko.cli.saved_games import game_of_experiment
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


def replay(
    file: Source,
    to: Target,
    game: GameNumber = None,
    last: Last = None,
    rules: options.Rules = None,
) -> None:
    """Show a recorded game as a 3D page or a GIF."""
    from stacko.cli.saved_games import record_under
    from stacko.views.replay.replay import Replay, check_replay_path

    check_replay_path(to, source=file)
    film = Replay(record_under(_record_in(file, game), rules, file), last=last)
    if film.warning:
        print(f"Warning: {film.warning}", file=sys.stderr)
    film.save(to)
    print(f"Wrote {to} ({to.stat().st_size / 1e6:.2f} MB)", file=sys.stderr)


def _record_in(file: Path, game: int | None) -> "Record":
    from stacko.game import Record

    record = game_of_experiment(file, game) or _saved_record(file)
    if not isinstance(record, Record):
        raise InputError(f"{file}: these are card games, which have no tower to show")
    return record


def _saved_record(file: Path) -> "Record":
    from stacko.cards.record import RECORD_FORMAT as CARDS_FORMAT
    from stacko.game.record_file import MAX_RECORD_BYTES, record_from_dict
    from stacko.inputs.files import parse_json, read_text

    data = parse_json(read_text(file, max_bytes=MAX_RECORD_BYTES), str(file))
    if isinstance(data, dict) and data.get("format") == CARDS_FORMAT:
        raise InputError(f"{file}: this is a card game, which has no tower to show")
    return record_from_dict(data, str(file))
