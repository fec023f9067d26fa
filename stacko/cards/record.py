"""The record of a card game: enough to judge it again without its seed or its agents."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict

from stacko.cards.deck import DECK, WILD_FOUR, Card, parse_cards
from stacko.cards.match import HAND_SIZE, Ending
from stacko.cards.scenario import CardScenario
from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, parse_json, read_text
from stacko.inputs.saving import CARDS_RECORD, write_atomically
from stacko.inputs.validation import ListOf, check_version, validate

RECORD_FORMAT = "stacko-cards-record"
RECORD_VERSION = 1
MAX_RECORD_BYTES = 50_000_000


class RoundRecord(BaseModel):
    """One round. Its `length` says how many of the game's moves belong to it."""

    model_config = ConfigDict(frozen=True)

    dealer: int
    deck: str  # before the deal, top first
    refills: ListOf[str]  # each new draw pile, top first
    length: int
    winner: int | None
    score: int


class CardRecord(BaseModel):
    """A played game. `winner` went out last; `winners` has its partner too."""

    model_config = ConfigDict(frozen=True)

    seed: int
    winner: int | None
    winners: ListOf[int]
    scores: ListOf[int]
    ending: Ending
    length: int
    moves: ListOf[str]
    rounds: ListOf[RoundRecord]
    settings: CardScenario
    versions: dict[str, str]

    @property
    def scenario(self) -> CardScenario:
        return self.settings

    @property
    def players(self) -> tuple[str, ...]:
        return self.scenario.players

    def to_dict(self) -> dict[str, Any]:
        """The keys of `stacko cards play --json`."""
        header = {"format": RECORD_FORMAT, "version": RECORD_VERSION, "players": list(self.players)}
        return header | self.model_dump(mode="json")

    def to_json(self) -> str:
        """`to_dict` as one line of JSON."""
        return json.dumps(self.to_dict())

    @checked
    def save(self, path: PathLike) -> None:
        """Write the JSON to `path`. Raises InputError rather than replace another kind of file."""
        write_atomically(path, self.to_json() + "\n", CARDS_RECORD)

    def __repr__(self) -> str:
        return f"<CardRecord of seed {self.seed}: {self.ending}, winners {self.winners}>"


@checked
def load_record(path: PathLike) -> CardRecord:
    """Read a saved record. The agents that it names are not imported.

    Raises InputError if `path` is not a card record, or is of a newer version.
    """
    text = read_text(path, max_bytes=MAX_RECORD_BYTES)
    return record_from_dict(parse_json(text, str(path)), str(path))


def record_from_dict(data: object, where: str = "the record") -> CardRecord:
    """The reverse of `CardRecord.to_dict`."""
    if not isinstance(data, Mapping) or data.get("format") != RECORD_FORMAT:
        raise InputError(
            f"{where}: this is not a card record; stacko cards play --record writes one"
        )
    check_version(data.get("version"), RECORD_VERSION, "record", where)
    return validate(CardRecord, data, where)


class RecordedShuffler:
    """Repeats a record's shuffles, and refuses any that the game's cards could not give."""

    def __init__(self, rounds: Sequence[RoundRecord]) -> None:
        self._rounds = iter(rounds)
        self._number = 0
        self._refills = iter(list[str]())

    def new_deal(self, players: int) -> tuple[int, Sequence[Card]]:
        self._number += 1
        recorded = next(self._rounds, None)
        if recorded is None:
            raise self._fault("the deal is missing")
        deck = parse_cards(recorded.deck)
        if sorted(deck) != sorted(DECK):
            raise self._fault(f"the deck is not the {len(DECK)} cards of the game")
        if deck[players * HAND_SIZE] is WILD_FOUR:
            raise self._fault("the card turned up is a Wild Draw Four")
        if not 1 <= recorded.dealer <= players:
            raise self._fault(f"the dealer, {recorded.dealer}, has no seat")
        self._refills = iter(recorded.refills)
        return recorded.dealer, deck

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        if not discards:
            return []
        pile = parse_cards(next(self._refills, ""))
        if sorted(pile) != sorted(discards):
            raise self._fault("the pile is refilled, and no recorded refill holds the discards")
        return pile

    def _fault(self, what: str) -> InputError:
        return InputError(f"round {self._number}: {what}")
