"""Blocks and their labels."""

from enum import StrEnum
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.spelling import quoted, suggest


class Colour(StrEnum):
    """A block's colour. Each equals its name in lower case."""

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
FACE_SYMBOLS = {DRAW_TWO: "+2", REVERSE: "\u21c4", SKIP: "\u2298"}  # as pictures label them
_BLOCKS_AS_TYPED = {
    **BLOCKS_BY_TOKEN,
    **{c.letter + symbol: Block(c, face) for c in Colour for face, symbol in FACE_SYMBOLS.items()},
}
TOKEN_HELP = "a block is R, Y, G or B followed by 1, 2, 3, 4, S, R or D, or W for Wild"

# The die edition's box. Its make-up is assumed: three of each number in each colour.
NUMBER_SET = tuple(Block(colour, face) for colour in Colour for face in NUMBERS * 3)


def block_typed(token: str) -> Block | None:
    """The block that a token such as `rd` or `R+2` names, if any."""
    return _BLOCKS_AS_TYPED.get(token.strip().upper())


def parse_block(token: str) -> Block:
    block = WILD if token.strip().upper() == "WILD" else block_typed(token)
    if block is None or block == UNLABELLED:
        raise InputError(f"the last block cannot be {quoted(token)}; {TOKEN_HELP}")
    return block


def parse_colour(word: str) -> Colour:
    for colour in Colour:
        if word.strip().lower() in (colour.value, colour.letter.lower()):
            return colour
    raise InputError(f"{quoted(word)} is not a colour; {suggest(word, list(map(str, Colour)))}")
