"""Which blocks of a replay carry next to nothing, and where a probe seems to say otherwise.

A share of a layer's load cannot tell: a tenth is four blocks at the foot, and a trifle at the top.
"""

from typing import Any

from stacko.array_types import Floats
from stacko.rules import Position
from stacko.settings import LOOSE_WEIGHTS
from stacko.views.replay.clips import Clip
from stacko.views.replay.timeline import Timeline


def carrying(timeline: Timeline) -> list[dict[str, Any]] | None:
    """Before the first clip and after each: the `unloaded` rows, and a `remark` on its probe."""
    if timeline.loads is None:
        return None
    places: list[Position | None] = [position for position, _ in timeline.record.tower.items()]
    for clip in timeline.left_out:
        _follow(places, clip)
    weights = _weights(places, timeline.loads)
    moments = [_moment(weights, "")]
    for clip in timeline.clips:
        entry, remark = clip.entry, ""
        if entry.move.kind == "probe" and entry.feel:
            remark = _remark(entry.feel.loose, weights[places.index(entry.position)])
        _follow(places, clip)
        if clip.loads is not None:
            weights = _weights(places, clip.loads)
        moments.append(_moment(weights, remark))
    return moments


def _follow(places: list[Position | None], clip: Clip) -> None:
    if clip.entry.move.kind == "pull":
        places[places.index(clip.entry.position)] = None
    elif clip.entry.move.kind == "place":
        places[places.index(None)] = clip.entry.position


def _weights(places: list[Position | None], shares: Floats) -> list[float]:
    """What lies on each block, in block weights."""
    layers = [at.layer for at in places if at]
    return [
        share * sum(layer > at.layer for layer in layers) if at else 0.0
        for at, share in zip(places, shares.tolist(), strict=True)
    ]


def _moment(weights: list[float], remark: str) -> dict[str, Any]:
    unloaded = [row for row, weight in enumerate(weights) if weight < LOOSE_WEIGHTS]
    return {"unloaded": unloaded, "remark": remark}


def _remark(felt_loose: bool, weights: float) -> str:
    """A hand feels friction, and not exactly, so it can be misled."""
    if felt_loose == (weights < LOOSE_WEIGHTS):
        return ""
    if felt_loose:
        return f"It only felt loose: it carries {weights:.1f} times its own weight"
    return "It only felt tight: it carries next to nothing"
