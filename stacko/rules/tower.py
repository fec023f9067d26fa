"""Which block lies where, with no sizes or forces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from stacko.rules.blocks import Block

SLOT_LETTERS = "abc"
Layer = tuple[Block | None, ...]
_EMPTY: Layer = (None, None, None)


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

    @property
    def reach(self) -> int:
        """The highest layer that can be pulled from, below the highest complete one; 0 if none."""
        for index in range(len(self.layers) - 1, 0, -1):
            if all(self.layers[index]):
                return index
        return 0

    @property
    def open_slots(self) -> tuple[int, ...]:
        """The slots in which the next block may be placed."""
        a, b, c = self.layers[-1]
        if b is None:
            return (1,)
        if (a is None) == (c is None):
            return (0, 2) if a is None else (0, 1, 2)
        return (0,) if a is None else (2,)

    @property
    def free_slots(self) -> tuple[int, ...]:
        """The empty slots of the layer that the next block goes in, open or not."""
        return tuple(slot for slot, block in enumerate(self.layers[-1]) if not block) or (0, 1, 2)

    def landing(self, slot: int) -> Position:
        """Where a block placed in `slot` comes to lie."""
        return Position(len(self.layers) + all(self.layers[-1]), slot)

    def is_safe(self, position: Position) -> bool:
        """Whether the layer keeps its centre or both sides without the block at `position`."""
        return bool(safe_among(self, (position,)))

    def without(self, position: Position) -> "Tower":
        """A new tower with a gap at `position`, whatever the rules say."""
        return self._with_cell(position, None)

    def with_block(self, position: Position, block: Block) -> "Tower":
        """A new tower with `block` at `position`, whatever the rules say."""
        return self._with_cell(position, block)

    def _with_cell(self, position: Position, block: Block | None) -> "Tower":
        index, slot = position.layer - 1, position.slot
        layers = list(self.layers)
        cells = list(layers[index] if index < len(layers) else _EMPTY)
        cells[slot] = block
        layers[index : index + 1] = [tuple(cells)]
        return Tower(tuple(layers))

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import tower_png

        return tower_png(self)

    def __repr__(self) -> str:
        layers = (" ".join(str(block or "-") for block in layer) for layer in reversed(self.layers))
        return f"<Tower, top first: {' / '.join(layers)}>"

    def __str__(self) -> str:
        return "\n".join(
            " ".join(f"{block or '-'!s:<2}" for block in layer).rstrip()
            for layer in reversed(self.layers)
        )


def safe_among(tower: Tower, positions: Iterable[Position]) -> tuple[Position, ...]:
    """`Tower.is_safe` for many blocks in one call, as every turn of a game needs it."""
    layers, safe = tower.layers, []
    for position in positions:
        a, b, c = layers[position.layer - 1]
        if (a is not None and c is not None) if position.slot == 1 else b is not None:
            safe.append(position)
    return tuple(safe)
