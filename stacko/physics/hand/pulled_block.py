"""Which way a block is drawn, and what goes along with it."""

from stacko.array_types import Floats
from stacko.physics.engine import Style, Technique
from stacko.physics.hand.action import Action
from stacko.physics.sim.timestep import MM
from stacko.rules import Position

CLEAR_MM = 2.0
SWING_RAD = 0.5


def way_out(position: Position, technique: Technique) -> tuple[Style, int, int]:
    """The style that this block allows, and the axis and the sign of its own that it goes along."""
    style = "tap" if position.slot == 1 and technique.style != "push" else technique.style
    if style in ("slide", "swing"):
        # The width axis of an odd layer points to slot c, and of an even layer to slot a.
        return style, 1, (position.slot - 1) * (1 if position.layer % 2 else -1)
    return style, 0, technique.direction


class Following:
    """How far a layer, or one block, has gone in a direction."""

    def __init__(self, action: Action, layer: int, direction: Floats) -> None:
        self._scene, (self._x, self._y, _) = action.scene, direction.tolist()
        self._bending, self.farthest_mm = action.bending, 0.0
        self._follow(action.stack.blocks_in(layer, layer) if layer else [])

    @classmethod
    def of(cls, action: Action, block: int, direction: Floats) -> "Following":
        following = cls(action, 0, direction)
        following._follow([block])
        return following

    def _follow(self, blocks: list[int]) -> None:
        self._starts = {block: self._along(block) for block in blocks}

    def _along(self, block: int) -> float:
        (x, y, _), (bent_x, bent_y) = self._scene.pose(block)[0], self._bending.at_hand
        return float((x + bent_x) * self._x + (y + bent_y) * self._y)

    def look(self) -> float:
        """The farthest that any of its blocks has been, in millimetres."""
        for block, start in self._starts.items():
            self.farthest_mm = max(self.farthest_mm, (self._along(block) - start) / MM)
        return self.farthest_mm

    def now(self) -> float:
        """How far its blocks are from where they were, on average."""
        starts = self._starts.items()
        return sum(self._along(block) - start for block, start in starts) / max(len(starts), 1)
