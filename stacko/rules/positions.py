"""The start of a turn in mid-game, from what a player could say of it."""

from collections.abc import Sequence

from stacko.rules.blocks import Block, Colour
from stacko.rules.options import RuleOptions
from stacko.rules.referee import State, begin_turn, next_turn
from stacko.rules.seats import CLOCKWISE, next_seat
from stacko.rules.tower import Tower


def position(
    tower: Tower,
    players: int,
    rules: RuleOptions,
    *,
    to_move: int = 1,
    direction: int = CLOCKWISE,
    last: Block | None = None,
    colour: Colour | None = None,
    owed: int | None = None,
    placed_by: Sequence[int] | None = None,
) -> State:
    """What is not given follows from `last` having ended the turn before."""
    state = State(tower, players, rules, last_block=last, named_colour=colour)
    if last and (owed is None or placed_by is None):
        placer, pulls = _turn_before(state._replace(pulls_left=0), to_move, direction)
        owed, placed_by = owed or pulls, (placer,) if placed_by is None else placed_by
    placers = tuple(placed_by or ())
    state = state._replace(last_placers=placers, last_toucher=placers[0] if placers else None)
    return begin_turn(state, owed or 1, to_move, direction)


def _turn_before(ending: State, to_move: int, direction: int) -> tuple[int, int]:
    """The nearest seat whose last block would pass the turn here, and what that turn would owe."""
    players = ending.players
    seats = [next_seat(to_move, -direction, players, steps) for steps in range(1, players + 1)]
    for seat in seats:
        for way in (direction, -direction):
            *leads_to, pulls = next_turn(ending._replace(to_move=seat, direction=way))
            if leads_to == [to_move, direction]:
                return seat, pulls
    return seats[0], 1
