"""Which block lies where, with no sizes or forces."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from stacko.rules.blocks import Block

SLOT_LETTERS = "abc"
Layer = tuple[Block | None, ...]


class Position(NamedTuple):
    """A layer, counted from 1 on the table, and a slot: 0, 1 or 2 for `a`, `b` or `c`."""

    layer: int
    slot: int

    def __str__(self) -> str:
        return f"{self.layer}{SLOT_LETTERS[self.slot]}"


@dataclass(frozen=True)
class Tower:
    """An immutable tower. `layers[0]` lies on the table, and `None` is a gap."""

    layers: tuple[Layer, ...]

    @property
    def height(self) -> int:
        return len(self.layers)

    def __getitem__(self, position: Position) -> Block | None:
        return self.layers[position.layer - 1][position.slot]

    def items(self) -> Iterator[tuple[Position, Block]]:
        """Every block with its position, from `1a` upwards."""
        for number, layer in enumerate(self.layers, start=1):
            for slot, block in enumerate(layer):
                if block is not None:
                    yield Position(number, slot), block

    def without(self, position: Position) -> "Tower":
        return self._with_cell(position, None)

    def with_block(self, position: Position, block: Block) -> "Tower":
        return self._with_cell(position, block)

    def _with_cell(self, position: Position, block: Block | None) -> "Tower":
        index, slot = position.layer - 1, position.slot
        layer = self.layers[index] if index < len(self.layers) else (None, None, None)
        changed = (*layer[:slot], block, *layer[slot + 1 :])
        return Tower((*self.layers[:index], changed, *self.layers[index + 1 :]))

    def __str__(self) -> str:
        return "\n".join(
            " ".join(f"{block or '-'!s:<2}" for block in layer).rstrip()
            for layer in reversed(self.layers)
        )
