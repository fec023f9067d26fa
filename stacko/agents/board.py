"""A tower as a few integers, so that a search can look at thousands of them for one move.

Slot `s` of layer `n` is cell `3 * (n - 1) + s`, and a set of cells has one bit for each.
"""

from functools import cache

from stacko.rules import Block, Colour, Position, Tower, matching
from stacko.rules.blocks import BLOCKS_BY_TOKEN
from stacko.rules.matching import Demand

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


def cell_of(position: Position) -> int:
    return 3 * (position.layer - 1) + position.slot


def plane_of(demand: Demand) -> int:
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
