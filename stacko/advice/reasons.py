"""The parts of the one line that explains a pull."""

from collections.abc import Mapping

from stacko.agents.situations import Risk
from stacko.game import Felt
from stacko.inputs.spelling import counted
from stacko.rules import Position, State, Tower
from stacko.rules.seats import next_seat

_CLEARLY_WORSE = 0.15  # in the search's value, against the best pull


def fatal(tower: Tower, position: Position) -> str:
    if tower.is_safe(position):
        return "The tower leans too far to stand without it."
    left = sum(map(bool, tower.without(position).layers[position.layer - 1]))
    return f"It leaves layer {position.layer} {'only a side block' if left else 'empty'}."


def mechanics(tower: Tower, position: Position, risk: Risk, felt: Mapping[Position, Felt]) -> str:
    if position.slot == 1:
        kind = "Centre block"
    else:
        kind = "Side block" if all(tower.layers[position.layer - 1]) else "Last side block"
    above = sum(block is not None for layer in tower.layers[position.layer :] for block in layer)
    feel = f", tight {risk.tight:.0%} of the time" if risk.tight else ""
    if position in felt:
        feel = f", felt {_word(felt[position])}"
    others = sorted(at for at in felt if at.layer == position.layer and at != position)
    if others:
        feel += ", beside " + " and ".join(f"{_word(felt[at])} {at}" for at in others)
    return f"{kind} under {counted(above, 'block')}{feel}"


def _word(felt: Felt) -> str:
    return "loose" if felt.feel.loose and not felt.gave_up else "tight"


def consequence(before: State, after: State) -> str:
    """What a pull leaves behind, once its block is placed and any colour named."""
    if after.phase == "roll":
        return "the die decides the next pull"
    named = f"with {after.named_colour} named, " if after.named_colour else ""
    safe = len(after.safe_pulls)
    choice = counted(safe, "safe block") if safe else "no safe block"
    if after.outcome:
        choice = "no block that fits"
    if after.to_move == before.to_move:
        return f"{named}leaves you {choice} for your next pull"
    if after.direction != before.direction:
        return f"reverses play, and leaves the player before you {choice}"
    if after.to_move != next_seat(before.to_move, before.direction, before.players):
        return f"skips a player, and leaves the one after {choice}"
    if after.owed > 1 and not after.outcome:
        owed = "two" if after.owed == 2 else after.owed
        return f"the next player owes {owed}, and has {choice} for the first"
    return f"{named}leaves the next player {choice}"


def outlook(value: float, best: float) -> str:
    return "; looks worse ahead" if value < best - _CLEARLY_WORSE else ""
