"""The class that a user changes the rules with. Each of its methods is a standard rule."""

from typing import TYPE_CHECKING, NamedTuple

from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP, Block
from stacko.rules.seats import next_seat
from stacko.rules.tower import Position

if TYPE_CHECKING:
    from stacko.rules.options import RuleOptions
    from stacko.rules.referee import State


class NextTurn(NamedTuple):
    """Whose turn comes next, which way play then goes, and how many blocks that turn owes."""

    seat: int
    direction: int  # 1 is clockwise, and -1 anticlockwise
    pulls: int = 1


class HouseRules:
    """Subclass this, and override the rules that differ. `super()` gives the standard answer.

    A method must answer from its arguments alone, and keep no notes: agents ask it about positions
    that are never played. The first line of the subclass's docstring is shown to players.
    """

    def in_reach(self, state: "State", position: Position) -> bool:
        """Whether a block may be pulled or probed. By default, if a complete layer is above it.

        Args:
            state: The position in which a pull is due.
            position: Where the block lies. It is never an empty slot.
        """
        return position.layer <= state.tower.reach

    def fits(self, state: "State", block: Block) -> bool:
        """Whether a block in reach may be pulled. If none fits, the `no_match` option decides.

        Args:
            state: The position in which a pull is due. `last_block` is None for the first pull.
            block: The block's label. A Wild has no colour.
        """
        return block in state.demand.blocks

    def may_place(self, state: "State", slot: int) -> bool:
        """Whether the block in hand may go in a slot. At least one slot must be allowed.

        Args:
            state: The position with the block `in_hand`.
            slot: A free slot of the layer that is being built: 0, 1 or 2 for `a`, `b` or `c`.
        """
        return slot in state.tower.open_slots

    def next_turn(self, state: "State") -> NextTurn:
        """What the last block of a turn does to the next turn.

        Args:
            state: The position as the turn of `to_move` ends, with its `last_block` placed.
        """
        return NextTurn(*standard_next_turn(state))


def blocks_act(rules: "RuleOptions") -> bool:
    return rules.matching and rules.edition == "blocks"


def standard_next_turn(state: "State") -> tuple[int, int, int]:
    """The fields of a NextTurn. A plain tuple is quicker to make, and every turn makes one."""
    block = state.last_block
    action = block.face if block and blocks_act(state.rules) else None
    if state.players == 2 and action in (SKIP, REVERSE):
        action = DRAW_TWO
    direction = -state.direction if action == REVERSE else state.direction
    seat = next_seat(state.to_move, direction, state.players, 2 if action == SKIP else 1)
    return seat, direction, 2 if action == DRAW_TWO else 1
