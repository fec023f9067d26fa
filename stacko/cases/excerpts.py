"""Turning one moment of a game into a short case file, laid out for a person to edit."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from stacko.cards import judge as cards
from stacko.cards.deck import Card
from stacko.cards.match import Match
from stacko.cards.moves import CardMove
from stacko.cards.record import MAX_RECORD_BYTES, CardRecord, RecordedShuffler, record_from_dict
from stacko.cards.round import Round
from stacko.errors import InputError
from stacko.game import Record
from stacko.game import judge as tower
from stacko.inputs.arguments import checked
from stacko.inputs.cases import CASE_VERSION, Judged, WrittenGame, at, read_written_game
from stacko.inputs.files import PathLike
from stacko.inputs.spelling import printable
from stacko.rules import Move, RuleOptions, State
from stacko.rules.house import LoadedRules, RulesLike
from stacko.rules.referee import position
from stacko.settings import Section

_SPARE_CARDS = 6  # as many as any one move can take, for a move that is added later

_WIDTH = 98


@checked
def case_from_record(
    record: Record | CardRecord | PathLike,
    move: int | None = None,
    *,
    rules: RulesLike | None = None,
) -> str:
    """The text of a case file that starts with a move's turn, and ends with that move.

    Its `[expect]` table has what the rules say now, so it passes until it is edited.

    Args:
        record: A record of either game, or its file. A tower game's case file will do too.
        move: Which move, from 1. By default the first illegal one, or else the last.
        rules: A HouseRules class, its `module:Class`, or "standard", in place of the record's.

    Raises:
        InputError: The file cannot be read, there is no such move, an earlier move is illegal, or
            the record names house rules and `rules` is not given.
        RulesError: The house rules failed.
    """
    if isinstance(record, Record | CardRecord):
        where = name = f"the game of seed {record.seed}"
        written = WrittenGame(record.to_dict(), is_record=True)
        house = getattr(record.scenario.rules, "house", None)
        rules = house if rules is None and isinstance(house, LoadedRules) else rules
    else:
        where, name = str(record), Path(record).name
        written = read_written_game(record, MAX_RECORD_BYTES)
    if written.is_cards:
        if rules is not None:
            raise InputError(f"{where}: this is a card game, and house rules are for the tower")
        stored, judged = record_from_dict(written.data, where), cards.judge_written(written, where)
        with at(where):
            return _card_excerpt(stored, *_moment(judged, move, name))
    case = tower.case_of(written, where, rules)
    with at(where):
        return _tower_excerpt(case, *_moment(tower.judge(case), move, name))


def _moment(judged: Judged, move: int | None, name: str) -> tuple[int, str]:
    """The move's number, and a note that says which it is."""
    illegal, count = judged.verdict.get("move"), len(judged.moves)
    if not count:
        raise InputError("the game has no moves")
    number = (illegal or count) if move is None else move
    if not 1 <= number <= count:
        raise InputError(f"the game has moves 1 to {count}, and no move {number}")
    if illegal and number > illegal:
        raise InputError(f"move {illegal} is illegal already, so move {number} is never reached")
    return number, f"The last move here is move {number} of {name}: {judged.moves[number - 1]}."


def _tower_excerpt(case: tower.Case, number: int, note: str) -> str:
    """The case that ends with move `number`. The moves before that one must be legal."""
    states, _ = tower.follow(case._replace(moves=case.moves[: number - 1]))
    # The start of a game, or of a case, is one that a file can give.
    starts = (n for n in range(number - 1, 0, -1) if starts_a_turn(states[n], case.moves[n:number]))
    first = next(starts, 0)
    excerpt = tower.Case(states[first], case.moves[first:number])
    reached, illegal = tower.follow(excerpt)
    notes = [note]
    if illegal:
        notes.append(f"It is illegal: {illegal['reason']}.")
        expect = {"legal": False, "move": illegal["move"]}
    else:
        facts = tower.facts_of(reached[-1])
        expect = tower.verdict_in(facts) | {"direction": facts["direction"]}
    if case.is_record and illegal and not tower.follow(case._replace(moves=case.moves[:number]))[1]:
        notes.append("In the record it stands, as a placing that topples the tower comes first.")
    return tower_case_text(notes, excerpt.start, excerpt.moves, expect)


def tower_case_text(
    notes: Sequence[str], start: State, moves: Sequence[Move], expect: dict[str, object]
) -> str:
    """The case that gives the start of a turn, and some moves from there."""
    layers = zip(str(start.tower).splitlines(), range(start.tower.height, 0, -1), strict=True)
    keys = {
        "players": start.players,
        "tower": "".join(f"{layer:<8}  # {number}\n" for layer, number in layers),
        "to_move": start.to_move,
        "direction": start.direction,
        "last": start.last_block and str(start.last_block),
        "colour": start.named_colour,
        "owed": start.owed or None,
        "placed_by": list(start.last_placers) or None,
        "moves": list(map(str, moves)),
    }
    given = {key: value for key, value in keys.items() if value is not None}
    return _case_text(notes, given, start.rules, expect)


def starts_a_turn(state: State, moves: Sequence[Move]) -> bool:
    """Whether the keys of a case file can give this very position, for the moves that follow."""
    if state.phase not in ("pull", "roll") or not any(state.tower.layers[-1]):
        return False
    if state.last_move and state.last_move.two_handed and moves and moves[0].kind == "uno":
        return False
    return restated(state, state.rules) == state._replace(last_move=None, before_placing=None)


def restated(state: State, rules: RuleOptions) -> State:
    """What a case file gives that has the keys of `state`, under any rules."""
    return position(
        state.tower,
        state.players,
        rules,
        to_move=state.to_move,
        direction=state.direction,
        last=state.last_block,
        colour=state.named_colour,
        owed=state.owed,
        placed_by=state.last_placers,
    )


class _Shuffler(RecordedShuffler):
    """A case cannot refill its pile, so it is given the refills as part of the pile."""

    refilled: list[Card]

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        pile = super().refill(discards)
        self.refilled += pile
        return pile


def _card_excerpt(record: CardRecord, number: int, note: str) -> str:
    """The case that ends with move `number`. The moves before that one must be legal."""
    shuffler, rules = _Shuffler(record.rounds), record.settings.rules
    match = Match(record.settings, shuffler)
    for index, text in enumerate(record.moves[:number]):
        if not match.round.log or match.round.hides_nothing:
            first, played, keys = index, match.round, _card_keys(match.round)
            pile, shuffler.refilled = played.piles.draw[::-1], []
        if index < number - 1:
            match.step(CardMove.parse(text))
    cards.follow(record.moves[number - 1 : number], match.step)
    drawn = len(pile) + len(shuffler.refilled) - len(played.piles.draw)
    # A refill may hold cards that the case has elsewhere, so none of it is kept as spare.
    draw = [*pile, *shuffler.refilled][: max(drawn, min(drawn + _SPARE_CARDS, len(pile)))]
    keys |= {"draw": " ".join(draw), "moves": record.moves[first:number]}
    try:
        again = cards.set_out(cards.Case(**keys, rules=rules))
        illegal = cards.follow(keys["moves"], again.step)
    except InputError:
        raise InputError(
            f"move {number} turns on a draw pile that has run out, which a case cannot give"
        ) from None
    if illegal:
        notes = [note, f"It is illegal: {illegal['reason']}."]
        return _case_text(notes, keys, rules, {"legal": False, "move": illegal["move"]})
    return _case_text([note], keys, rules, cards.verdict_of(again) | {"direction": again.direction})


def _card_keys(played: Round) -> dict[str, Any]:
    named = {"colour": played.colour.value} if played.colour and not played.top.colour else {}
    return {
        "hands": [" ".join(hand) for hand in played.hands],
        "discard": str(played.top),
        "to_move": played.to_move,
        "direction": played.direction,
        **named,
    }


def _case_text(
    notes: Iterable[str], keys: Mapping[str, Any], rules: Section, expect: Mapping[str, Any]
) -> str:
    lines = [f"# {line}" for note in notes for line in wrap(printable(note), _WIDTH)]
    lines += _assignments({"version": CASE_VERSION, **keys})
    if options := rules.model_dump(mode="json", exclude_defaults=True):
        lines += ["", "[rules]", *_assignments(options)]
    return "\n".join([*lines, "", "[expect]", *_assignments(expect), ""])


def as_toml(value: Any) -> str:
    """For our tokens, numbers and lists, JSON is TOML."""
    if isinstance(value, str) and "\n" in value:
        return f'"""\n{value.rstrip()}\n"""'
    return json.dumps("none" if value is None else value, ensure_ascii=False)


def _assignments(values: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {as_toml(value)}" for key, value in values.items()]
