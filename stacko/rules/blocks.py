"""Blocks and their labels."""

from enum import StrEnum
from typing import NamedTuple


class Colour(StrEnum):
    RED = "red"
    YELLOW = "yellow"
    GREEN = "green"
    BLUE = "blue"

    @property
    def letter(self) -> str:
        return self.name[0]


class Block(NamedTuple):
    """A block's label. The Wild (face `W`) and an unlabelled block (face `x`) have no colour."""

    colour: Colour | None
    face: str

    def __str__(self) -> str:
        return self.colour.letter + self.face if self.colour else self.face


WILD = Block(None, "W")
UNLABELLED = Block(None, "x")
BOXED_SET = (*(Block(colour, face) for colour in Colour for face in "11223344DRS"), WILD)

SKIP, REVERSE, DRAW_TWO = "S", "R", "D"
NUMBERS = ("1", "2", "3", "4")
BLOCKS_BY_TOKEN = {str(block).upper(): block for block in (*BOXED_SET, UNLABELLED)}
TOKEN_HELP = "a block is R, Y, G or B followed by 1, 2, 3, 4, S, R or D, or W for Wild"

# The die edition's box. Its make-up is assumed: three of each number in each colour.
NUMBER_SET = tuple(Block(colour, face) for colour in Colour for face in NUMBERS * 3)
