"""`stacko export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    file: options.ExperimentFiles,
    to: Annotated[Path, typer.Option("--to", metavar="FILE", help="A .csv or .parquet file.")],
    moves: Annotated[
        bool, typer.Option("--moves", help="One row for each move, not for each game.")
    ] = False,
) -> None:
    """Write an experiment's games or moves as a table. The run need not have finished."""
    from stacko.experiments import load

    results = load(*file)
    results.export(to, moves=moves)
    print(f"Saved the {'moves' if moves else 'games'} in {to}", file=sys.stderr)
    if results._stored() < results.planned:
        print(f"The run is unfinished: it has {results._count()}.", file=sys.stderr)
