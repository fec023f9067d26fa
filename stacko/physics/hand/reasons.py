"""Why a tower fell, found from the statics before the move and from the motion during it."""

from dataclasses import replace

from stacko.physics.engine import Feel, Reason
from stacko.physics.hand.action import Action
from stacko.physics.sim.timestep import MM
from stacko.rules import Position
from stacko.stability.margins import margin_mm

_DRAGGED_MM = 3.0  # the layer above has plainly gone with the block


def reason_for_pull(action: Action, position: Position, feel: Feel, gave_up: bool) -> Reason:
    stack = action.stack
    left = {at.slot for at in stack.block_at if at.layer == position.layer} - {position.slot}
    carries = 1 in left or left == {0, 2} or not stack.blocks_in(position.layer + 1)
    if not gave_up and not carries:
        return "no_support"
    if not gave_up and _margin_before_mm(action) <= 0:
        return "off_balance"
    if action.brushed:
        return "knocked"
    if feel.followed_mm > _DRAGGED_MM:
        return "dragged"
    return "knocked" if feel.loose else "swayed"


def _margin_before_mm(action: Action) -> float:
    """Of the blocks that are now the tower's, as they lay when the move began."""
    now = action.stack.arrangement()
    poses = action.before[[action.stack.block_at[at] for at in now.positions]]
    return margin_mm(replace(now, centres_mm=poses[:, :3] / MM, quaternions=poses[:, 3:]))
