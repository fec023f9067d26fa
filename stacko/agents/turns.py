"""Whose pull it is and what it must fit, apart from the tower.

No rule is written again here. The referee is asked once what follows each label, on a tower of one
block, and a search looks the answer up from then on.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from stacko.agents.board import LABELS, plane_of
from stacko.rules import Move, Position, State, Tower
from stacko.rules.moves import FALL

_NO_TOWER = Tower(((None, None, None),))
_PULL, _PLACE = Move.pull(Position(1, 1)), Move.place(1)
_NEGLIGIBLE = 1e-12  # the chance of rolling Reverse so many times in a row


class Turn:
    """A pull that is due."""

    __slots__ = ("must_fit", "next_after", "plane", "seat", "winner_if_toppled")

    def __init__(self, state: State) -> None:
        self.seat = state.to_move
        self.winner_if_toppled = winner_if_toppled(state)
        self.plane = plane_of(state.demand)
        self.must_fit = state.demand.can_lose and state.rules.no_match == "lose"
        any_last_block = state._replace(last_block=None, named_colour=None)
        self.next_after: dict[int, NextTurns] = _next_after(any_last_block)


class NextTurns(NamedTuple):
    """The pulls that can come next: one, or one for each colour of a Wild or face of the die."""

    turns: tuple[Turn, ...]
    chances: tuple[float, ...] = ()  # of the die; without them, whoever placed the block chooses


class _NextAfter(dict[int, NextTurns]):
    """What follows a turn, by the label of the block that it moves."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, label: int) -> NextTurns:
        lone = self._state._replace(tower=Tower(((None, LABELS[label], None),)))
        self[label] = found = next_turns(lone.after(_PULL).after(_PLACE))
        return found


def winner_if_toppled(state: State) -> int | None:
    """Who wins if the seat to move topples the tower now."""
    outcome = state._replace(last_toucher=state.to_move).after(FALL).outcome
    return outcome.winner if outcome else None


def without_tower(state: State) -> State:
    """A position without its tower, so that it cannot be lost for want of a match."""
    return state._replace(tower=_NO_TOWER, pullable=(), last_move=None, last_toucher=None)


def next_turns(state: State) -> NextTurns:
    """The pulls that can come next in a position where no block is in hand."""
    state = without_tower(state)
    if state.phase == "colour":
        return NextTurns(tuple(turn(state.after(move)) for move in state.advancing_moves))
    if state.phase == "roll":
        return _rolled(state)
    return NextTurns((turn(state),))


def turn(state: State) -> Turn:
    winner = winner_if_toppled(state)
    return _turn(without_tower(state)._replace(last_placers=(winner,) if winner else ()))


@lru_cache(maxsize=1024)
def _rolled(state: State) -> NextTurns:
    chances: dict[Turn, float] = defaultdict(float)
    rolls = [(state, 1.0)]
    while rolls:
        before, chance = rolls.pop()
        faces = before.advancing_moves
        for after in map(before.after, faces):
            if after.phase == "pull":
                chances[turn(after)] += chance / len(faces)
            elif chance > _NEGLIGIBLE:
                rolls.append((after, chance / len(faces)))
    return NextTurns(tuple(chances), tuple(chances.values()))


_turn = lru_cache(maxsize=16384)(Turn)
_next_after = lru_cache(maxsize=2048)(_NextAfter)
