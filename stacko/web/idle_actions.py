"""Why a Skip, a Reverse or a Draw Two that has been placed does nothing."""

from stacko.rules import Move, State
from stacko.rules.house import blocks_act
from stacko.rules.matching import FACE_NAMES


def why_idle(before: State, move: Move) -> str:
    """Empty unless `move` leaves such a block on top with its turn still going on."""
    if move.kind == "place" and before.owed > 1:
        block = before.in_hand
    elif move.kind == "uno" and before.last_move and before.last_move.kind == "place":
        block = before.last_block
    else:
        return ""
    if not (block and block.face in FACE_NAMES and blocks_act(before.rules)):
        return ""
    return f"The {FACE_NAMES[block.face]} does nothing: only the last block of a turn acts"
