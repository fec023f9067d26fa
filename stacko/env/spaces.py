"""The spaces: every move as a number, and what a seat sees and has felt as values from -1 to 1."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from stacko.agents.board import cell_of, winner_if_toppled
from stacko.agents.skills import fresh_feels, technique_for
from stacko.errors import IllegalMoveError, InputError
from stacko.game import Observation
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Technique
from stacko.rules import Block, Colour, Move, Position, State, matching
from stacko.rules.blocks import WILD
from stacko.rules.moves import COLOUR_MOVES, STRAIGHTEN, SWITCH, as_move
from stacko.rules.referee import house_of
from stacko.rules.seats import CLOCKWISE, MAX_PLAYERS, MIN_PLAYERS
from stacko.rules.words import allowed, objection

VERSION = 1  # any change to the meaning of an observation, an action or a reward needs a new one
MAX_BLOCKS = 60
LAYERS = MAX_BLOCKS  # a tower that stands has a block in every layer
CELLS = 3 * LAYERS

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

Values = NDArray[np.float32]
Encoded = dict[str, NDArray[Any]]

_FACES = "1234SRD"
_LABEL = (*map(str, Colour), *(f"face_{face}" for face in _FACES), "wild")
_COLOURED = tuple(Block(colour, face) for colour in Colour for face in _FACES)
_FULL_SCALE_MM = _FULL_SCALE_DEG = 20.0
_MOST_OWED, _MANY_FREE_MOVES, _MANY_BLOCKS = 4, 20, 120

CELL_FEATURES = (
    "block",
    *_LABEL,
    *("in_reach", "pullable", "safe"),
    *("felt_loose", "felt_tight", "felt_freshness"),
    *("shift_x", "shift_y", "turn"),
)
GAME_FEATURES = (
    *(f"phase_{phase}" for phase in ("pull", "place", "colour", "over")),
    "foul",
    *(f"players_{count}" for count in range(MIN_PLAYERS, MAX_PLAYERS + 1)),
    *(f"to_move_{seats}" for seats in range(MAX_PLAYERS)),
    *("clockwise", "heir", "owed", "penalty_owed", "free_moves_left", "blocks_moved"),
    *(f"in_hand_{name}" for name in _LABEL),
    *(f"last_{name}" for name in _LABEL),
    *(f"fits_{block}" for block in _COLOURED),
    *("die", "matching", "no_match_lose", "draw_two_chain", "draw_two_colour", "draw_two_any"),
)
_CELLS_SIZE = CELLS * len(CELL_FEATURES)
SIZE = _CELLS_SIZE + len(GAME_FEATURES)
_CELL = {name: column for column, name in enumerate(CELL_FEATURES)}
_GAME = {name: index for index, name in enumerate(GAME_FEATURES)}


def require_room(blocks: int) -> None:
    if blocks > MAX_BLOCKS:
        raise InputError(
            f"version {VERSION} of the environment has room for {MAX_BLOCKS} blocks "
            f"({MAX_BLOCKS // 3} full layers), and this tower has {blocks}"
        )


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


def encode(observation: Observation) -> Encoded:
    """An agent's observation as the environment gives it: `observation` and `action_mask`."""
    values = np.zeros(SIZE, dtype=np.float32)
    cells, game = split(values)
    _fill_cells(cells.reshape(CELLS, -1), observation)
    for name, value in _game_features(observation):
        game[_GAME[name]] = value
    return {"observation": values.clip(-1, 1), "action_mask": action_mask(observation)}


def split(observation: Values | Mapping[str, NDArray[Any]]) -> tuple[Values, Values]:
    """Views of an observation: the tower by layer, slot and feature, and the game by feature."""
    values = observation["observation"] if isinstance(observation, Mapping) else observation
    if np.shape(values)[-1:] != (SIZE,):
        raise InputError(f"an observation has {SIZE} values, not the shape {np.shape(values)}")
    cells = values[..., :_CELLS_SIZE].reshape(*values.shape[:-1], LAYERS, 3, len(CELL_FEATURES))
    return cells, values[..., _CELLS_SIZE:]


def _fill_cells(cells: Values, observation: Observation) -> None:
    state, tower = observation.state, observation.tower
    blocks = [block for layer in tower.layers for block in layer]
    require_room(len(blocks) - blocks.count(None) + (state.in_hand is not None))
    cells[: len(blocks), : 1 + len(_LABEL)] = np.array(list(map(_label_row, blocks)))
    reachable = state.reachable
    for name, positions in (
        ("in_reach", reachable),
        ("pullable", state.pullable),
        ("safe", (at for at in reachable if tower.is_safe(at) or at.layer == tower.height)),
    ):
        cells[list(map(cell_of, positions)), _CELL[name]] = 1
    for position, felt in observation.felt.items():
        row = cells[cell_of(position)]
        row[_CELL["felt_loose" if felt.feel.loose and not felt.gave_up else "felt_tight"]] = 1
        row[_CELL["felt_freshness"]] = 1 / (1 + felt.age)
    for position, (x_mm, y_mm, turn_deg) in observation.shifted:
        seen = (x_mm / _FULL_SCALE_MM, y_mm / _FULL_SCALE_MM, turn_deg / _FULL_SCALE_DEG)
        cells[cell_of(position), _CELL["shift_x"] :] = seen if tower[position] else 0


def _game_features(observation: Observation) -> Iterator[tuple[str, float]]:
    state, rules = observation.state, observation.state.rules
    if state.phase != "roll":  # seen only when a game stops at its limit of blocks
        yield f"phase_{state.phase}", 1
    yield "foul", state.foul
    yield f"players_{state.players}", 1
    yield f"to_move_{(state.to_move - observation.seat) * state.direction % state.players}", 1
    yield "clockwise", state.direction == CLOCKWISE
    yield "heir", winner_if_toppled(state) == observation.seat
    yield "owed", state.owed / _MOST_OWED
    yield "penalty_owed", state.penalty_left / 2
    yield "free_moves_left", observation.free_moves_left / _MANY_FREE_MOVES
    yield "blocks_moved", observation.blocks_moved / _MANY_BLOCKS
    yield from ((f"in_hand_{name}", 1) for name in _label_names(state.in_hand))
    yield from ((f"last_{name}", 1) for name in _label_names(state.last_block))
    yield from ((name, 1) for name in _fitting(state))
    yield "die", rules.edition == "die"
    yield "matching", rules.matching
    yield "no_match_lose", rules.no_match == "lose"
    yield f"draw_two_{rules.draw_two}", 1


def _fitting(state: State) -> tuple[str, ...]:
    if state.phase != "pull":
        return ()
    if house := house_of(state):
        return tuple(f"fits_{block}" for block in house.fitting(state, list(_COLOURED)))
    return _names_fitting(state.demand)


@lru_cache(maxsize=64)
def _names_fitting(demand: matching.Demand) -> tuple[str, ...]:
    return tuple(f"fits_{block}" for block in _COLOURED if block in demand.blocks)


def _label_names(block: Block | None) -> tuple[str, ...]:
    if block and block.colour:
        return str(block.colour), f"face_{block.face}"
    return ("wild",) if block == WILD else ()


@lru_cache(maxsize=64)
def _label_row(block: Block | None) -> Values:
    names = _label_names(block)
    return np.array([block is not None, *(name in names for name in _LABEL)], dtype=np.float32)
