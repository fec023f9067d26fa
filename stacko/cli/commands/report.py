"""`stacko report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    file: options.ExperimentFiles,
    to: Annotated[Path, typer.Option("--to", metavar="FILE", help="The .html file to write.")],
) -> None:
    """Write an experiment's plots and statistics as one page. The run need not have finished."""
    from stacko.experiments import load
    from stacko.views import write_report

    write_report(load(*file), to)
    print(f"Saved the report in {to}", file=sys.stderr)
