"""The position of a real game, from what its players can tell of it."""

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.spelling import quoted
from stacko.rules import Block, Colour, Move, RuleOptions, State, Tower
from stacko.rules.blocks import WILD, parse_block, parse_colour
from stacko.rules.loaded_rules import STANDARD
from stacko.rules.moves import ROLLS
from stacko.rules.positions import position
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
    state = position(tower, players, rules, last=block, colour=named) if block else None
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
