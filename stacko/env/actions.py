"""Every move as a number."""

from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from stacko.agents.skills import fresh_feels, technique_for
from stacko.env.limits import LAYERS, VERSION
from stacko.errors import IllegalMoveError, InputError
from stacko.game import Observation
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Technique
from stacko.rules import Colour, Move, Position
from stacko.rules.moves import COLOUR_MOVES, STRAIGHTEN, SWITCH, as_move
from stacko.rules.objections import allowed, objection

_POSITIONS = [Position(layer, slot) for layer in range(1, LAYERS + 1) for slot in range(3)]
_MOVES: tuple[Move | None, ...] = (
    *(
        Move(kind, position, two_handed=two_handed)
        for two_handed in (False, True)
        for kind in ("pull", "probe")
        for position in _POSITIONS
    ),
    *map(Move.place, range(3)),
    *COLOUR_MOVES,
    STRAIGHTEN,
    STRAIGHTEN._replace(two_handed=True),
    SWITCH,
    *(Move("uno", colour=colour) for colour in Colour),  # whoever acts is the caller
    None,  # let a foul pass
)
_ACTION_OF = {move: action for action, move in enumerate(_MOVES)}
ACTIONS = tuple(str(move or "pass") for move in _MOVES)


def action_to_move(action: SupportsIndex, seat: int) -> Move | None:
    """The move that a seat makes with an action, or None for `pass`."""
    try:
        number = -1 if isinstance(action, bool) else action.__index__()
    except (AttributeError, TypeError):
        number = -1
    if not 0 <= number < len(_MOVES):
        raise InputError(
            f"an action is a whole number from 0 to {len(_MOVES) - 1}, not {quoted(action)}"
        )
    move = _MOVES[number]
    return move._replace(caller=seat) if move and move.kind == "uno" else move


def move_to_action(move: Move | str | None) -> int:
    """The action for a move or its text, a name in `ACTIONS`, or None for `pass`."""
    if isinstance(move, str) and move in ACTIONS:
        return ACTIONS.index(move)
    known = None if move is None else as_move(move)._replace(caller=None)
    if known not in _ACTION_OF:
        raise InputError(f"version {VERSION} of the environment has no action for {move}")
    return _ACTION_OF[known]


def action_mask(observation: Observation) -> NDArray[np.int8]:
    mask = np.zeros(len(_MOVES), dtype=np.int8)
    moves = observation.legal_moves
    if observation.seat == observation.state.to_move:
        # The spaces are fixed, and have no action for a two-handed placing.
        mask[[_ACTION_OF[move] for move in moves if move in _ACTION_OF]] = 1
    elif moves:
        mask[[*map(move_to_action, moves), _ACTION_OF[None]]] = 1
    return mask


def legal_move(action: SupportsIndex, observation: Observation) -> Move | None:
    """The move for an action. Raises IllegalMoveError, with the reason, if the mask forbids it."""
    state, seat = observation.state, observation.seat
    move = action_to_move(action, seat)
    calling = seat != state.to_move
    if move in observation.legal_moves or (move is None and calling):
        return move
    if calling:
        reason = f"seat {seat} is asked about a foul, and may only call UNO or pass"
    elif move is None:
        reason = f"only a call of UNO can be passed over; {allowed(state)}"
    else:
        reason = objection(state, move) or f"limits.free_moves is used up; {allowed(state)}"
    raise IllegalMoveError(f"action {action} ({ACTIONS[action]}) is not in the mask: {reason}")


def technique(move: Move, observation: Observation) -> Technique | None:
    """The hands are those of `careful`, so that an action means the same on both engines."""
    if move.kind != "pull" or move.position is None:
        return None
    felt = fresh_feels(observation).get(move.position)
    return technique_for(move.position, felt.feel if felt else None, observation.scenario)
