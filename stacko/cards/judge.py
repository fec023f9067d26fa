"""Judging a written card game: a case file or a record."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from stacko.cards.deck import WILD_FOUR, Card, parse_cards, require_one_deck
from stacko.cards.match import Match
from stacko.cards.moves import CardMove
from stacko.cards.options import CardRules, require_seats
from stacko.cards.piles import Piles
from stacko.cards.record import MAX_RECORD_BYTES, CardRecord, RecordedShuffler, record_from_dict
from stacko.cards.round import Round
from stacko.errors import IllegalMoveError, InputError
from stacko.inputs.arguments import checked
from stacko.inputs.cases import CaseFile, Judged, Verdict, illegal_verdict, read_written_game
from stacko.inputs.files import PathLike
from stacko.inputs.validation import validate

VERDICT_KEYS = ("to_move", "colour", "hands", "winner", "score")


class Case(CaseFile):
    hands: list[str]
    discard: str
    draw: str = ""
    rules: CardRules = CardRules()


@checked
def check(path: PathLike) -> Verdict:
    """What the rules say of a case file or a record, as `stacko cards check --json` prints it."""
    return judge_file(Path(path)).verdict


def judge_file(path: Path) -> Judged:
    where, (data, is_record) = str(path), read_written_game(path, MAX_RECORD_BYTES)
    if "tower" in data:
        raise InputError(f"{where}: this is a tower game; judge it with stacko check")
    if is_record:
        record = record_from_dict(data, where)
        with _at(where):
            return Judged(judge_record(record))
    case = validate(Case, data, where)
    with _at(where):
        played = set_out(case)
        return Judged(_first_illegal(case.moves, played.step) or verdict_of(played), case.expect)


def judge_record(record: CardRecord) -> Verdict:
    match = Match(record.settings, RecordedShuffler(record.rounds))
    illegal = _first_illegal(record.moves, match.step)
    return illegal or verdict_of(match.round) | {"scores": list(match.scores)}


def set_out(case: Case) -> Round:
    require_seats(len(case.hands), case.rules)
    hands = [_cards(text, f"the hand of seat {seat}") for seat, text in enumerate(case.hands, 1)]
    discard = _cards(case.discard, "discard")
    with _at("draw"):
        draw = parse_cards(case.draw)
    require_one_deck(card for cards in (*hands, discard, draw) for card in cards)
    if discard[0] is WILD_FOUR:
        raise InputError("discard: W4 cannot be on top, since its colour and answer are unknown")
    return Round(hands, Piles(discard, draw, _refuse_refill), case.rules)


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


def _first_illegal(texts: Sequence[str], step: Callable[[CardMove], None]) -> Verdict | None:
    # All are read first: a move that cannot be read is bad input even after an illegal one.
    moves: dict[str, CardMove] = {}
    for number, text in enumerate(texts, 1):
        if text not in moves:
            with _at(f"move {number}"):
                moves[text] = CardMove.parse(text)
    for number, text in enumerate(texts, 1):
        try:
            step(moves[text])
        except IllegalMoveError as error:
            return illegal_verdict(number, error)
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    return None


def _cards(text: str, place: str) -> list[Card]:
    with _at(place):
        cards = parse_cards(text)
    if not cards:
        raise InputError(f"{place} is empty; it needs at least one card")
    return cards


def _refuse_refill(_: list[Card]) -> NoReturn:
    raise InputError("the draw pile runs out, and a case cannot refill it; add cards to draw")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
