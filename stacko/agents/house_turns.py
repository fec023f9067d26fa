"""The search's view of a game under house rules.

Such rules may look at anything, so no answer can be kept for another position. Each turn holds its
whole position, and the referee makes every move.
"""

from stacko.agents.board import Board, Boards, cell_of
from stacko.agents.turns import NextTurns, Turn, winner_if_toppled
from stacko.rules import Move, Position, State
from stacko.rules.moves import ROLLS

_REVERSE = Move("roll", face="reverse")
_PULLING_ROLLS = tuple(roll for roll in ROLLS if roll != _REVERSE)


class HouseBoards(Boards):
    """The turns hold the towers, so a board only counts the blocks moved, for the horizon."""

    def safe_pulls(self, board: Board, plane: int, must_fit: bool) -> int:
        return plane

    def moved(self, board: Board, cell: int) -> tuple[Board, int]:
        return (0, 0, board[2] + 1, 0, 0), cell


class HouseTurn(Turn):
    """A pull that is due. Its `plane` is its safe cells, and `next_after` goes by cell."""

    __slots__ = ()

    def __init__(self, state: State) -> None:
        self.seat = state.to_move
        self.winner_if_toppled = winner_if_toppled(state)
        self.plane = sum(1 << cell_of(position) for position in state.safe_pulls)
        self.must_fit = False
        self.next_after = _NextAfter(state)


class _NextAfter(dict[int, NextTurns]):
    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, cell: int) -> NextTurns:
        return next_turns(self._state.after(Move.pull(Position(cell // 3 + 1, cell % 3))))


def next_turns(state: State) -> NextTurns:
    """The pulls that can come next. A block in hand goes in the centre, or else the first slot."""
    if state.in_hand:
        slots = state.open_slots
        state = state.after(Move.place(1 if 1 in slots else slots[0]))
    if state.phase == "colour":
        return NextTurns(tuple(HouseTurn(state.after(move)) for move in state.advancing_moves))
    if state.phase != "roll":
        return NextTurns((HouseTurn(state),))
    # A second Reverse brings the die back, so the chances are those of a geometric series.
    faces = len(ROLLS)
    rollers = ((state, faces / (faces**2 - 1)), (state.after(_REVERSE), 1 / (faces**2 - 1)))
    return NextTurns(
        tuple(HouseTurn(roller.after(roll)) for roller, _ in rollers for roll in _PULLING_ROLLS),
        tuple(chance for _, chance in rollers for _ in _PULLING_ROLLS),
    )
