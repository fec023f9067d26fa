"""`stacko replay`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options
from stacko.cli.process import warn

Target = Annotated[
    Path, typer.Option("--to", metavar="FILE", help="A page in 3D (.html), or a .gif.")
]
Last = Annotated[
    int | None, typer.Option("--last", metavar="N", help="Begin N blocks before the end.")
]


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    file: options.SavedGame,
    to: Target,
    game: options.GameNumber = None,
    last: Last = None,
    rules: options.Rules = None,
) -> None:
    """Show a recorded game as a 3D page or a GIF."""
    from stacko.cli.saved_games import labels_of, record_under, tower_record_in
    from stacko.views.replay.replay import Replay, check_replay_path

    check_replay_path(to, source=file)
    record = record_under(tower_record_in(file, game), rules, file)
    labels = {} if game is None else labels_of(file, game, record)
    shown = Replay(record, last=last, **labels)
    if shown.warning:
        warn(shown.warning)
    shown.save(to)
    print(f"Wrote {to} ({to.stat().st_size / 1e6:.2f} MB)", file=sys.stderr)
