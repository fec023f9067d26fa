"""A tower in a world: which block is where, and whether it has fallen or come to rest."""

from collections.abc import Sequence
from math import cos, radians

import numpy as np
from numpy.typing import NDArray

from stacko.array_types import Floats
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.timestep import GRAVITY, MM, Solver
from stacko.physics.sim.world import Vector
from stacko.rules import Position, Tower
from stacko.rules.blocks import UNLABELLED
from stacko.settings import LEVEL, BlockSettings, TableSettings
from stacko.stability.arrangement import Arrangement, stacked, with_real_blocks
from stacko.stability.margins import margin_mm

_TIPPED_OFF = 0.9  # of a block's height: its corner has all but reached the next layer down
_NOT_IN_TOWER = 0
_HELD_LENGTHS = 2.0  # from the middle of the tower to a block that waits in the hand


class Stack:
    """Blocks keep the number of their row in the starting arrangement."""

    def __init__(self, start: Arrangement, solver: Solver) -> None:
        self.settings, self.table = start.settings, start.table
        self.scene = Scene(
            start.centres_mm * MM,
            start.quaternions,
            start.sizes_mm * MM,
            start.settings.friction,
            solver,
            start.masses_g / start.settings.mass_g,
            start.table.friction,
        )
        self.slope = start.table.slope
        pressing = GRAVITY * cos(radians(start.table.tilt_deg))
        self.gravity: Vector = (pressing * self.slope.real, pressing * self.slope.imag, -pressing)
        # What is left of the friction once it has kept the blocks from sliding downhill.
        self.spare_friction = (
            min(self.scene.friction, self.scene.table_friction) - abs(self.slope)
        ) * (pressing / GRAVITY)
        self.scene.set_gravity(self.gravity)
        self._start = start
        self._measured, self._margin_mm = b"", 0.0
        self.resting_margin_mm = 0.0  # when a hand last came to the tower
        self.assign(start.positions, start.centres_mm[:, 2] * MM)

    def assign(self, positions: Sequence[Position | None], home_heights: Floats) -> None:
        """Say where each block belongs, and from what height its drop is measured."""
        self.block_at = {at: block for block, at in enumerate(positions) if at}
        self.layers = np.array([at.layer if at else _NOT_IN_TOWER for at in positions])
        self._in_hand = self.layers == _NOT_IN_TOWER
        self.home_heights = home_heights
        self._placed: int | None = None  # or put back, in this move: its own drop is no fall
        self.moving: int | None = self.in_hand  # the block of the latest move
        self.held_away = self.in_hand is not None  # so that it takes no part in the simulation

    def positions(self) -> tuple[Position | None, ...]:
        places = {block: at for at, block in self.block_at.items()}
        return tuple(map(places.get, range(len(self.layers))))

    @property
    def in_hand(self) -> int | None:
        return int(self._in_hand.argmax()) if self._in_hand.any() else None

    def in_the_fingers(self) -> list[int]:
        """The block in hand, if it is at the tower."""
        return [] if self.held_away else np.flatnonzero(self._in_hand).tolist()

    def free_blocks(self) -> list[int]:
        """Those that are being integrated, less one that has been carried away."""
        present = (*self.blocks_in(1), *self.in_the_fingers())
        return [block for block in present if block not in self.scene.frozen]

    def held_pose(self) -> Floats:
        """Where the block in hand waits: straight out from the tower, and well clear of it."""
        pose: Floats = self.scene.poses()[self._in_hand][0].copy()
        middle = self.centres()[~self._in_hand, :2].mean(axis=0)
        away = complex(*(pose[:2] - middle)) or 1.0
        away *= max(_HELD_LENGTHS * self.settings.length_mm * MM / abs(away), 1.0)
        pose[:2] = middle + np.array([away.real, away.imag])
        return pose

    def hold_clear(self) -> None:
        if self.in_hand is not None:
            pose = self.held_pose().tolist()
            self.scene.carry(self.in_hand, pose[:3], pose[3:])
            self.held_away = True

    def let_go(self, short_by: Floats) -> None:
        """The hand drops its block this far short of where it would wait, or where it is clear."""
        block, scene = self.in_hand, self.scene
        assert block is not None
        waiting = scene.poses()[block].copy()
        for share in np.linspace(1, 0, 50):
            scene.carry(block, (waiting[:3] - share * short_by).tolist(), waiting[3:].tolist())
            if scene.distance(block, self.blocks_in(1), MM) > 0:
                return

    def blocks_in(self, lowest: int, highest: float = np.inf) -> list[int]:
        """The blocks of a range of layers, less the one in hand."""
        chosen = (self.layers >= lowest) & (self.layers <= highest) & ~self._in_hand
        return np.flatnonzero(chosen).tolist()

    @property
    def height(self) -> int:
        return int(self.layers.max())

    def top_block(self, besides: int | None) -> int:
        """A block to measure the sway by. House rules can let the hand pull the highest one."""
        others = [block for block in self.blocks_in(1) if block != besides] or self.blocks_in(1)
        return max(others, key=lambda block: (self.layers[block], block))

    def take(self, position: Position) -> int:
        """Put a block in the hand's charge: it no longer counts as part of the tower."""
        block = self.block_at.pop(position)
        self._in_hand[block] = True
        self.layers[block] = _NOT_IN_TOWER
        return block

    def give(self, block: int, position: Position, *, new_home: bool) -> None:
        self.block_at[position] = self.moving = block
        self._in_hand[block] = self.held_away = False
        self.layers[block], self._placed = position.layer, block
        if new_home:
            # A block that is perched on its neighbours has not fallen when it drops between them.
            heights, size = self.scene.poses()[:, 2], self.scene.sizes[block, 2]
            below = heights[self.layers == position.layer - 1]
            seat = below.mean() + size if len(below) else size / 2
            astray = abs(heights[block] - seat) > size / 2
            self.home_heights[block] = seat if astray else heights[block]

    def centres(self) -> Floats:
        return self.scene.poses()[:, :3]

    def carried(self) -> tuple[Floats, Floats]:
        """For each layer, the mass and the centre of mass of that layer and all above it."""
        included = (self.layers >= np.arange(1, self.height + 1)[:, None]) * self.scene.masses
        masses = included.sum(axis=1)
        return masses, included @ self.centres() / masses[:, None]

    def carried_centres(self) -> Floats:
        """Those centres of mass, seen from above."""
        return self.carried()[1][:, :2]

    def arrangement(self) -> Arrangement:
        positions = tuple(sorted(self.block_at))
        rows = [self.block_at[position] for position in positions]
        poses = self.scene.poses()[rows]
        return Arrangement(
            positions,
            tuple(self._start.blocks[row] for row in rows),
            poses[:, :3] / MM,
            poses[:, 3:],
            self.scene.sizes[rows] / MM,
            self.settings,
            self._start.masses_g[rows],
            self.table,
        )

    def margin_mm(self) -> float:
        state = self.scene.poses().tobytes() + self.layers.tobytes()
        if state != self._measured:
            self._measured, self._margin_mm = state, margin_mm(self.arrangement())
        return self._margin_mm

    def begin_move(self, block: int | None) -> None:
        self.moving, self._placed, self.resting_margin_mm = block, None, self.margin_mm()

    def blocks_fallen(self) -> int:
        """How many blocks, other than the one being moved, are over half a height lower."""
        fallen = self.home_heights - self.centres()[:, 2] > self.scene.sizes[:, 2] / 2
        fallen[self._in_hand] = False
        if self.moving is not None:
            fallen[self.moving] = False
        return int(fallen.sum())

    def has_fallen(self) -> bool:
        """Whether a block of the tower has dropped by over half its height, or left the tower."""
        fallen = self._dropped() & ~self._in_hand
        if self._placed is not None:
            fallen[self._placed] = False
        return bool(fallen.any()) or self._left_on_table()

    def has_dropped(self, block: int) -> bool:
        return bool(self._dropped()[block])

    def _dropped(self) -> NDArray[np.bool_]:
        poses, sizes = self.scene.poses(), self.scene.sizes
        x, y, z, w = poses[:, 3:].T
        drop = self.home_heights - poses[:, 2]
        # A block that tips off its support and lands on one end has fallen too, though its middle
        # may be caught before it has dropped far.
        dip = np.abs(x * z - y * w) * sizes[:, 0] + np.abs(y * z + x * w) * sizes[:, 1]
        return np.asarray((drop > sizes[:, 2] / 2) | (drop + dip > _TIPPED_OFF * sizes[:, 2]))

    def _left_on_table(self) -> bool:
        """A bottom block has nowhere to drop: it is out once the layer above cannot reach it."""
        bottom, above = self.layers == 1, self.layers == 2
        if not (bottom.any() and above.any()):
            return False
        places = self.centres()[:, :2]
        away = places[bottom] - places[above].sum(axis=0) / above.sum()
        return bool((away**2).sum(axis=1).max() > (self.settings.length_mm * MM) ** 2)

    def failed_layer(self) -> int:
        """One that has been emptied, or else that under the lowest block to take a real part."""
        if emptied := set(range(1, self.height)).difference(self.layers.tolist()):
            return min(emptied)
        poses = self.scene.poses()
        lean = np.hypot(poses[:, 3], poses[:, 4])  # the sine of half the tilt
        drop = (self.home_heights - poses[:, 2]) / self.scene.sizes[:, 2]
        in_tower = ~self._in_hand
        toppling = lean > max(lean[in_tower].max() / 2, 0.02)
        involved = self.layers[in_tower & (toppling | (drop > 0.25))]
        return max(1, int(involved.min()) - 1) if len(involved) else 1


def load_tray(
    tower: Tower, settings: BlockSettings, rng: np.random.Generator, table: TableSettings = LEVEL
) -> Arrangement:
    """A square tower in which each block has its own size and mass."""
    return with_real_blocks(Arrangement.nominal(tower, settings, table), rng)


def square_poses(
    positions: Sequence[Position | None], sizes_mm: Floats, settings: BlockSettings
) -> Floats:
    """These blocks' centres in millimetres and their quaternions. One with no place is on top."""
    top = max(at.layer for at in positions if at)
    places = [at or Position(top + 1, 1) for at in positions]
    layers = [[Position(layer + 1, slot) for slot in range(3)] for layer in range(top + 1)]
    tower = Tower(
        tuple(tuple(UNLABELLED if at in places else None for at in layer) for layer in layers)
    )
    nominal = Arrangement.nominal(tower, settings)
    square = stacked(nominal, sizes_mm[[places.index(at) for at in nominal.positions]])
    rows = [nominal.positions.index(at) for at in places]
    return np.hstack([square.centres_mm, square.quaternions])[rows]
