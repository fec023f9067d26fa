"""What the loser could do next time, in one plain sentence."""

from stacko.explaining.explanation import Explanation, Tried
from stacko.game.reasons import is_slow
from stacko.physics.hand.pulled_block import way_out
from stacko.rules.tower import SLOT_LETTERS

_KEEP_A_SUPPORT = "leave each layer its middle block or both side blocks"


def next_time(explanation: Explanation) -> str:
    safer = explanation.safer if explanation.verdict == "clumsy" else None
    return f"Next time, {_instead(explanation, safer) if safer else _habit(explanation)}."


def _instead(explanation: Explanation, way: Tried) -> str:
    """A way that the loser had reason to prefer, and that the trials bore out."""
    at, last = way.move.position, explanation.last.move
    if way.move.slot is not None:
        if way.move.slot == last.slot:
            return "put the block down gently, and square on the layer below"
        return (
            f"put the block where it balances the tower: here, slot {SLOT_LETTERS[way.move.slot]}"
        )
    assert at is not None
    block = f"{explanation.state.tower[at]} at {at}"
    if at == last.position:
        if way.technique.brace and not explanation.last.technique.brace:
            return "hold the layer above back with a spare finger, and push the block out steadily"
        pace = "steadily" if way.technique.speed_mm_s else "in one quick move"
        return {
            "tap": "tap a block like that out with little knocks",
            "push": f"push a block like that out {pace}",
        }.get(way_out(at, way.technique)[0], f"take a block like that out sideways, {pace}")
    if explanation.reason == "no_support":
        return f"{_KEEP_A_SUPPORT}: here, {block} could be spared"
    if explanation.simulated and (felt := explanation.felt.get(at)) and felt.feel.loose:
        return f"take a block that feels loose, as {block} did"
    return f"choose a block that the tower needs less: here, {block}"


def _habit(explanation: Explanation) -> str:
    record, move, reason = explanation.record, explanation.last.move, explanation.reason
    if reason == "no_support":
        if explanation.state.safe_pulls:
            return _KEEP_A_SUPPORT
        return "count the blocks that can be spared, and plan ahead so that one is left for you"
    if reason == "off_balance":
        if move.kind == "place":
            return "look which way the tower leans, and put blocks on the other side"
        return "look which way the tower leans, and leave the blocks on that side alone"
    if reason == "knocked":
        if move.kind != "pull":
            return "take care near blocks that stick out or lie loose"
        if not is_slow(record, record.log[explanation.number - 1]):
            return "move a loose block slowly, since a hurried hand aims worse"
        return "look for a block with room round it; even a slow hand slips now and then"
    if move.kind == "probe":
        return "feel the blocks higher up first, where there is less to upset"
    if move.position not in explanation.felt:
        return "feel the blocks before you pull, and take one that is loose"
    return "stop as soon as the layer above starts to follow, and feel for a looser block"
