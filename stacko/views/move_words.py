"""Moves and results in words."""

from rich.text import Text

from stacko.game import MoveRecord, Record
from stacko.game.falls import WHOLE, Fall, cause_in_words, fall_in_words, reason_in_words, reason_of
from stacko.game.record import ENDINGS
from stacko.inputs.spelling import counted, printable
from stacko.physics import Feel
from stacko.rules import State
from stacko.rules.matching import FACE_NAMES
from stacko.rules.seats import next_seat
from stacko.views.palette import block_text

_VERBS = {"push": "pushes", "tap": "taps", "slide": "slides", "swing": "swings"}
_NOTED_SWAY_MM = 1.0


def seat_name(seat: int, players: tuple[str, ...]) -> str:
    return f"{seat} ({printable(players[seat - 1])})"


def feel_in_words(feel: Feel) -> str:
    return "loose" if feel.loose else "tight"


def move_in_words(entry: MoveRecord, *, with_feel: bool = True, fall: Fall = WHOLE) -> Text:
    """What a seat did, such as `slides R3 out of 4a`. `with_feel` adds what only they felt."""
    words = _action(entry, fall)
    if entry.move.two_handed:
        words.append(" with both hands", "bold")
    elif entry.technique and entry.technique.brace and entry.feel:
        words.append(", bracing with a finger")
    if with_feel and entry.feel and entry.move.kind == "probe":
        words.append(f": {feel_in_words(entry.feel)}")
    if entry.sway_mm >= _NOTED_SWAY_MM and entry.margin_mm is not None:
        estimated = "an estimated " if entry.sway_estimated else ""
        words.append(f"; the tower sways {estimated}{entry.sway_mm:.1f} mm")
    if entry.restless:
        words.append("; the tower is restless, and play goes on", "bold")
    return words


def _action(entry: MoveRecord, fall: Fall) -> Text:
    move, at = entry.move, entry.position
    if entry.block is None:
        return Text(
            {
                "colour": f"names {move.colour}",
                "uno": f"shouts UNO! The penalty is two {move.colour} blocks",
                "roll": f"rolls {move.face}",
                "switch": "changes hands",
                "straighten": "straightens the tower",
                "fall": f"{fall.deed}!",
            }[move.kind],
            "bold" if move.kind in ("uno", "fall") else "",
        )
    block = block_text(entry.block)
    if entry.gave_up:
        return Text.assemble("tries ", block, f" at {at} and pushes it back")
    if move.kind == "pull":
        style = entry.technique.style if entry.technique else "push"
        if at and at.slot == 1 and style in ("slide", "swing"):
            style = "tap"  # a centre block cannot go sideways
        return Text.assemble(f"{_VERBS[style]} ", block, f" out of {at}")
    return Text.assemble(f"{move.kind}s ", block, f" at {at}")


def action_in_words(before: State, after: State) -> str | None:
    """What an action block did, if this move ended a turn with one."""
    action = _acted(before, after)
    return f"{action}, unless UNO is called" if action and after.foul else action


def _acted(before: State, after: State) -> str | None:
    block, seat = after.last_block, after.to_move
    if before.phase not in ("place", "colour") or after.outcome or block is None:
        return None
    if after.in_hand or after.phase == "colour" or before.pulls_left or before.penalty_left:
        return None  # the turn goes on
    name = FACE_NAMES.get(block.face, str(block))
    if after.owed > 1:
        return f"{name}: seat {seat} owes {'two' if after.owed == 2 else after.owed} blocks"
    if seat == before.to_move:
        return f"{name}: seat {seat} goes again"
    if after.direction != before.direction:
        return f"{name}: play goes {'clockwise' if after.direction > 0 else 'anticlockwise'}"
    following = next_seat(before.to_move, after.direction, after.players)
    return None if seat == following else f"{name}: seat {following} misses a turn"


def result_in_words(record: Record) -> str:
    why = ENDINGS[record.ending].capitalize()
    if record.ending == "stood":
        return f"{why}."
    if record.ending == "collapse":
        why = fall_in_words(record, f"at layer {record.failed_layer}" * bool(record.failed_layer))
    reason = reason_of(record)
    # That the rules left no safe block, or did, is all that a reason does not say.
    if (cause := cause_in_words(record)) and reason in (None, "no_support"):
        why += f": {cause}"
    if reason:
        why = f"{reason_in_words(record, reason)} {why}"
    blocks = f"{counted(record.blocks_moved, 'block')} moved"
    loser = f"Seat {seat_name(record.toppler, record.players)} loses. " if record.toppler else ""
    winner = f"Seat {seat_name(record.winner, record.players)}" if record.winner else "Nobody"
    return f"{why}. {blocks}.\n{loser}{winner} wins."
