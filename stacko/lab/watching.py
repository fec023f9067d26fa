"""Watch a trial, to say what gave way, and whether it slid or tipped."""

from math import radians, sin
from typing import NamedTuple

import numpy as np

from stacko.array_types import Floats
from stacko.lab.progress import Say, telling
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import MM
from stacko.physics.sim.tumbling import tumble
from stacko.rules import Position
from stacko.stability.contacts import Points, from_above

# Well beyond the lean that uneven blocks allow, and well short of a fall.
_TIPPING = sin(radians(6))


class Fall(NamedTuple):
    """The fields that the result of every trial ends with."""

    slid: bool = False
    failed_layer: int | None = None
    blocks_fallen: int = 0
    gave_way: tuple[Position, ...] = ()


class Watch:
    """Movement is measured from where the blocks were at the start, or at the last `mark`."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self._start = self._now = stack.scene.poses()
        self._tipping: Floats | None = None  # the poses as the present lean passed the limit
        self._sliding: list[int] = []

    def mark(self) -> None:
        """The blocks are at rest, so whatever slid has stopped."""
        self._start, self._sliding = self.stack.scene.poses(), []

    def has_fallen(self) -> bool:
        """Look at the tower again."""
        self._now = self.stack.scene.poses()
        if self.lean() < _TIPPING:
            self._tipping = None
        elif self._tipping is None:
            self._tipping = self._now
        return self.stack.has_fallen()

    def lean(self) -> float:
        """The sine of the most that any block has turned from upright."""
        return float(np.abs(leans_of(self._now) - leans_of(self._start)).max())

    def slips_mm(self) -> Floats:
        """How far each block has slid, or been carried by one that slid; 0 while any tips."""
        return np.abs(self._slips(self._now)) * (self._tipping is None)

    def note_sliding(self) -> None:
        """In a slow trial, the first thing to slide is what gave way, whatever follows."""
        slips = self.slips_mm()
        self._sliding = self._sliding or np.flatnonzero(slips > slips.max() / 2).tolist()

    def fall(self, fell: bool, say: Say) -> Fall:
        """How it went. If it fell, the blocks first come to rest, on the table as it was."""
        stack = self.stack
        rows, slid = self._sliding, bool(self._sliding)
        if fell and not slid:
            rows, slid = self._what_fell()
        gave_way = tuple(sorted(at for at, row in stack.block_at.items() if row in rows))
        if not fell:
            return Fall(slid, gave_way=gave_way)
        stack.scene.free_only(stack.blocks_in(1))
        stack.scene.set_gravity(stack.gravity)
        tumble(stack, telling(stack.scene, say, "Letting the blocks come to rest"))
        return Fall(slid, max(1, gave_way[0].layer - 1), stack.blocks_fallen(), gave_way)

    def _what_fell(self) -> tuple[list[int], bool]:
        """The blocks that went, and whether they had slid half way to the edge of one block."""
        stack, layers = self.stack, self.stack.layers
        if self._tipping is None:  # they dropped, or left the tower, without turning
            gone = np.linalg.norm(self._now[:, :3] - self._start[:, :3], axis=1)
            drops = self._start[:, 2] - self._now[:, 2]
            moves = drops if drops.max() > stack.scene.sizes[:, 2].min() / 4 else gone
            return np.flatnonzero(moves > moves.max() / 2).tolist(), bool(moves is gone)
        turns, slips = (
            np.abs(leans_of(self._tipping) - leans_of(self._start)),
            self._slips(self._tipping),
        )
        part = turns > turns.max() / 2
        # Sliding over the table brings nothing nearer to an edge.
        base = slips[layers == max(1, layers[part].min() - 1)]
        slip = slips[part].mean() - complex(np.median(base.real), np.median(base.imag))
        return np.flatnonzero(part).tolist(), bool(abs(slip) > stack.settings.width_mm / 4)

    def _slips(self, poses: Floats) -> Points:
        """Each block's shift, in mm, less what the turning of the layers explains."""
        layers = self.stack.layers - 1
        turns = leans_of(poses) - leans_of(self._start)
        order, by_layer = np.argsort(np.abs(turns)), np.zeros(layers.max() + 1, complex)
        by_layer[layers[order]] = turns[order]  # a layer turns as its most turned block does
        explained = (by_layer.cumsum() - by_layer / 2) * self.stack.settings.height_mm
        return np.asarray((from_above(poses) - from_above(self._start)) / MM - explained[layers])


def leans_of(poses: Floats) -> Points:
    """Each block's upward axis, seen from above."""
    x, y, z, w = poses[:, 3:].T
    return np.asarray(2 * (x * z + y * w) + 2j * (y * z - x * w))
