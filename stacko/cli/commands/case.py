"""`stacko case` and `stacko diff`: the commands that write a case file."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr
from stacko.errors import InputError, StackoError
from stacko.inputs.overrides import parse_overrides
from stacko.inputs.spelling import counted, printable

MoveNumber = Annotated[
    int | None,
    typer.Option(
        "--move", metavar="N", help="From 1. By default the first illegal move, or else the last."
    ),
]
BlocksMoved = Annotated[
    int | None,
    typer.Option("--blocks", metavar="N", help="The move that follows the Nth block's placing."),
]
ListMoves = Annotated[bool, typer.Option("--list", help="Print the moves with their numbers.")]
Target = Annotated[
    Path | None,
    typer.Option("--to", metavar="FILE", help="A new file, such as a.stacko.toml; or else stdout."),
]
_RULES_HELP = "standard, module:Class, options such as no_match=lose, or several with commas."
First = Annotated[str, typer.Argument(metavar="RULES", help=_RULES_HELP)]
Second = Annotated[str, typer.Argument(metavar="OTHER", help="The rules that the case will have.")]
Games = Annotated[int, typer.Option("--games", metavar="N", help="How many games to search.")]
Seats = Annotated[
    int | None, typer.Option("--players", metavar="N", help="By default, each of 2 to 10 in turn.")
]
ScenarioName = Annotated[
    str, typer.Option("--scenario", metavar="SCENARIO", help="Gives the towers and other options.")
]


def register(app: typer.Typer) -> None:
    app.command()(case)
    app.command()(diff)


def case(
    file: options.SavedGame,
    move: MoveNumber = None,
    blocks: BlocksMoved = None,
    game: options.GameNumber = None,
    list_moves: ListMoves = False,
    to: Target = None,
    rules: options.Rules = None,
) -> None:
    """Turn one move of a recorded game into a short case file, ready to edit."""
    from stacko.cases import case_from_record
    from stacko.cli.saved_games import game_of_experiment, moves_for_blocks

    if list_moves and (move, blocks, to) != (None, None, None):
        raise InputError("--list only prints the moves; leave out --move, --blocks and --to")
    _require_new(to)
    record = game_of_experiment(file, game) or file
    if list_moves:
        _list_moves(record)
        return
    if blocks is not None:
        move = moves_for_blocks(_tower_moves(record, file), blocks, move, file) + 1
    with stdout_to_stderr():  # whatever the rules print is no part of the case
        text = case_from_record(record, move, rules=rules)
    _write(text, to)


def diff(
    first: First,
    second: Second,
    games: Games = 200,
    seed: options.Seed = None,
    players: Seats = None,
    scenario: ScenarioName = "ideal",
    to: Target = None,
) -> None:
    """Find a short position on which two sets of rules disagree, and write it as a case file."""
    from stacko.cases import find_difference

    _require_new(to)
    pair, seed = (_rules_in(first), _rules_in(second)), options.announced_seed(seed)
    with stdout_to_stderr():
        text = find_difference(*pair, games=games, seed=seed, players=players, scenario=scenario)
    if text is None:
        raise StackoError(
            f"the rules agreed throughout {counted(games, 'game')}; a rare difference may need "
            "more --games"
        )
    _write(text, to)


def _rules_in(text: str) -> dict[str, Any]:
    parts = [part.strip().removeprefix("rules.") for part in text.split(",")]
    houses = [f"house={part}" for part in parts if "=" not in part]
    if len(houses) > 1:
        raise InputError(f"{text}: a set of rules has one class; make a subclass of both")
    return parse_overrides([*houses, *(part for part in parts if "=" in part)])


def _tower_moves(record: Any, file: Path) -> list[Any]:
    from stacko.game import Record
    from stacko.game.judge import read_case

    if isinstance(record, Path):
        return list(read_case(record).moves)
    if not isinstance(record, Record):
        raise InputError(f"{file}: a card game moves no blocks; use --move")
    return [entry.move for entry in record.log]


def _list_moves(record: Any) -> None:
    from stacko.cards.record import MAX_RECORD_BYTES
    from stacko.inputs.cases import read_written_game

    is_file = isinstance(record, Path)
    data = read_written_game(record, MAX_RECORD_BYTES).data if is_file else record.to_dict()
    moves, log = data.get("moves"), data.get("log")
    if not isinstance(moves, list):
        raise InputError(f"{record}: this is not a record; stacko play --record writes one")
    entries = log if isinstance(log, list) else []
    for number, move in enumerate(moves, start=1):
        entry = entries[number - 1] if number <= len(entries) else None
        known = isinstance(entry, dict) and entry.get("move") == move
        who = f"seat {entry.get('seat')}: " if entry and known else ""
        block = f" ({entry['block']})" if entry and known and entry.get("block") else ""
        print(printable(f"{number:>4}  {who}{move}{block}"))


def _require_new(to: Path | None) -> None:
    """A case that is there may have been edited since it was written."""
    from stacko.inputs.saving import check_output_path

    if to is not None and check_output_path(to).exists() and to.stat().st_size:
        raise InputError(f"{to}: this file exists, and is not replaced; choose another name")


def _write(text: str, to: Path | None) -> None:
    from stacko.inputs.saving import write_atomically

    if to is None:
        print(text, end="")
        return
    write_atomically(to, text)
    print(printable(f"Wrote {to}"), file=sys.stderr)
