"""Which blocks a pull may take."""

from functools import cache
from typing import NamedTuple

from stacko.rules.blocks import (
    BLOCKS_BY_TOKEN,
    DRAW_TWO,
    NUMBERS,
    REVERSE,
    SKIP,
    WILD,
    Block,
    Colour,
)
from stacko.rules.tower import Position, Tower

FACE_NAMES = {SKIP: "Skip", REVERSE: "Reverse", DRAW_TWO: "Draw Two"}
_ALL_BLOCKS = frozenset(BLOCKS_BY_TOKEN.values())


class Demand(NamedTuple):
    """What the next pull must be."""

    blocks: frozenset[Block]
    text: str
    can_lose: bool = False  # whether `no_match = "lose"` applies when nothing fits


FREE = Demand(_ALL_BLOCKS, "any block may be pulled")


@cache
def matching(block: Block) -> Demand:
    fits = {one for one in _ALL_BLOCKS if one.colour == block.colour or one.face == block.face}
    face = FACE_NAMES.get(block.face, block.face)
    text = f"a block must match the last block placed, {block}: {block.colour}, a {face} or a Wild"
    return Demand(frozenset({*fits, WILD}), text, can_lose=True)


@cache
def named_colour(colour: Colour) -> Demand:
    text = f"a block must have the colour named for the Wild, {colour}, or be a Wild"
    return Demand(_of_colour(colour), text, can_lose=True)


@cache
def penalty(colour: Colour) -> Demand:
    return Demand(_of_colour(colour), f"a penalty block must be {colour} or a Wild")


@cache
def draw_two_colour(colour: Colour) -> Demand:
    fits = frozenset({WILD, *(Block(colour, number) for number in NUMBERS)})
    return Demand(fits, f"a block of this Draw Two turn must be a {colour} number or a Wild")


@cache
def die_face(face: str) -> Demand:
    if face not in BLOCKS_BY_TOKEN:
        return FREE
    block = BLOCKS_BY_TOKEN[face]  # the edition's set has no Wild, so the words leave it out
    text = f"a block must match the die, {block}: {block.colour} or a {block.face}"
    return matching(block)._replace(text=text)


def _of_colour(colour: Colour) -> frozenset[Block]:
    return frozenset({WILD, *(block for block in _ALL_BLOCKS if block.colour == colour)})


def in_reach(tower: Tower, demand: Demand = FREE) -> tuple[Position, ...]:
    """The blocks in reach that meet `demand`, from `1a` upwards."""
    fits = demand.blocks
    found = []
    # Unrolled, with ready-made positions, because a search spends most of its time here.
    for (a, b, c), places in zip(tower.layers, _positions(tower.reach), strict=False):
        if a in fits:
            found.append(places[0])
        if b in fits:
            found.append(places[1])
        if c in fits:
            found.append(places[2])
    return tuple(found)


@cache
def _positions(layers: int) -> tuple[tuple[Position, ...], ...]:
    return tuple(tuple(Position(n, slot) for slot in range(3)) for n in range(1, layers + 1))
