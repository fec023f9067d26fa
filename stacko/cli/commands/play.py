"""`stacko play`."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.cli import options
from stacko.errors import InputError

if TYPE_CHECKING:
    from stacko.game import Game

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or a bundled scenario's name.")
]
Pace = Annotated[
    float,
    typer.Option("--pace", metavar="SECONDS", help="On a terminal, the least time for a move."),
]
_SLOWEST_PACE_S = 60


def register(app: typer.Typer) -> None:
    app.command()(play)


def play(
    scenario: ScenarioName = "classic",
    seed: options.Seed = None,
    players: options.Players = None,
    assignments: options.Set = None,
    record: options.RecordFile = None,
    as_json: options.Json = False,
    pace: Pace = 0.15,
) -> None:
    """Play one game.

    The agents are random, safe, careful, strategist, cheat, human and module:Class.
    """
    from stacko.agents.names import agent_class
    from stacko.game import Game, load_scenario
    from stacko.game.catalogue import find_scenario
    from stacko.inputs.files import check_output_path

    if not 0 <= pace <= _SLOWEST_PACE_S:
        raise InputError(f"--pace must be from 0 to {_SLOWEST_PACE_S} seconds, not {pace:g}")
    settings = load_scenario(scenario, options.overrides_from(assignments, players))
    if record is not None:
        check_output_path(record, inputs=[find_scenario(scenario)])
    # With --json, whatever an agent prints must stay out of stdout.
    with redirect_stdout(sys.stderr) if as_json else nullcontext():
        for name in settings.players:
            agent_class(name)
        with Game(settings, options.announced_seed(seed)) as game:
            _play_and_save(game, record, as_json, pace)
    if as_json:
        print(game.record().to_json())


def _play_and_save(game: "Game", record: Path | None, as_json: bool, pace_s: float) -> None:
    """A game that is cut short is saved too, as unfinished."""
    from stacko.views.terminal import people_among, play_in_terminal

    try:
        play_in_terminal(game, quiet=as_json and not people_among(game), pace_s=pace_s)
    finally:
        if record is not None and (game.log or game.over):
            game.record().save(record)
            print(f"Saved the game in {record}", file=sys.stderr)
