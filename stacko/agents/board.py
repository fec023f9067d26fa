"""A game as the search sees it: the tower as a few integers, and whose pull follows each block.

Slot `s` of layer `n` is cell `3 * (n - 1) + s`, and a set of cells has one bit for each. No rule
of turns is written again here. The referee is asked once what follows each label, on a tower of
one block, and the search looks the answer up from then on.
"""

from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from stacko.rules import Block, Colour, Move, Position, State, Tower, matching
from stacko.rules.blocks import BLOCKS_BY_TOKEN
from stacko.rules.matching import Demand
from stacko.rules.moves import FALL, ROLLS

LABELS = tuple(BLOCKS_BY_TOKEN.values())
HORIZON = 36  # the blocks that a board has room for on top of its tower

# The filled cells, the cells in reach, the first cell of the layer being built, five bits of label
# for each cell, and one plane of cells for each demand, which says where its blocks have lain.
Board = tuple[int, int, int, int, int]

_DEMANDS = (
    matching.FREE,
    *(matching.matching(block) for block in LABELS if block.colour),
    *map(matching.named_colour, Colour),
    *map(matching.draw_two_colour, Colour),
)
_PLANE_OF = {demand.blocks: plane for plane, demand in enumerate(_DEMANDS)}
_NEXT_SLOT = (1, 1, 0, 2, 1, 1, 0)  # by the slots that are filled: the centre first

_NO_TOWER = Tower(((None, None, None),))
_PULL, _PLACE = Move.pull(Position(1, 1)), Move.place(1)
_NEGLIGIBLE = 1e-12  # the chance of rolling Reverse so many times in a row

_REVERSE = Move("roll", face="reverse")
_PULLING_ROLLS = tuple(roll for roll in ROLLS if roll != _REVERSE)


def cell_of(position: Position) -> int:
    return 3 * (position.layer - 1) + position.slot


def _plane_of(demand: Demand) -> int:
    return _PLANE_OF[demand.blocks]


def label_of(block: Block) -> int:
    return LABELS.index(block)


class Boards:
    """Makes and changes the boards that follow from one tower."""

    def __init__(self, tower: Tower) -> None:
        self.cells = 3 * (tower.height + 2) + HORIZON
        self._centres = sum(1 << cell for cell in range(1, self.cells, 3))
        self._meets = _demands_met(self.cells)
        filled = labels = planes = 0
        for position, block in tower.items():
            cell, label = cell_of(position), label_of(block)
            filled |= 1 << cell
            labels |= label << 5 * cell
            planes |= self._meets[label] << cell
        reach, top = (1 << 3 * tower.reach) - 1, cell_of(tower.landing(0))
        self.start: Board = (filled, reach, top, labels, planes)

    def safe_pulls(self, board: Board, plane: int, must_fit: bool) -> int:
        """The cells that may be pulled, and that leave their layer its centre or both sides."""
        filled, reach, _, _, planes = board
        legal = filled & reach
        fitting = legal & planes >> plane * self.cells
        if fitting or must_fit:
            legal = fitting
        centres = filled & self._centres
        return legal & (centres >> 1 | centres << 1 | centres & filled >> 1 & filled << 1)

    def moved(self, board: Board, cell: int) -> tuple[Board, int]:
        """The board once a cell's block is on top, and that block's label."""
        filled, reach, top, labels, planes = board
        label = labels >> 5 * cell & 31
        lifted = (filled ^ 1 << cell, reach, top, labels, planes)
        return self.placed(lifted, label, _NEXT_SLOT[filled >> top]), label

    def placed(self, board: Board, label: int, slot: int) -> Board:
        filled, reach, top, labels, planes = board
        cell = top + slot
        filled |= 1 << cell
        if filled >> top == 7:
            reach, top = (1 << top) - 1, top + 3
        return filled, reach, top, labels | label << 5 * cell, planes | self._meets[label] << cell


@cache
def _demands_met(cells: int) -> tuple[int, ...]:
    """For each label, cell 0 of the plane of every demand that it meets."""
    return tuple(
        sum(1 << plane * cells for plane, demand in enumerate(_DEMANDS) if block in demand.blocks)
        for block in LABELS
    )


class Turn:
    """A pull that is due."""

    __slots__ = ("must_fit", "next_after", "plane", "seat", "winner_if_toppled")

    def __init__(self, state: State) -> None:
        self.seat = state.to_move
        self.winner_if_toppled = winner_if_toppled(state)
        self.plane = _plane_of(state.demand)
        self.must_fit = state.demand.can_lose and state.rules.no_match == "lose"
        any_last_block = state._replace(last_block=None, named_colour=None)
        self.next_after: dict[int, NextTurns] = _next_after(any_last_block)


class NextTurns(NamedTuple):
    """The pulls that can come next: one, or one for each colour of a Wild or face of the die."""

    turns: tuple[Turn, ...]
    chances: tuple[float, ...] = ()  # of the die; without them, whoever placed the block chooses


class _NextAfterLabel(dict[int, NextTurns]):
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
        return NextTurns(tuple(turn_of(state.after(move)) for move in state.advancing_moves))
    if state.phase == "roll":
        return _rolled(state)
    return NextTurns((turn_of(state),))


def turn_of(state: State) -> Turn:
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
                chances[turn_of(after)] += chance / len(faces)
            elif chance > _NEGLIGIBLE:
                rolls.append((after, chance / len(faces)))
    return NextTurns(tuple(chances), tuple(chances.values()))


_turn = lru_cache(maxsize=16384)(Turn)
_next_after = lru_cache(maxsize=2048)(_NextAfterLabel)


class HouseBoards(Boards):
    """The turns hold the towers, so a board only counts the blocks moved, for the horizon."""

    def safe_pulls(self, board: Board, plane: int, must_fit: bool) -> int:
        return plane

    def moved(self, board: Board, cell: int) -> tuple[Board, int]:
        return (0, 0, board[2] + 1, 0, 0), cell


class HouseTurn(Turn):
    """A pull that is due under house rules. Its `plane` is its safe cells.

    Such rules may look at anything, so no answer can be kept for another position. Each turn holds
    its whole position, and the referee makes every move.
    """

    __slots__ = ()

    def __init__(self, state: State) -> None:
        self.seat = state.to_move
        self.winner_if_toppled = winner_if_toppled(state)
        self.plane = sum(1 << cell_of(position) for position in state.safe_pulls)
        self.must_fit = False
        self.next_after = _NextAfterCell(state)


class _NextAfterCell(dict[int, NextTurns]):
    def __init__(self, state: State) -> None:
        self._state = state

    def __missing__(self, cell: int) -> NextTurns:
        return house_next_turns(self._state.after(Move.pull(Position(cell // 3 + 1, cell % 3))))


def house_next_turns(state: State) -> NextTurns:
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
