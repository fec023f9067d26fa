"""Judging a written game by the rules alone."""

from typing import Any, NamedTuple

from pydantic import Field

from stacko.errors import IllegalMoveError, InputError
from stacko.game.record_file import MAX_RECORD_BYTES, StoredMoves, check_record_header
from stacko.inputs.cases import CaseFile, Judged, Verdict, illegal_verdict, read_written_game
from stacko.inputs.files import PathLike
from stacko.inputs.validation import validate
from stacko.rules import Move, RuleOptions, State, parse_tower
from stacko.rules.objections import GAME_OVER
from stacko.rules.seats import MAX_PLAYERS, MIN_PLAYERS

VERDICT_KEYS = ("to_move", "owed", "pullable", "winner", "toppler")


class _TowerCase(CaseFile):
    players: int = Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)
    tower: str
    rules: RuleOptions = RuleOptions()


class Case(NamedTuple):
    """A start and some moves, which can all be read but need not be legal."""

    start: State
    moves: tuple[Move, ...]
    expect: dict[str, Any] | None = None
    is_record: bool = False


def read_case(path: PathLike) -> Case:
    """Read a TOML case file or a game record."""
    where, (data, is_record) = str(path), read_written_game(path, MAX_RECORD_BYTES)
    if "hands" in data or "rounds" in data:
        raise InputError(f"{where}: this is a card game; judge it with stacko cards check")
    if is_record:
        stored = validate(StoredMoves, check_record_header(data, where), where)
        players, rules = len(stored.settings.players), stored.settings.rules
        case = _TowerCase(players=players, tower=stored.tower, moves=stored.moves, rules=rules)
    else:
        case = validate(_TowerCase, data, where)
    try:
        start = State.start(parse_tower(case.tower), case.players, case.rules)
    except InputError as error:
        raise InputError(f"{where}: tower: {error}") from None
    moves = (_read_move(move, f"{where}: move {n}") for n, move in enumerate(case.moves, start=1))
    return Case(start, tuple(moves), case.expect, is_record)


def _read_move(text: str, where: str) -> Move:
    try:
        return Move.parse(text)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def judge(case: Case) -> Verdict:
    state = case.start
    for number, move in enumerate(case.moves, start=1):
        # Only physics can show that a placing fell before the next player lost for want of a match.
        if state.outcome and not case.is_record:
            return illegal_verdict(number, f"{move}: {GAME_OVER}")
        try:
            state = state.apply(move)
        except IllegalMoveError as error:
            return illegal_verdict(number, error)
    if state.outcome:
        return {"legal": True, "winner": state.outcome.winner, "toppler": state.outcome.toppler}
    pullable = [str(position) for position in state.pullable]
    return {"legal": True, "to_move": state.to_move, "owed": state.owed, "pullable": pullable}


def judge_file(path: PathLike) -> Judged:
    case = read_case(path)
    return Judged(judge(case), case.expect)


def describe(verdict: Verdict) -> str:
    """A legal verdict in words."""
    if "toppler" in verdict:
        winner = f"seat {verdict['winner']}" if verdict["winner"] else "nobody"
        return f"legal; seat {verdict['toppler']} loses, and {winner} wins"
    owes = f"legal; seat {verdict['to_move']} is to move, owing {verdict['owed']}"
    return f"{owes}, and may pull {', '.join(verdict['pullable'])}" if verdict["pullable"] else owes
