"""A real game, from what its players can tell of it: the position, and how blocks felt."""

from collections.abc import Mapping
from typing import Any

from stacko.errors import InputError
from stacko.game import Felt
from stacko.game.observation import Touch
from stacko.inputs.arguments import checked
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Feel
from stacko.rules import Block, Colour, Move, Position, RuleOptions, State, Tower
from stacko.rules.blocks import WILD, parse_block, parse_colour
from stacko.rules.house import STANDARD
from stacko.rules.moves import ROLLS, as_move
from stacko.rules.referee import position as position_of
from stacko.rules.seats import check_player_count


@checked
def joined_game(
    tower: Tower,
    *,
    players: int = 4,
    last: str | None = None,
    colour: str | None = None,
    owed: int | None = None,
    roll: str | None = None,
    rules: RuleOptions | None = None,
) -> State:
    """A game under way, in which seat 1 is to pull, and play goes on to seat 2.

    `last` is the last block placed, and `colour` the one named for it if it is a Wild. It is taken
    to have ended a turn, so a Draw Two makes seat 1 owe two blocks, unless `owed` says otherwise.
    The die edition takes a `roll` instead, with `owed=1` for the second block of a Draw Two.

    `tower` is as it stands now, `players` the number of seats, and `rules` the options. Raises
    InputError if these do not make a position.
    """
    rules, players = rules or RuleOptions(), check_player_count(players)
    if owed is not None and (owed < 1 or (owed > 2 and rules.house == STANDARD)):
        raise InputError(f"a turn owes 1 or 2 blocks, not {owed}")
    if rules.edition == "die":
        if last or colour:
            raise InputError("in the die edition the roll decides the pull; give only --roll FACE")
        due = rolled(State.start(tower, players, rules)._replace(last_placers=(players,)), roll)
        if owed and owed > due.owed:
            raise InputError("only a roll of draw-two owes 2 blocks; leave out --owed")
        return due._replace(pulls_left=owed or due.owed)
    block = None if last is None else parse_block(last)
    named = _named_colour(block, colour, rules)
    state = position_of(tower, players, rules, last=block, colour=named) if block else None
    if state is None or owed not in (None, state.owed):
        state = State.start(
            tower, players, rules, last_block=block, named_colour=named, owed=owed or 1
        )._replace(last_placers=(players,))
    return rolled(state, roll)


def rolled(state: State, face: str | None) -> State:
    """The position after a roll of the die, if one is due."""
    if state.phase != "roll":
        if face is not None:
            raise InputError("no roll is due here; --roll starts a turn of rules.edition=die")
        return state
    if face is None:
        raise InputError("roll the die first, and give its face, such as --roll R1")
    try:
        roll = Move.parse(f"roll {face}")
    except InputError:
        faces = ", ".join(str(move.face) for move in ROLLS)
        raise InputError(f"the die has no face {quoted(face)}; its faces are {faces}") from None
    state = state.apply(roll)
    if state.phase == "roll":
        raise InputError("on Reverse no block is pulled; give the next player's roll")
    return state


def _named_colour(block: Block | None, colour: str | None, rules: RuleOptions) -> Colour | None:
    if colour is None:
        if block == WILD and rules.matching:
            raise InputError("the last block is a Wild; give its colour, such as --colour red")
        return None
    if block != WILD:
        raise InputError("a colour is named only for a Wild; add --last W, or leave out --colour")
    return parse_colour(colour)


# What a player says that they have felt of the blocks.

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
