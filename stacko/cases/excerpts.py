"""Turning one moment of a record into a short case."""

from pathlib import Path

from stacko.cards import judge as cards
from stacko.cards.record import MAX_RECORD_BYTES, CardRecord, record_from_dict
from stacko.cases.card_excerpts import card_excerpt
from stacko.cases.tower_excerpts import tower_excerpt
from stacko.errors import InputError
from stacko.game import Record
from stacko.game import judge as tower
from stacko.inputs.arguments import checked
from stacko.inputs.cases import Judged, WrittenGame, at, read_written_game
from stacko.inputs.files import PathLike
from stacko.rules.loaded_rules import LoadedRules, RulesLike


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
            return card_excerpt(stored, *_moment(judged, move, name))
    case = tower.case_of(written, where, rules)
    with at(where):
        return tower_excerpt(case, *_moment(tower.judge(case), move, name))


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
