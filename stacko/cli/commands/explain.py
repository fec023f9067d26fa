"""`stacko explain`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr
from stacko.errors import StackoError
from stacko.progress_line import progress_line

Source = Annotated[Path, typer.Argument(metavar="RECORD", help="A record, or an experiment file.")]
Trials = Annotated[
    int | None,
    typer.Option("--trials", metavar="N", help="Make every move N times, however long it takes."),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Of the hand's fresh errors.")]

_LOG_S = 5.0


def register(app: typer.Typer) -> None:
    app.command()(explain)


def explain(
    file: Source,
    game: options.GameNumber = None,
    trials: Trials = None,
    plot: options.Plot = None,
    seed: Seed = 0,
    as_json: options.Json = False,
    rules: options.Rules = None,
) -> None:
    """Say why a game was lost, and what to do next time."""
    from rich.console import Console

    from stacko import explaining
    from stacko.cli.saved_games import record_under, tower_record_in
    from stacko.inputs.saving import check_output_path
    from stacko.views.terminal.moves import explanation_text

    if plot is not None:
        from stacko.views.plots.canvas import check_plot_suffix

        check_plot_suffix(check_output_path(plot, inputs=[file]))
    with stdout_to_stderr():  # whatever the rules print is no part of the result
        record = record_under(tower_record_in(file, game), rules, file)
        try:
            with progress_line(log_s=_LOG_S) as tell:

                def show(share: float, words: str) -> None:
                    tell(f"{share:.0%}: {words}", share)

                explanation = explaining.explain(record, trials=trials, seed=seed, on_progress=show)
        except StackoError as error:
            raise type(error)(f"{file}: {error}") from None
    if as_json:
        print(json.dumps(explanation.to_dict()))
    else:
        Console(highlight=False).print(explanation_text(explanation))
    if plot is not None:
        from stacko.views.plots.canvas import save_figure
        from stacko.views.plots.explanation import explanation_figure

        save_figure(explanation_figure(explanation), plot)
        print(f"Wrote {plot}", file=sys.stderr)
