"""The colours and labels of blocks, for every view.

Red and green differ in lightness as well as hue, as do blue and purple, so that colour-blind
readers can tell them apart. A label names the colour too.
"""

from rich.text import Text

from stacko.rules import Block, Colour
from stacko.rules.blocks import FACE_SYMBOLS, WILD

COLOURS = {
    Colour.RED: "#C62D1C",
    Colour.YELLOW: "#FFD21F",
    Colour.GREEN: "#3BB882",
    Colour.BLUE: "#2268DD",
}
WILD_COLOUR = "#41175C"
UNLABELLED_COLOUR = "#ECEAE6"
DARK_INK, LIGHT_INK = "#1A1A1A", "#FFFFFF"

_SYMBOLS = {**FACE_SYMBOLS, "x": ""}


def fill(block: Block) -> str:
    """A block's colour, as `#RRGGBB`."""
    if block.colour:
        return COLOURS[block.colour]
    return WILD_COLOUR if block == WILD else UNLABELLED_COLOUR


def ink(block: Block) -> str:
    """The colour of text that can be read on a block."""
    is_dark = block == WILD or block.colour in (Colour.RED, Colour.BLUE)
    return LIGHT_INK if is_dark else DARK_INK


def face_label(block: Block) -> str:
    """What is printed on a block: its number, `+2`, `⇄`, `⊘`, `W` or nothing."""
    return _SYMBOLS.get(block.face, block.face)


def label(block: Block) -> str:
    """The colour's letter and the face, such as `R3` or `G+2`."""
    return (block.colour.letter if block.colour else "") + face_label(block)


def block_text(block: Block, text: str | None = None) -> Text:
    return Text(text or str(block), f"bold {ink(block)} on {fill(block)}")
