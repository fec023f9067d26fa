"""A tower drawn in text. Without colour, it is the notation with layer numbers."""

from collections.abc import Collection
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from stacko.rules import Position, Tower
from stacko.views.palette import block_text

_HEADER = "     a    b    c  "
_BETWEEN_COLUMNS = "    "


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup, so that a user's names stay text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def tower_text(
    tower: Tower, *, marked: Collection[Position] = (), max_rows: int | None = None
) -> Text:
    """Top layer first, with a star by each marked block.

    A tower taller than `max_rows` goes on in further columns, with its foot on the left.
    """
    rows = [_layer_text(tower, layer, marked) for layer in range(1, tower.height + 1)]
    count = -(-len(rows) // max(max_rows or len(rows), 1))
    height = -(-len(rows) // count)
    columns = [[Text(_HEADER), *rows[at : at + height]] for at in range(0, len(rows), height)]
    lines = [
        Text(_BETWEEN_COLUMNS).join(cell for cell in cells if cell is not None)
        for cells in zip_longest(*columns)
    ]
    return Text("\n").join(reversed(lines))


def _layer_text(tower: Tower, layer: int, marked: Collection[Position]) -> Text:
    line = Text()
    line.append(f"{layer:>3}", "dim")
    for slot, block in enumerate(tower.layers[layer - 1]):
        star = "*" if Position(layer, slot) in marked else " "
        line.append(" ")
        line.append(block_text(block, f" {block!s:<2}{star}") if block else Text(" -  ", "dim"))
    return line
