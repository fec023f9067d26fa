"""Judging a written card game: a case file or a record."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

from stacko.cards.deck import WILD_FOUR, Card, Piles, parse_cards, require_one_deck
from stacko.cards.match import Match
from stacko.cards.moves import CardMove
from stacko.cards.record import MAX_RECORD_BYTES, CardRecord, RecordedShuffler, record_from_dict
from stacko.cards.round import Round
from stacko.cards.scenario import CardRules, require_seats
from stacko.errors import InputError
from stacko.inputs.arguments import checked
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
from stacko.inputs.validation import ListOf, validate
from stacko.rules.blocks import parse_colour

VERDICT_KEYS = ("to_move", "colour", "hands", "winner", "score")
FURTHER_KEYS = ("direction", "phase", "top", "playable", "cards")


class Case(CaseFile):
    hands: ListOf[str]
    discard: str
    draw: str = ""
    rules: CardRules = CardRules()


@checked
def check(path: PathLike) -> Verdict:
    """What the rules say of a case file or a record, as `stacko cards check --json` prints it.

    Raises InputError if the file at `path` cannot be read. An illegal move is a verdict.
    """
    return judge_written(read_written_game(path, MAX_RECORD_BYTES), str(path)).verdict


def judge_written(written: WrittenGame, where: str) -> Judged:
    data, is_record = written
    if "tower" in data:
        raise InputError(f"{where}: this is a tower game; judge it with stacko check")
    if is_record:
        record = record_from_dict(data, where)
        with at(where):
            return _judged_record(record)
    case = validate(Case, data, where)
    with at(where):
        played = set_out(case)
        illegal = follow(case.moves, played.step)
    return _judged(played, illegal or verdict_of(played), case.moves, case.expect)


def _judged_record(record: CardRecord) -> Judged:
    match = Match(record.settings, RecordedShuffler(record.rounds))
    illegal = follow(record.moves, match.step)
    verdict = illegal or verdict_of(match.round) | {"scores": list(match.scores)}
    return _judged(match.round, verdict, record.moves, None)


def _judged(
    played: Round, verdict: Verdict, moves: Sequence[str], expect: Mapping[str, Any] | None
) -> Judged:
    facts = verdict | _further_facts(played) if verdict["legal"] else verdict
    return Judged(verdict, expect, facts, _position(played), tuple(moves))


def _further_facts(played: Round) -> Verdict:
    playable = dict.fromkeys(str(move.card) for move in played.legal_moves() if move.card)
    return {
        "direction": played.direction,
        "phase": played.phase,
        "top": str(played.top),
        "playable": list(playable),
        "cards": [" ".join(hand) for hand in played.hands],
    }


def _position(played: Round) -> str:
    hands = [f"seat {seat}: {' '.join(hand)}" for seat, hand in enumerate(played.hands, 1)]
    way = "clockwise" if played.direction > 0 else "anticlockwise"
    due = "the round is over" if played.outcome else f"seat {played.to_move} to move, {way}"
    return "\n".join([*hands, f"{played.top} on top ({played.colour or 'no colour yet'}), {due}"])


def set_out(case: Case) -> Round:
    require_seats(len(case.hands), case.rules)
    hands = [_cards(text, f"the hand of seat {seat}") for seat, text in enumerate(case.hands, 1)]
    discard = _cards(case.discard, "discard")
    with at("draw"):
        draw = parse_cards(case.draw)
    require_one_deck(card for cards in (*hands, discard, draw) for card in cards)
    check_seat_key("to_move", case.to_move, len(hands))
    with at("colour"):
        colour = None if case.colour is None else parse_colour(case.colour)
    if colour and discard[0].colour:
        raise InputError(f"a colour is named only for a Wild, and {discard[0]} is on top")
    if discard[0] is WILD_FOUR and not colour:
        raise InputError('discard: W4 cannot be on top without its colour, such as colour = "red"')
    piles = Piles(discard, draw, _refuse_refill)
    return Round(
        hands, piles, case.rules, to_move=case.to_move, direction=case.direction, colour=colour
    )


def follow(texts: Sequence[str], step: Callable[[CardMove], None]) -> Verdict | None:
    """Make the moves, and give the verdict on any illegal one."""
    return first_illegal(read_moves(texts, CardMove.parse), step)


def verdict_of(played: Round) -> Verdict:
    if played.outcome:
        return {"legal": True, "winner": played.outcome.winner, "score": played.outcome.score}
    return {
        "legal": True,
        "to_move": played.to_move,
        "colour": played.colour and played.colour.value,
        "hands": [len(hand) for hand in played.hands],
    }


def describe(verdict: Verdict) -> str:
    if "hands" in verdict:
        colour = verdict["colour"] or "not named yet"
        hands = ", ".join(map(str, verdict["hands"]))
        return f"legal; seat {verdict['to_move']} is to move, the colour is {colour}, hands {hands}"
    if verdict["winner"] is None:
        return "legal; the round is blocked, with no winner"
    return f"legal; seat {verdict['winner']} went out and scores {verdict['score']}"


def _cards(text: str, place: str) -> list[Card]:
    with at(place):
        cards = parse_cards(text)
    if not cards:
        raise InputError(f"{place} is empty; it needs at least one card")
    return cards


def _refuse_refill(_: list[Card]) -> NoReturn:
    raise InputError("the draw pile runs out, and a case cannot refill it; add cards to draw")
