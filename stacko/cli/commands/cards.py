"""`stacko cards play` and `stacko cards check`."""

import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from stacko.cli import options
from stacko.cli.commands.check import run_checks
from stacko.cli.process import stdout_to_stderr, stopping_as_ctrl_c


def register(app: typer.Typer) -> None:
    cards = typer.Typer(help="Play or judge classic card UNO.", no_args_is_help=True)
    cards.command()(play)
    cards.command()(check)
    app.add_typer(cards, name="cards")


def play(
    scenario: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="A TOML file, or a bundled scenario.")
    ] = "cards",
    seed: options.Seed = None,
    players: options.Players = None,
    assignments: options.Set = None,
    match: Annotated[bool, typer.Option("--match", help="Play rounds up to 500 points.")] = False,
    record: options.RecordFile = None,
    as_json: options.Json = False,
) -> None:
    """Play a round or a match. The agents are random, careful, human and module:Class."""
    from stacko.cards import CardGame, load_scenario
    from stacko.cards.table import agent_class
    from stacko.inputs.saving import CARDS_RECORD, check_output_path
    from stacko.inputs.scenario_files import find_scenario
    from stacko.views.terminal.cards import play_in_terminal

    overrides = options.overrides_from(assignments, players) | ({"mode": "match"} if match else {})
    settings = load_scenario(scenario, overrides)
    if record is not None:
        check_output_path(record, inputs=[find_scenario(scenario)], kind=CARDS_RECORD)
        record = record.absolute()  # an agent may change the working folder
    # With --json, whatever an agent prints must stay out of stdout.
    with stdout_to_stderr() if as_json else nullcontext(), stopping_as_ctrl_c():
        for name in settings.players:
            agent_class(name)
        game = CardGame(settings, options.announced_seed(seed))
        try:
            play_in_terminal(game, quiet=as_json)
        finally:
            if record is not None and game.length:  # a game cut short is saved as unfinished
                game.record().save(record)
                print(f"Saved the game in {record}", file=sys.stderr)
    if as_json:
        print(game.record().to_json())


def check(
    files: options.CaseFiles, expect: options.Expect = False, as_json: options.Json = False
) -> None:
    """Judge written games, or records, by the rules."""
    raise typer.Exit(run_checks(files, cards=True, expect=expect, as_json=as_json))
