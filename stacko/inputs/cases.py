"""What both games' judges share: reading a case file or a record, and following its moves."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import AfterValidator, Field

from stacko.errors import IllegalMoveError, InputError, RulesError
from stacko.inputs.files import PathLike, parse_json, parse_toml, read_text
from stacko.inputs.validation import TupleOf, check_version
from stacko.settings import Section

Verdict = dict[str, Any]
AnyMove = TypeVar("AnyMove")

CASE_VERSION = 1


def _one_way_or_the_other(direction: int) -> int:
    if direction not in (1, -1):
        raise ValueError(f"write 1 for clockwise or -1 for anticlockwise, not {direction}")
    return direction


class CaseFile(Section):
    """The keys that a case file of either game has."""

    version: int = CASE_VERSION
    name: str = ""
    description: str = ""
    to_move: int = Field(1, ge=1)
    direction: Annotated[int, AfterValidator(_one_way_or_the_other)] = 1
    colour: str | None = None  # named for a Wild
    moves: TupleOf[str] = ()
    expect: dict[str, Any] | None = None


class WrittenGame(NamedTuple):
    """The keys of a case file or a record, before any game has checked them."""

    data: dict[str, Any]
    is_record: bool

    @property
    def is_cards(self) -> bool:
        cards_only = {"hands", "rounds", "discard"}
        return "tower" not in self.data and not cards_only.isdisjoint(self.data)


def read_written_game(path: PathLike, max_record_bytes: int) -> WrittenGame:
    """Read a TOML case file or a JSON record. The content says which, and not the name."""
    text, where = read_text(path, max_json_bytes=max_record_bytes), str(path)
    if text.lstrip().startswith("{"):
        return WrittenGame(parse_json(text, where), is_record=True)
    data = parse_toml(text, where)
    check_version(data.get("version", CASE_VERSION), CASE_VERSION, "case file", where)
    return WrittenGame(data, is_record=False)


class Judged(NamedTuple):
    """What the rules say of one file, and the file's `[expect]` table if it has one."""

    verdict: Verdict  # what `check --json` prints
    expect: Mapping[str, Any] | None
    facts: Verdict  # the verdict, and all else that can be expected
    position: str  # as text, at the end, or before the illegal move
    moves: tuple[str, ...]


def check_seat_key(key: str, seat: int, players: int) -> None:
    if not 1 <= seat <= players:
        raise InputError(f"{key} must be a seat from 1 to {players}, not {seat}")


@contextmanager
def at(place: object) -> Iterator[None]:
    """Say where bad input, or a failure of house rules, was met."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except RulesError as error:
        raise RulesError(f"{place}: {error}") from error.__cause__


def read_moves(texts: Sequence[str], parse: Callable[[str], AnyMove]) -> tuple[AnyMove, ...]:
    """All are read before any is made: a move that cannot be read is bad input wherever it is."""
    moves: dict[str, AnyMove] = {}
    for number, text in enumerate(texts, start=1):
        if text not in moves:
            with at(f"move {number}"):
                moves[text] = parse(text)
    return tuple(moves[text] for text in texts)


def first_illegal(moves: Iterable[AnyMove], step: Callable[[AnyMove], object]) -> Verdict | None:
    """Make the moves until one is illegal, and give the verdict on that one."""
    for number, move in enumerate(moves, start=1):
        try:
            step(move)
        except IllegalMoveError as error:
            return {"legal": False, "move": number, "reason": str(error)}
        except (InputError, RulesError):
            with at(f"move {number}"):  # too slow to enter for each of a million moves
                raise
    return None
