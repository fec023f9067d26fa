"""What fell and why, in the words that every account of a lost game uses.

One block that is knocked off loses a game, but it is no collapse. A simulator finds the reason
from the motion, as the tower falls. It is found here only in statics, or if a record has none.
"""

from typing import NamedTuple

from stacko.game.branching import with_changes
from stacko.game.record import CAUSES, Cause, MoveRecord, Record, positions_after
from stacko.physics.abilities import abilities
from stacko.physics.engine import Feel, Reason, reason_by_feel
from stacko.rules import Move, State
from stacko.settings import LOOSE_WEIGHTS

FEW_BLOCKS = 2  # the most that are said to be knocked off

_SLOW_MM_S = 100.0  # up to which a pull is called slow


class Fall(NamedTuple):
    what: str  # happened
    deed: str  # what the loser does
    tally: str = ""  # how many blocks, if `what` does not say


WHOLE = Fall("the tower fell", "brings the tower down")
_UNCOUNTED = Fall("at least one block fell", "brings at least one block down")
# Blocks that tip off their support may be caught before they have dropped far.
_FEW = (
    Fall("the tower gave way", "makes the tower give way", "no block dropped far"),
    Fall("one block was knocked off", "knocks one block off"),
    Fall("two blocks were knocked off", "knocks two blocks off"),
)


def fall_of(record: Record) -> Fall:
    """Of a game that ended in a collapse. A record of stacko 0.1.0 does not say how much fell."""
    fallen, blocks = record.blocks_fallen, sum(1 for _ in record.tower.items())
    if fallen is None:  # in statics nothing is knocked off: the tower loses its balance
        return _UNCOUNTED if abilities(record.scenario.physics).simulates else WHOLE
    if fallen <= FEW_BLOCKS:
        return _FEW[fallen]
    tally = f"{fallen} of {blocks} blocks"
    if 2 * fallen >= blocks:
        return WHOLE._replace(tally=tally)
    return Fall("part of the tower fell", "brings part of the tower down", tally)


def fall_in_words(record: Record, where: str = "") -> str:
    """Such as `The tower fell at layer 3 (40 of 45 blocks)`, with `where` = `at layer 3`."""
    fall = fall_of(record)
    return " ".join(filter(None, (fall.what.capitalize(), where, fall.tally and f"({fall.tally})")))


def cause_in_words(record: Record) -> str | None:
    if record.cause == "dragged" and fall_of(record).what != WHOLE.what:
        return "a safe pull upset it"
    return record.cause and CAUSES[record.cause]


def cause_of_collapse(before: State, asked: Move) -> Cause:
    """What the rules alone can say of the move that lost."""
    if asked.position is None:
        return "placement" if asked.kind == "place" else "straighten"
    if asked.kind == "probe":
        return "probe"
    if asked.position in before.safe_pulls:
        return "dragged"
    return "safe_passed_over" if before.safe_pulls else "no_safe_block"


def reason_in_statics(cause: Cause | None) -> Reason:
    return "no_support" if cause in ("no_safe_block", "safe_passed_over") else "off_balance"


def _fatal_move(record: Record) -> MoveRecord | None:
    return next((entry for entry in record.log if entry.fell), None)


def reason_of(record: Record) -> Reason | None:
    """As it was recorded, or else as statics gives it. None if only the motion could tell."""
    entry = _fatal_move(record)
    if entry is None or entry.reason:
        return entry and entry.reason
    reason = reason_in_statics(None if entry.gave_up else record.cause)
    return (
        reason
        if reason == "no_support" or not abilities(record.scenario.physics).simulates
        else None
    )


def guessed_reason(move: Move, feel: Feel | None) -> Reason:
    """A last guess, for a simulated fall whose record has no reason and which does not repeat."""
    if feel is None:
        return "off_balance" if move.kind == "place" else "knocked"
    return reason_by_feel(feel)


def reason_in_words(record: Record, reason: Reason) -> str:
    """Of a record that has a fatal move."""
    entry = _fatal_move(record)
    assert entry is not None
    kind = (entry.asked or entry.move).kind
    if reason == "no_support":
        if _left_in_layer(record, entry):
            return "That left just one side block in its layer, and it could not hold the rest up."
        return "That was the last block of its layer, so nothing was left to hold the rest up."
    if reason == "knocked":
        return {
            "place": "A finger, or the block being put on top, bumped another block out of place.",
            "straighten": "A finger bumped a block out of place while straightening the tower.",
        }.get(kind, "A finger, or the block it was moving, bumped another block out of place.")
    if reason == "off_balance":
        return {
            "place": "Putting the block there left too much weight on one side, so it tipped.",
            "pull": "The tower was leaning on that block, so it tipped when the block came out.",
        }.get(kind, "The tower was leaning so far that a touch tipped it.")
    pull = "the slow pull" if is_slow(record, entry) else "the pull"
    act = "pushing on it" if kind == "probe" else pull
    block = "was tight" if _was_tight(record, entry) else "caught as it moved"
    harm = "dragged the layers above along" if reason == "dragged" else "rocked the tower too far"
    return f"The block {block}, and {act} {harm}."


def _left_in_layer(record: Record, entry: MoveRecord) -> bool:
    places = positions_after(record.tower, record.log[: record.log.index(entry)])
    layer = entry.position and entry.position.layer
    return any(at and at != entry.position and at.layer == layer for at in places)


def _was_tight(record: Record, entry: MoveRecord) -> bool:
    if entry.load_n is None:
        return not (entry.feel and entry.feel.loose)
    return entry.load_n >= LOOSE_WEIGHTS * record.scenario.blocks.weight_n


def is_slow(record: Record, entry: MoveRecord) -> bool:
    """By what was asked for, or by what that seat's hand could do."""
    scenario = with_changes(record.scenario, (one.settings for one in record.log))
    fastest = scenario.hand_of(entry.seat).max_speed_mm_s
    return min((entry.technique and entry.technique.speed_mm_s) or fastest, fastest) <= _SLOW_MM_S
