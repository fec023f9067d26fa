"""The ideal engine: equal blocks and perfect hands, where statics alone decides the fall."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.physics.engine import (
    ContactForce,
    Effect,
    Feel,
    Frame,
    OnFrame,
    Reading,
    Standing,
    Technique,
)
from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import LEVEL, BlockSettings, HandSettings, TableSettings
from stacko.stability.arrangement import Arrangement

# A layer is a mask with one bit for each slot. The table is a layer that spans everything.
_TABLE = 8
_TOUCHED = Effect(feel=Feel(loose=True, resistance_n=0.0, moved_mm=0.0, followed_mm=0.0))
_UNTOUCHED = Effect()

# For a layer on the one below: its blocks, the sum of their sideways offsets, and the edges of
# the support, first across its own blocks and then along them.
_Joint = tuple[float, float, float, float, float, float]


class IdealEngine:
    """The tower falls when the centre of mass above some layer leaves that layer's support.

    Technique makes no difference, every block feels loose, and no time passes.
    """

    sim_seconds, rate_hz, work = 0.0, None, 0

    def __init__(self, tower: Tower, settings: BlockSettings, table: TableSettings = LEVEL) -> None:
        self.on_frame: OnFrame | None = None
        self._start = tower
        self._settings, self._table = settings, table
        self._lean = table.slope * settings.height_mm  # of a plumb line, in the height of a layer
        self._table_of_joints = _joints(settings)
        self._masks = [
            _TABLE,
            *(
                (a is not None) | (b is not None) << 1 | (c is not None) << 2
                for a, b, c in tower.layers
            ),
        ]
        self._joints = [
            self._table_of_joints[below][mask]
            for below, mask in zip(self._masks, self._masks[1:], strict=False)
        ]
        self._moved: list[Position] = []  # pulled from, placed at, pulled from, ...
        self._margin_mm, weakest = self._weakest_joint()
        if self._margin_mm <= 0:
            tilted = f", with table.tilt_deg = {table.tilt_deg:g}" if table.tilt_deg else ""
            raise InputError(
                f"the tower does not stand by itself: layer {weakest} cannot carry it{tilted}"
            )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None}

    def redraw_errors(self, seed: np.random.SeedSequence) -> None:
        """Perfect hands make none."""

    def use_hand(self, hand: HandSettings) -> None:
        """Every hand is perfect here."""

    def probe(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return _TOUCHED

    def pull(self, position: Position, technique: Technique, two_handed: bool) -> Effect:
        return self._toggle(position, _TOUCHED)

    def place(self, position: Position, technique: Technique, two_handed: bool = False) -> Effect:
        if position.layer == len(self._masks):
            self._masks.append(0)
            self._joints.append(self._table_of_joints[0][0])
        return self._toggle(position, _UNTOUCHED)

    def straighten(self, two_handed: bool) -> Effect:
        return _UNTOUCHED

    def standing(self) -> None:
        """The moves alone give the state."""

    def restore(self, standing: Standing) -> None:
        raise InputError("the ideal engine has no poses to restore")

    def arrange(
        self,
        positions: Sequence[Position | None],
        poses: Floats | None = None,
        sizes_mm: Floats | None = None,
    ) -> None:
        raise InputError("the ideal engine reaches a position only by making its moves")

    def blocks_fallen(self) -> None:
        """Statics says that the tower falls, but not what."""

    def margin_mm(self) -> float:
        return self._margin_mm

    def arrangement(self) -> Arrangement:
        tower = self._start
        for source, target in zip(self._moved[::2], [*self._moved[1::2], None], strict=False):
            block, tower = tower[source], tower.without(source)
            if block and target:
                tower = tower.with_block(target, block)
        return Arrangement.nominal(tower, self._settings, self._table)

    def contacts(self) -> list[ContactForce]:
        from stacko.stability.springs import evenly_shared

        arrangement = self.arrangement()
        (upper, lower, _, _), forces = evenly_shared(arrangement)
        at, weight_n = arrangement.positions, self._settings.weight_n
        return [
            ContactForce(at[above], at[below] if below >= 0 else None, force * weight_n)
            for above, below, force in zip(upper, lower, forces.tolist(), strict=True)
            if force > 0
        ]

    def load_n(self, position: Position) -> None:
        """Statics alone does not say how the blocks of a layer share it."""

    def trace(self) -> list[Reading]:
        raise InputError(
            "a move takes no time and no force in the ideal engine, so there is nothing to trace; "
            "set physics.engine to pybullet"
        )

    def frame(self) -> Frame:
        """The block in hand hovers one layer above the top."""
        places = [position for position, _ in self._start.items()]
        rows = {position: row for row, position in enumerate(places)}
        targets = [*self._moved[1::2], Position(len(self._masks) + 1, 1)]
        for source, target in zip(self._moved[::2], targets, strict=False):
            rows[target] = row = rows.pop(source)
            places[row] = target
        centres, quaternions = _slot_poses(self._settings, len(self._masks) + 1)
        cells = np.array([3 * (layer - 1) + slot for layer, slot in places])
        return Frame(0.0, centres[cells], quaternions[cells], ())

    def play_out(self) -> None:
        """Statics says that the tower falls, but not how."""

    def close(self) -> None:
        """There is nothing to release."""

    def _toggle(self, position: Position, effect: Effect) -> Effect:
        """Take a block from a slot or put one there, and see whether the tower stands."""
        layer, masks = position.layer, self._masks
        masks[layer] ^= 1 << position.slot
        self._joints[layer - 1] = self._table_of_joints[masks[layer - 1]][masks[layer]]
        if layer + 1 < len(masks):
            self._joints[layer] = self._table_of_joints[masks[layer]][masks[layer + 1]]
        self._moved.append(position)
        self._margin_mm, weakest = self._weakest_joint()
        if self.on_frame:
            self.on_frame(self.frame())
        if self._margin_mm > 0:
            return effect
        return effect._replace(fell=True, failed_layer=weakest if masks[layer] else layer)

    def _weakest_joint(self) -> tuple[float, int]:
        """The least margin, and the layer that gives that support."""
        least, weakest = inf, 0
        joints = _leaning(self._joints, self._lean) if self._lean else self._joints
        while joints and not joints[-1][0]:  # house rules have let the top layer be emptied
            joints = joints[:-1]
        layer = len(joints)
        blocks, across, along = 0.0, 0.0, 0.0
        # Comparisons rather than min(), which would double the cost of a game's hottest loop.
        for count, offsets, left, right, front, back in reversed(joints):
            layer -= 1
            blocks += count
            across, along = along + offsets, across  # each layer lies across the next
            u, v = across / blocks, along / blocks
            if u - left < least:
                least, weakest = u - left, layer
            if right - u < least:
                least, weakest = right - u, layer
            if v - front < least:
                least, weakest = v - front, layer
            if back - v < least:
                least, weakest = back - v, layer
        return least, max(weakest, 1)


def _leaning(joints: list[_Joint], lean: complex) -> list[_Joint]:
    """On a tilted table, it is as if each support had moved uphill from under its load."""
    moved: list[_Joint] = []
    blocks = rises = 0.0
    for layer in range(len(joints), 0, -1):
        count, offsets, left, right, front, back = joints[layer - 1]
        blocks, rises = blocks + count, rises + blocks + count / 2
        shift = lean * rises / (blocks or 1)
        u, v = (shift.imag, shift.real) if layer % 2 else (shift.real, shift.imag)
        moved.append((count, offsets, left - u, right - u, front - v, back - v))
    return moved[::-1]


@lru_cache(maxsize=32)
def _joints(settings: BlockSettings) -> list[list[_Joint]]:
    """Every joint, by the mask below and the mask above."""
    half_length, half_width = settings.length_mm / 2, settings.width_mm / 2

    def joint(below: int, above: int) -> _Joint:
        upper, lower = (
            [(slot - 1) * settings.pitch_mm for slot in range(3) if mask >> slot & 1]
            for mask in (above, below)
        )
        if not upper:  # the layer above this one has the joint that fails
            return (0.0, 0.0, -inf, inf, -inf, inf)
        count = float(len(upper))  # Python is quicker with floats alone than with a mixture
        left, right = upper[0] - half_width, upper[-1] + half_width
        if below == _TABLE:
            return (count, sum(upper), left, right, -half_length, half_length)
        if not lower:  # nothing is underneath, so the edges are the wrong way round
            return (count, sum(upper), left, right, half_length, -half_length)
        edges = (left, right, lower[0] - half_width, lower[-1] + half_width)
        left, right, front, back = (min(max(edge, -half_length), half_length) for edge in edges)
        return (count, sum(upper), left, right, front, back)

    return [[joint(below, above) for above in range(8)] for below in range(_TABLE + 1)]


@lru_cache(maxsize=64)
def _slot_poses(settings: BlockSettings, layers: int) -> tuple[Floats, Floats]:
    full = Arrangement.nominal(Tower(((UNLABELLED,) * 3,) * layers), settings)
    return full.centres_mm, full.quaternions
