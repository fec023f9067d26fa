"""Judging a written game by the rules alone."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import Field

from stacko.errors import IllegalMoveError, InputError
from stacko.game.record import MAX_RECORD_BYTES, StoredMoves, check_record_header
from stacko.game.scenario import Scenario
from stacko.inputs.cases import (
    CaseFile,
    Judged,
    Verdict,
    WrittenGame,
    at,
    check_seat_key,
    first_illegal,
    read_moves,
    read_written_game,
)
from stacko.inputs.files import PathLike
from stacko.inputs.validation import validate
from stacko.rules import Move, RuleOptions, State, parse_tower
from stacko.rules.blocks import WILD, parse_block, parse_colour
from stacko.rules.house import RulesLike, blocks_act
from stacko.rules.options import with_house
from stacko.rules.referee import position
from stacko.rules.seats import MAX_PLAYERS, MIN_PLAYERS
from stacko.rules.tower import SLOT_LETTERS
from stacko.rules.words import GAME_OVER, state_picture

VERDICT_KEYS = ("to_move", "owed", "pullable", "winner", "toppler")
FURTHER_KEYS = (
    *("direction", "safe_pulls", "in_reach", "slots", "tower"),
    *("phase", "in_hand", "last", "colour", "ending"),
)


class _TowerCase(CaseFile):
    players: int = Field(ge=MIN_PLAYERS, le=MAX_PLAYERS)
    tower: str
    rules: RuleOptions = RuleOptions()
    last: str | None = None
    owed: int | None = Field(None, ge=1, le=1000)
    # The last two seats to place, latest first.
    placed_by: tuple[int, ...] | None = Field(None, fail_fast=True)


class Case(NamedTuple):
    """A start and some moves, which can all be read but need not be legal."""

    start: State
    moves: tuple[Move, ...]
    expect: dict[str, Any] | None = None
    is_record: bool = False
    scenario: Scenario | None = None  # a record's


def read_case(
    path: PathLike, rules: RulesLike | None = None, options: Mapping[str, Any] | None = None
) -> Case:
    """Read a TOML case file or a game record. `rules` and `options` replace the file's own."""
    return case_of(read_written_game(path, MAX_RECORD_BYTES), str(path), rules, options)


def case_of(
    written: WrittenGame,
    where: str,
    rules: RulesLike | None = None,
    options: Mapping[str, Any] | None = None,
) -> Case:
    data, is_record = written
    if written.is_cards:
        raise InputError(f"{where}: this is a card game; judge it with stacko cards check")
    if is_record:
        stored = validate(StoredMoves, check_record_header(data, where), where)
        scenario = stored.settings
        players, named = len(scenario.players), scenario.rules
        case = _TowerCase(players=players, tower=stored.tower, moves=stored.moves, rules=named)
    else:
        scenario, case = None, validate(_TowerCase, data, where)
    in_force = with_house(case.rules.model_copy(update=options), rules)
    with at(where):
        moves = read_moves(case.moves, Move.parse)
        return Case(_start(case, in_force), moves, case.expect, is_record, scenario)


def _start(case: _TowerCase, rules: RuleOptions) -> State:
    with at("tower"):
        tower = parse_tower(case.tower)
    last = None if case.last is None else parse_block(case.last)
    with at("colour"):
        colour = None if case.colour is None else parse_colour(case.colour)
    if colour and last != WILD:
        raise InputError('a colour is named only for a Wild; add last = "W", or leave out colour')
    if last == WILD and colour is None and blocks_act(rules):
        raise InputError('the last block is a Wild; give its colour, such as colour = "red"')
    if case.owed and rules.edition == "die":
        raise InputError("in the die edition a turn starts with a roll; leave out owed")
    check_seat_key("to_move", case.to_move, case.players)
    placers = case.placed_by or ()
    for seat in placers:
        check_seat_key("each of placed_by", seat, case.players)
    if len(placers) > min(2, len(set(placers))):
        raise InputError("placed_by has the last one or two different seats to place, latest first")
    return position(
        tower,
        case.players,
        rules,
        to_move=case.to_move,
        direction=case.direction,
        last=last,
        colour=colour,
        owed=case.owed,
        placed_by=case.placed_by,
    )


def follow(case: Case) -> tuple[list[State], Verdict | None]:
    """The start and the position after each legal move, and the verdict on any illegal one."""
    states = [case.start]

    def step(move: Move) -> None:
        # Only physics can show that a placing fell before the next player lost for want of a match.
        if move.kind == "fall" and states[-1].outcome and not case.is_record:
            raise IllegalMoveError(f"{move}: {GAME_OVER}")
        states.append(states[-1].apply(move))

    return states, first_illegal(case.moves, step)


def facts_of(state: State) -> Verdict:
    """All that a case can expect of a position."""
    facts: Verdict = {"legal": True}
    if outcome := state.outcome:
        facts |= {"winner": outcome.winner, "toppler": outcome.toppler, "ending": outcome.ending}
    else:
        facts |= {
            "to_move": state.to_move,
            "owed": state.owed,
            "pullable": list(map(str, state.pullable)),
            "safe_pulls": list(map(str, state.safe_pulls)),
            "in_reach": list(map(str, state.reachable)) if state.phase == "pull" else [],
            "slots": [SLOT_LETTERS[slot] for slot in state.open_slots] if state.in_hand else [],
        }
    return facts | {
        "direction": state.direction,
        "phase": state.phase,
        "in_hand": state.in_hand and str(state.in_hand),
        "last": state.last_block and str(state.last_block),
        "colour": state.named_colour and state.named_colour.value,
        "tower": str(state.tower),
    }


def verdict_in(facts: Verdict) -> Verdict:
    return {key: value for key, value in facts.items() if key not in FURTHER_KEYS}


def judge(case: Case) -> Judged:
    states, illegal = follow(case)
    facts = illegal or facts_of(states[-1])
    moves = tuple(map(str, case.moves))
    return Judged(verdict_in(facts), case.expect, facts, state_picture(states[-1]), moves)


def describe(verdict: Verdict) -> str:
    """A legal verdict in words."""
    if "toppler" in verdict:
        winner = f"seat {verdict['winner']}" if verdict["winner"] else "nobody"
        return f"legal; seat {verdict['toppler']} loses, and {winner} wins"
    owes = f"legal; seat {verdict['to_move']} is to move, owing {verdict['owed']}"
    return f"{owes}, and may pull {', '.join(verdict['pullable'])}" if verdict["pullable"] else owes
