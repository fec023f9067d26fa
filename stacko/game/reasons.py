"""The physical cause of a fall, in one sentence. Whatever tells of a lost game uses these words."""

from stacko.game.branching import with_changes
from stacko.game.record import MoveRecord, Record
from stacko.game.watchers import positions_after
from stacko.physics.abilities import abilities
from stacko.physics.engine import Feel, Reason
from stacko.rules import Move
from stacko.settings import LOOSE_WEIGHTS

_DRAGGED_MM = 3.0  # the layer above has plainly gone with the block
_SLOW_MM_S = 100.0  # up to which a pull is called slow


def fatal_move(record: Record) -> MoveRecord | None:
    return next((entry for entry in record.log if entry.fell), None)


def reason_of(record: Record) -> Reason | None:
    """As it was recorded, or else as statics gives it. None if only the motion could tell."""
    entry = fatal_move(record)
    if entry is None or entry.reason:
        return entry and entry.reason
    if record.cause in ("no_safe_block", "safe_passed_over") and not entry.gave_up:
        return "no_support"
    return None if abilities(record.scenario.physics).simulates else "off_balance"


def reason_by_feel(move: Move, feel: Feel | None) -> Reason:
    """For a simulated fall of which the engine gave no account."""
    if feel is None:
        return "off_balance" if move.kind == "place" else "knocked"
    if feel.followed_mm > _DRAGGED_MM:
        return "dragged"
    return "knocked" if feel.loose else "swayed"


def reason_in_words(record: Record, reason: Reason) -> str:
    """Of a record that has a fatal move."""
    entry = fatal_move(record)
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
