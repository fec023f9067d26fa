"""`stacko run`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr
from stacko.errors import InputError, StackoError

Games = Annotated[
    int | None,
    typer.Option("--games", metavar="N", help="Games for each point. A larger N extends a run."),
]
Precision = Annotated[
    float | None,
    typer.Option(
        "--precision", metavar="X", help="Stop once every mean is known to ±X. --games is the most."
    ),
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="The SQLite file to write or resume.")
]
Sweep = Annotated[
    list[str] | None,
    typer.Option("--sweep", metavar="KEY=A,B", help="Vary a scenario key. Repeat it for a grid."),
]
Sample = Annotated[
    list[str] | None,
    typer.Option(
        "--sample", metavar="KEY=LOW:HIGH", help="Give each trial its own value of a scenario key."
    ),
]
Rotate = Annotated[
    bool | None,
    typer.Option("--rotate/--no-rotate", help="Play each game with the seats turned every way."),
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="K", help="By default, every core. 1 plays in this process."),
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", help="Give up on a game after this. 0: never."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Count the games and estimate the time. Write nothing.")
]
RetryFailed = Annotated[
    bool, typer.Option("--retry-failed", help="Play the file's failed games again.")
]
AllowChangedAgents = Annotated[
    bool,
    typer.Option("--allow-changed-agents", help="Resume even though your code has changed."),
]


def register(app: typer.Typer) -> None:
    app.command()(run)


def run(
    scenario: options.ScenarioName,
    games: Games = None,
    out: Out = None,
    seed: options.Seed = None,
    players: options.Players = None,
    assignments: options.Set = None,
    sweep: Sweep = None,
    rotate: Rotate = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    time_limit: TimeLimit = None,
    dry_run: DryRun = False,
    as_json: options.Json = False,
    retry_failed: RetryFailed = False,
    allow_changed_agents: AllowChangedAgents = False,
    rules: options.Rules = None,
    precision: Precision = None,
    sample: Sample = None,
) -> None:
    """Play many games into a file. The same command resumes it."""
    from stacko.experiments.dry_run import estimate, in_words
    from stacko.experiments.planning.request import read_request
    from stacko.experiments.planning.varied_keys import parse_samples, parse_sweeps
    from stacko.experiments.preparing import Options
    from stacko.experiments.runner import run_request
    from stacko.views.terminal.experiments import print_summary

    given = {"games": games, "precision": precision, "rotate": rotate, "time_limit_s": time_limit}
    overrides = options.overrides_from(assignments, players)
    overrides |= {f"experiment.{key}": value for key, value in given.items() if value is not None}
    overrides |= {} if rules is None else {"rules.house": rules}
    request = read_request(scenario, overrides, parse_sweeps(sweep), sample=parse_samples(sample))
    how = Options(seed, workers, scheduler, True, retry_failed, allow_changed_agents)
    if dry_run:
        with stdout_to_stderr():  # whatever an agent prints is no part of the result
            guess = estimate(request, out, how)
        print(json.dumps(guess._asdict()) if as_json else in_words(guess))
        return
    if out is None:
        raise InputError("give --out FILE for the results, such as --out games.sqlite")
    try:
        with stdout_to_stderr():
            results = run_request(request, out, how)
    except KeyboardInterrupt:
        print("Stopped. The games so far are kept; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None
    if not print_summary(results, as_json=as_json):
        raise StackoError("every game failed; the error column of stacko export says why")
