"""Perfect play for two players, without colours and with perfect hands.

A layer carries the tower if it has its centre block or both side blocks. So only two kinds of
layer have a safe pull left, and a position comes down to how many of each are in reach.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED
from stacko.rules.tower import SLOT_LETTERS, Layer

__all__ = ["Solution", "solve"]

MAX_LAYERS = 300  # as high as the tallest tower that can be typed could ever grow

# The three safe pulls, as what each adds to the counts of full layers and of pairs.
_CENTRE_OF_FULL, _SIDE_OF_FULL, _SIDE_OF_PAIR = (-1, 0), (-1, 1), (0, -1)


@dataclass(frozen=True)
class Solution:
    """The first player is the one who is about to pull."""

    winning_pulls: tuple[Position, ...]
    safe_pulls: tuple[Position, ...]  # all that leave their layer carrying the tower

    @property
    def first_player_wins(self) -> bool:
        return bool(self.winning_pulls)

    @property
    def winner(self) -> int | None:
        """1 or 2; None if there is no safe pull, since a winner must have placed a block."""
        if not self.safe_pulls:
            return None
        return 1 if self.winning_pulls else 2


class _Counts(NamedTuple):
    """A pair is a centre block and one side block."""

    full: int  # layers in reach
    pairs: int
    waiting_full: int  # layers that come into reach when the top is completed
    waiting_pairs: int
    to_complete: int  # blocks, from 1 to 3; a complete top counts as an empty layer above it


_known_wins: dict[_Counts, bool] = {}  # for the player to move


@checked
def solve(tower: Tower | int) -> Solution:
    """Solve a tower, or one of so many full layers. Answers are remembered between calls."""
    tower = _checked(tower)
    counts, reach = _count(tower), tower.reach
    safe = tuple(at for at, _ in tower.items() if at.layer <= reach and tower.is_safe(at))
    winning = (at for at in safe if not _wins(_after(counts, *_change(tower, at))))
    return Solution(tuple(winning), safe)


def _checked(tower: Tower | int) -> Tower:
    height = tower.height if isinstance(tower, Tower) else tower
    if not 1 <= height <= MAX_LAYERS:
        raise InputError(f"the solver takes from 1 to {MAX_LAYERS} layers, not {height}")
    if not isinstance(tower, Tower):
        return Tower(((UNLABELLED,) * 3,) * height)
    for number, layer in enumerate(tower.layers[:-1], start=1):
        if not _carries(layer):
            shape = "".join(SLOT_LETTERS[slot] if layer[slot] else "-" for slot in range(3))
            raise InputError(
                f"layer {number} ({shape}) cannot carry the layers above it, so the game is over; "
                "a layer needs its centre block or both side blocks"
            )
    return tower


def _carries(layer: Layer) -> bool:
    return bool(layer[1] or (layer[0] and layer[2]))


def _is_pair(layer: Layer) -> bool:
    return bool(layer[1]) and bool(layer[0]) != bool(layer[2])


def _count(tower: Tower) -> _Counts:
    top = tower.layers[-1]
    finished = tower.layers if all(top) else tower.layers[:-1]
    in_reach, waiting = finished[: tower.reach], finished[tower.reach :]
    return _Counts(
        full=sum(map(all, in_reach)),
        pairs=sum(map(_is_pair, in_reach)),
        waiting_full=sum(map(all, waiting)),
        waiting_pairs=sum(map(_is_pair, waiting)),
        to_complete=top.count(None) or 3,
    )


def _change(tower: Tower, pull: Position) -> tuple[int, int]:
    if not all(tower.layers[pull.layer - 1]):
        return _SIDE_OF_PAIR
    return _CENTRE_OF_FULL if pull.slot == 1 else _SIDE_OF_FULL


def _after(counts: _Counts, more_full: int, more_pairs: int) -> _Counts:
    """The counts after a pull that changes them by so much, with its block placed."""
    full, pairs = counts.full + more_full, counts.pairs + more_pairs
    if counts.to_complete == 1:
        return _Counts(full + counts.waiting_full, pairs + counts.waiting_pairs, 1, 0, 3)
    return _Counts(full, pairs, counts.waiting_full, counts.waiting_pairs, counts.to_complete - 1)


def _successors(counts: _Counts) -> Iterator[_Counts]:
    if counts.full:
        yield _after(counts, *_CENTRE_OF_FULL)
    if counts.pairs:
        yield _after(counts, *_SIDE_OF_PAIR)
    if counts.full:
        yield _after(counts, *_SIDE_OF_FULL)


def _wins(start: _Counts) -> bool:
    """Depth-first search, on a stack of its own because games outlast Python's."""
    stack = [start]
    while start not in _known_wins:
        outcomes = {after: _known_wins.get(after) for after in _successors(stack[-1])}
        unknown = [after for after, wins in outcomes.items() if wins is None]
        leaves_a_loss = False in outcomes.values()
        if leaves_a_loss or not unknown:
            _known_wins[stack.pop()] = leaves_a_loss
        else:
            stack.append(unknown[0])
    return _known_wins[start]
