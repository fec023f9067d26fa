"""A position in words: how it stands, what is allowed in it, and why a move is illegal."""

from collections.abc import Iterable, Iterator
from textwrap import fill
from typing import TYPE_CHECKING

from stacko.rules.house import LoadedRules
from stacko.rules.moves import Move
from stacko.rules.tower import SLOT_LETTERS, Position

if TYPE_CHECKING:
    from stacko.rules.referee import State

GAME_OVER = "the game is over, so no move is legal"
_NOTHING_FITS = "nothing fits, so any block in reach will do"
_PHASE_OF = {"probe": "pull", "straighten": "pull"}  # any other move has a phase of its own name


def objection(state: "State", move: Move) -> str | None:
    """The reason why a well-formed move is illegal, or None if it is legal."""
    kind = move.kind
    if kind == "uno" and state.foul:  # it comes before a placing that left someone no match
        return _against_call(state, move)
    if state.phase == "over":
        return None if _late_fall(state, move) else GAME_OVER
    if kind == "switch":
        return None
    if kind == "fall":
        return None if state.last_toucher else "the tower cannot fall before anyone has touched it"
    if kind == "uno":
        return _against_call(state, move)
    if _PHASE_OF.get(kind, kind) != state.phase:
        return f"{_out_of_order(state, move)}; {allowed(state)}"
    if kind == "place" and move.slot not in state.open_slots:
        return f"{_against_placing(state, move)}; {allowed(state)}"
    if move.position is None or move.position in state.pullable:
        return None
    if reason := _against_touching(state, move.position):
        return f"{reason}; {allowed(state)}"
    if kind == "pull":
        block = state.tower[move.position]
        if house := _house(state, "fits"):
            return f"{block} does not fit under {house}; {allowed(state)}"
        return f"{block} does not fit, as {state.demand.text}; {allowed(state)}"
    return None


def pull_rule(state: "State", otherwise: str = _NOTHING_FITS) -> str:
    """What the pull that is due must be, in words. `otherwise` is for when no block fits."""
    block = state.tower[state.pullable[0]] if state.pullable else None
    house = _house(state, "fits")
    if not (block and state.fits(block)):
        rule = otherwise
    elif house:
        return f"a block must fit under {house}"
    else:
        rule = state.demand.text
    house = house or _house(state, "in_reach")
    return f"{rule}, under {house}" if house else rule


def _house(state: "State", method: str) -> str | None:
    """The house rules in words, if they change this rule."""
    house = state.rules.house
    changed = isinstance(house, LoadedRules) and house.changes(method) and house
    return f"the house rules {changed.label}" if changed else None


def due(state: "State") -> str:
    tasks = {"place": f"place {state.in_hand}", "colour": "name a colour"}
    return tasks.get(state.phase, state.phase)


def allowed(state: "State") -> str:
    """What the seat to move has to do next, in words."""
    seat = f"seat {state.to_move}"
    if state.phase == "place":
        slots = _either(SLOT_LETTERS[slot] for slot in state.open_slots)
        return f"{seat} must place {state.in_hand} in slot {slots}"
    if state.phase == "colour":
        return f"{seat} must name a colour: red, yellow, green or blue"
    if state.phase == "roll":
        return f"{seat} must roll the die"
    if not state.pullable:
        return f"{seat} has no block in reach"
    return f"{seat} may pull {_either(map(str, state.pullable))}"


def _either(choices: Iterable[str]) -> str:
    *most, last = choices
    return f"{', '.join(most)} or {last}" if most else last


def _late_fall(state: "State", move: Move) -> bool:
    """A placing that topples the tower does so before the next player can lack a match."""
    return move.kind == "fall" and state.last_move is not None and state.last_move.kind == "place"


def _out_of_order(state: "State", move: Move) -> str:
    if move.kind == "roll":
        die = state.rules.edition == "die"
        return "the die is rolled once, to start a turn" if die else "this edition has no die"
    if state.phase == "roll":
        return "a turn starts with a roll"
    if move.kind == "colour":
        return "a colour is named only for a Wild that has just been placed"
    if state.phase == "colour":
        return "a Wild's colour is named before anything else"
    return "no block is in hand" if move.kind == "place" else "this needs an empty hand"


def _against_placing(state: "State", move: Move) -> str:
    if move.slot in state.tower.free_slots and (house := _house(state, "may_place")):
        return f"{state.in_hand} may not go there under {house}"
    if _house(state, "may_place"):
        return "that slot is taken"
    return "a block goes in a free slot beside one in the top layer"


def _against_touching(state: "State", position: Position) -> str | None:
    tower = state.tower
    if not 1 <= position.layer <= tower.height:
        return f"there is no layer {position.layer} in a tower of {tower.height}"
    if tower[position] is None:
        return f"slot {position} is empty"
    if house := _house(state, "in_reach"):
        return None if position in state.reachable else f"{position} is out of reach under {house}"
    if position.layer > tower.reach:
        return "only blocks below the highest complete layer are in reach"
    return None


def _against_call(state: "State", move: Move) -> str | None:
    if move.caller is None or not 1 <= move.caller <= state.players:
        return f"there is no seat {move.caller}; the seats are 1 to {state.players}"
    if state.last_move is None or not state.last_move.two_handed:
        return f"UNO can be called only straight after a two-handed move; {allowed(state)}"
    if move.caller == state.last_toucher:
        return f"seat {move.caller} made the foul, and only another seat can call it"
    if state.last_move.kind == "place" and not state.before_placing:
        return f"the foul has been let pass; {allowed(state)}"
    if not state.foul:
        return f"a turn gets at most one penalty; {allowed(state)}"
    return None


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
    yield f"seat {state.to_move} of {state.players} to {due(state)}"
    yield f"owing {state.owed}"
    if state.penalty_left:
        yield f"{state.penalty_left} of them {state.penalty_colour} as a penalty"
    yield "clockwise" if state.direction > 0 else "anticlockwise"
    if state.last_block:
        named = f" ({state.named_colour})" if state.named_colour else ""
        yield f"last block {state.last_block}{named}"
    if state.foul:
        yield "open to a call of UNO" + f" on seat {state.offender}" * bool(state.before_placing)
