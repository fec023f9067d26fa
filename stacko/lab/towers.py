"""Towers of unlabelled blocks for checks and studies."""

import numpy as np

from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED

_CARRYING = {"abc", "ab", "bc", "ac", "b"}


def tower_of(*layers: str) -> Tower:
    """A tower from each layer's filled slots, bottom first: `tower_of("ac", "b", "abc")`."""
    return Tower(
        tuple(tuple(UNLABELLED if slot in layer else None for slot in "abc") for layer in layers)
    )


def pulls(tower: Tower, *, safe: bool) -> list[Position]:
    """The blocks in reach whose layer can, or cannot, carry without them."""
    reach = max(number for number, layer in enumerate(tower.layers, start=1) if all(layer))
    return [
        position
        for position, _ in tower.items()
        if position.layer < reach and (_filled_without(tower, position) in _CARRYING) == safe
    ]


def _filled_without(tower: Tower, position: Position) -> str:
    layer = tower.without(position).layers[position.layer - 1]
    return "".join(letter for letter, block in zip("abc", layer, strict=True) if block)


def late_tower(rng: np.random.Generator, moves: int) -> Tower:
    """A tower of 15 layers after random safe moves, or after as many as there were."""
    tower = tower_of(*["abc"] * 15)
    for _ in range(moves):
        choices = pulls(tower, safe=True)
        if not choices:
            break
        tower = tower.without(choices[rng.integers(len(choices))])
        top = tower.layers[-1]
        free = [
            slot for slot in range(3) if not top[slot] and any(top[max(slot - 1, 0) : slot + 2])
        ]
        layer, slots = (tower.height, free) if free else (tower.height + 1, [0, 1, 2])
        tower = tower.with_block(Position(layer, slots[rng.integers(len(slots))]), UNLABELLED)
    return tower
