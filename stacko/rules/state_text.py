"""A position as a few lines, for a failed assertion or a prompt."""

from collections.abc import Iterator
from textwrap import fill
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stacko.rules.referee import State

_DUE = {"roll": "roll", "pull": "pull", "colour": "name a colour"}


def state_text(state: "State") -> str:
    """It reads only the fields, so that it works even where house rules are missing or raise."""
    # Until the lines are broken, _ holds each layer together.
    layers = ("_".join(str(block or "-") for block in layer) for layer in state.tower.layers[::-1])
    tower = fill(f"top first: {' / '.join(layers)}", 96, break_on_hyphens=False).replace("_", " ")
    return "<State: " + "\n  ".join([*_summary(state), *tower.splitlines()]) + ">"


def state_picture(state: "State") -> str:
    """The same at more length, with each layer on a line that has its number."""
    layers = zip(range(state.tower.height, 0, -1), str(state.tower).splitlines(), strict=True)
    rows = [f"{number:>3}  {layer}" for number, layer in layers]
    return "\n".join(["     a  b  c", *rows, *_summary(state)])


def _summary(state: "State") -> Iterator[str]:
    yield ", ".join(_standing(state))
    if state.pullable:
        yield f"may pull: {' '.join(map(str, state.pullable))}"
    if options := state.rules.model_dump(mode="json", exclude_defaults=True):
        yield f"rules: {', '.join(f'{key} = {value}' for key, value in options.items())}"


def _standing(state: "State") -> Iterator[str]:
    if outcome := state.outcome:
        yield f"over by {outcome.ending}"
        yield f"seat {outcome.toppler} of {state.players} loses"
        yield f"seat {outcome.winner} wins" if outcome.winner else "nobody wins"
        if state.foul:
            yield f"unless UNO is called on seat {state.offender}"
        return
    due = _DUE.get(state.phase, f"place {state.in_hand}")
    yield f"seat {state.to_move} of {state.players} to {due}"
    yield f"owing {state.owed}"
    if state.penalty_left:
        yield f"{state.penalty_left} of them {state.penalty_colour} as a penalty"
    yield "clockwise" if state.direction > 0 else "anticlockwise"
    if state.last_block:
        yield f"last block {state.last_block}" + f" ({state.named_colour})" * bool(
            state.named_colour
        )
    if state.foul:
        yield "open to a call of UNO" + f" on seat {state.offender}" * bool(state.before_placing)
