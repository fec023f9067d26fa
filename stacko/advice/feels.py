"""What a player says that they have felt of the blocks."""

from collections.abc import Mapping
from typing import Any

from stacko.errors import InputError
from stacko.game import Felt
from stacko.game.observation import Touch
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Feel
from stacko.rules import Move, Position, Tower
from stacko.rules.moves import as_move

_WORDS = {"loose": Feel(True, 0.0, 0.0, 0.0), "tight": Feel(False, 0.0, 0.0, 0.0)}


def touches_of(felt: Mapping[Any, Any], tower: Tower) -> tuple[tuple[Position, Touch], ...]:
    """For an observation in which no block has moved yet, so that older feels count backwards."""
    touches: dict[Position, Touch] = {}
    for place, feel in felt.items():
        position, touch = _block_at(place, tower), _touch(place, feel)
        if touches.setdefault(position, touch).feel.loose != touch.feel.loose:
            raise InputError(f"{position} is said to be both loose and tight")
    return tuple(touches.items())


def _block_at(place: object, tower: Tower) -> Position:
    try:
        move = as_move(Move.probe(place) if isinstance(place, Position) else f"probe {place}")
        position = None if move.two_handed else move.position
    except InputError:
        position = None
    if position is None:
        raise InputError(
            f"a felt block is named by its layer and slot, such as 3b, not {quoted(place)}"
        )
    if not 1 <= position.layer <= tower.height:
        raise InputError(f"{position} cannot have been felt: the layers are 1 to {tower.height}")
    if tower[position] is None:
        raise InputError(
            f"{position} cannot have been felt: that slot is empty. Layer 1 is on the table."
        )
    return position


def _touch(place: object, feel: object) -> Touch:
    if isinstance(feel, Felt):
        return Touch(feel.feel, -feel.age, feel.gave_up)
    if isinstance(feel, Feel):
        return Touch(feel, 0, False)
    if isinstance(feel, str) and feel.strip().lower() in _WORDS:
        return Touch(_WORDS[feel.strip().lower()], 0, False)
    raise InputError(f'a block feels "loose" or "tight", and {place} is given as {quoted(feel)}')
