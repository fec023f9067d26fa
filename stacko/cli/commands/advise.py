"""`stacko advise`: the pulls of a real game, ranked."""

import json
import re
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr
from stacko.cli.saved_games import moves_for_blocks, recalled, record_under
from stacko.errors import IllegalMoveError, InputError
from stacko.inputs.spelling import printable
from stacko.progress_line import progress_line

if TYPE_CHECKING:
    from stacko.advice import Advice, Simulated
    from stacko.game import Game, Scenario
    from stacko.game.judge import Case
    from stacko.rules import Position, State


def _typed(text: str, metavar: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel="With a typed tower")


File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A typed tower, a case file or a game record.")
]
Last = Annotated[str | None, _typed("The last block placed, such as R3.", "BLOCK", "--last")]
Named = Annotated[str | None, _typed("The one named for a Wild.", "COLOUR", "--colour", "--color")]
Seats = Annotated[int | None, _typed("How many play; 4 by default.", "N", "--players")]
Owed = Annotated[int | None, _typed("1 or 2, if the last block does not tell.", "N", "--owed")]
Loose = Annotated[
    list[str] | None,
    typer.Option("--loose", metavar="3a,5c", help="Blocks that slid freely when you nudged them."),
]
Tight = Annotated[
    list[str] | None, typer.Option("--tight", metavar="3b,4b", help="Blocks that resisted.")
]
Roll = Annotated[
    str | None, typer.Option("--roll", metavar="FACE", help="In the die edition: what was rolled.")
]
MoveNumber = Annotated[
    int | None,
    typer.Option("--move", metavar="N", help="In a case file or a record: stop after N moves."),
]
Poses = Annotated[bool, typer.Option("--poses", help="Use a record's true poses and feels.")]
Simulate = Annotated[
    int | None,
    typer.Option("--simulate", metavar="N", help="Try each pull on N simulated towers."),
]

_WRITTEN_GAME = re.compile(r"\A\s*\{|^\s*(tower|moves|hands)\s*=", re.MULTILINE | re.IGNORECASE)


def register(app: typer.Typer) -> None:
    app.command()(advise)


def advise(
    file: File,
    last: Last = None,
    colour: Named = None,
    players: Seats = None,
    owed: Owed = None,
    roll: Roll = None,
    move: MoveNumber = None,
    simulate: Simulate = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    as_json: options.Json = False,
    rules: options.Rules = None,
    loose: Loose = None,
    tight: Tight = None,
    blocks: options.BlocksMoved = None,
    poses: Poses = False,
) -> None:
    """Rank the legal pulls, each with its chance of toppling the tower and a reason."""
    from stacko import advice as library
    from stacko.advice.simulation import check_simulation

    with stdout_to_stderr():  # whatever the rules print is no part of the result
        scenario = _scenario(assignments, rules)
    felt = _felt({"loose": loose, "tight": tight})
    given = {"last": last, "colour": colour, "players": players, "owed": owed}
    typed = {name: value for name, value in given.items() if value is not None}
    try:
        with stdout_to_stderr():
            if poses:
                flags = {**typed, "roll": roll, "set": assignments, "simulate": simulate}
                with _replayed(file, flags, move, blocks, rules) as game:
                    state, written = game.state, True
                    advice = library.advise(game, felt=felt or None)
            else:
                state, case = _position(file, scenario, typed, roll, move, blocks)
                written = case is not None
                if case and case.scenario:
                    scenario = _as_recorded(case.scenario, state.to_move, assignments)
                if simulate is not None:
                    check_simulation(simulate, scenario)
                advice = library.advise(state, scenario, felt=felt)
    except InputError as error:
        raise InputError(f"{file}: {str(error).removeprefix(f'{file}: ')}") from None
    for note in (*([] if written else _typing_doubts(state)), *advice.notes):
        print(f"stacko: {note}", file=sys.stderr)
    simulated: dict[Position, Simulated] = {}
    if simulate is not None and advice.pulls:
        seed = options.announced_seed(seed)
        simulated = _simulate(advice, simulate, scenario, seed, felt)
    elif simulate is not None:
        print("stacko: no pull is due, so there is nothing to simulate", file=sys.stderr)
    if as_json:
        _print_json(advice, simulated, seed)
    else:
        _print_table(advice, simulated, name_seat=written)


def _scenario(assignments: list[str] | None, rules: str | None) -> "Scenario":
    from stacko.game import Scenario
    from stacko.game.scenario import ready_to_play

    scenario = Scenario().with_settings(options.overrides_from(assignments))
    if "players" in scenario.model_fields_set:
        raise InputError("give the number of players with --players N, not with --set")
    used = {"version", "blocks", "hand", "table", "physics", "rules"}
    options.say_unused(scenario.model_fields_set - used)
    return ready_to_play(scenario, rules)


def _as_recorded(recorded: "Scenario", seat: int, assignments: list[str] | None) -> "Scenario":
    """A record's blocks, table, engine and that seat's hand, with any changes."""
    from stacko.game import Scenario
    from stacko.game.scenario import from_seat

    tables = from_seat(recorded, seat).model_dump(include={"blocks", "hand", "table", "physics"})
    if measured := tables["blocks"]["measured"]:
        measured["position"] = None  # that is where they started
    return Scenario(**tables).with_settings(options.overrides_from(assignments))


def _felt(flags: dict[str, list[str] | None]) -> dict[str, str]:
    felt: dict[str, str] = {}
    for word, texts in flags.items():
        for text in texts or ():
            if not (places := re.findall(r"[^\s,;]+", text.lower())):
                raise InputError(f"--{word} needs the blocks, such as --{word} 3a,5c")
            for place in places:
                if felt.setdefault(place, word) != word:
                    raise InputError(f"{printable(place)} is given as both --loose and --tight")
    return felt


def _position(
    file: Path,
    scenario: "Scenario",
    typed: dict[str, Any],
    roll: str | None,
    move: int | None,
    blocks: int | None,
) -> "tuple[State, Case | None]":
    """The position, and the written game that it comes from, unless it is a typed tower."""
    from stacko.advice.positions import joined_game, rolled
    from stacko.game.judge import read_case
    from stacko.inputs.files import read_text
    from stacko.rules import parse_tower

    named_as_game = file.suffix.lower() in (".json", ".toml")
    text = "" if named_as_game else read_text(file)
    if named_as_game or _WRITTEN_GAME.search(text):
        if text and not file.is_file():
            raise InputError("a written game cannot come through a pipe; save it in a file")
        if typed:
            flags = ", ".join(f"--{name}" for name in typed)
            raise InputError(f"this is a written game, which says it all; leave out {flags}")
        case = read_case(file, options=scenario.rules.model_dump(exclude_unset=True))
        return rolled(_played(file, case, move, blocks), roll), case
    if (move, blocks) != (None, None):
        flag = "--move" if blocks is None else "--blocks"
        raise InputError(f"a typed tower has no moves; {flag} needs a case file or a record")
    return joined_game(parse_tower(text), rules=scenario.rules, roll=roll, **typed), None


def _replayed(
    file: Path, flags: dict[str, Any], moves: int | None, blocks: int | None, rules: str | None
) -> "Game":
    from stacko.game import load_record
    from stacko.game.playback import moves_until

    if given := [f"--{name}" for name, value in flags.items() if value is not None]:
        raise InputError(f"--poses takes the game as it was played; leave out {', '.join(given)}")
    record = record_under(load_record(file), rules, file)
    if blocks is not None:
        moves = moves_for_blocks([entry.move for entry in record.log], blocks, moves, file)
    return recalled(record, moves_until(record, None, moves), file).game


def _typing_doubts(state: "State") -> list[str]:
    layers, last = state.tower.layers, state.last_block
    if last and last not in layers[-1]:
        return [f"{last} is not in the top layer; is the tower typed top layer first?"]
    must_match = state.rules.matching and state.rules.edition == "blocks"
    if must_match and not last and not all(map(all, layers)):
        return ["this game is under way; give --last BLOCK to list only the pulls that match it"]
    return []


def _played(file: Path, case: "Case", moves: int | None, blocks: int | None) -> "State":
    if blocks is not None:
        moves = moves_for_blocks(case.moves, blocks, moves, file)
    if moves is not None and not 0 <= moves <= len(case.moves):
        raise InputError(f"--move must be from 0 to {len(case.moves)}, not {moves}")
    state = case.start
    for number, move in enumerate(case.moves[:moves], start=1):
        try:
            state = state.apply(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{file}: move {number} is illegal: {error}") from None
    if state.outcome and case.moves[:moves]:
        raise InputError(f"the game is over after move {number}; --move N stops before that")
    return state


def _simulate(
    advice: "Advice", draws: int, scenario: "Scenario", seed: int, felt: dict[str, str]
) -> "dict[Position, Simulated]":
    from stacko.advice import simulate_pulls

    tower, positions, done = advice.state.tower, [pull.position for pull in advice.pulls], count(1)
    with progress_line(sys.stderr.isatty(), log_s=0) as tell:

        def show() -> None:
            number = next(done)
            tell(f"Draw {number} of {draws}", number / draws)

        return simulate_pulls(
            tower, positions, draws, scenario=scenario, seed=seed, on_draw=show, felt=felt
        )


def _print_table(advice: "Advice", simulated: "dict[Position, Simulated]", name_seat: bool) -> None:
    from rich.console import Console

    from stacko.views.terminal.moves import advice_table

    table = advice_table(advice, simulated, name_seat=name_seat)
    Console(highlight=False, markup=False).print(table)


def _print_json(advice: "Advice", simulated: "dict[Position, Simulated]", seed: int | None) -> None:
    data = advice.to_dict()
    if simulated:
        data["seed"] = seed
        for row, pull in zip(data["pulls"], advice.pulls, strict=True):
            row["simulated"] = simulated[pull.position]._asdict()
    print(json.dumps(data))
