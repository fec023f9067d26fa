"""The replay as one HTML file."""

from math import inf
from typing import Any

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.inputs.spelling import printable
from stacko.views.replay.carrying import carrying
from stacko.views.replay.clips import packed, table_as_dict
from stacko.views.replay.page import STATIC, build_page, looks, set_as_dict
from stacko.views.replay.timeline import Timeline, without_winner

MAX_PAGE_BYTES = 10_000_000
_KEY_GAPS_S = (0.1, 0.3, inf)  # a very long game is shown less smoothly, so that it fits


def page_of(timeline: Timeline) -> str:
    thinner = (
        timeline._replace(clips=tuple(clip.thinned(gap_s) for clip in timeline.clips))
        for gap_s in _KEY_GAPS_S
    )
    version: Timeline | None = timeline
    while version:
        page = build_page(
            STATIC, "replay", title=f"Stacko: {timeline.subtitle}", data=_data(version)
        )
        if len(page.encode()) < MAX_PAGE_BYTES:
            return page
        version = next(thinner, None)
    raise InputError(f"this game is too long for a page of {MAX_PAGE_BYTES / 1e6:g} MB")


def _data(timeline: Timeline) -> dict[str, Any]:
    record = timeline.record
    return {
        "looks": looks(),
        "set": set_as_dict(record.tower, record.scenario.blocks, timeline.sizes_mm),
        "subtitle": timeline.subtitle,
        "players": [printable(name) for name in record.players],
        "warning": timeline.warning,
        "error": timeline.error and timeline.why,
        "note": timeline.note,
        "poses": packed(timeline.start),
        "table": table_as_dict(*timeline.opening),
        "left_out": len(timeline.left_out),
        "loads": _listed(timeline.loads),
        "carrying": carrying(timeline),
        "clips": [
            clip.to_dict() | {"margin_mm": clip.entry.margin_mm, "loads": _listed(clip.loads)}
            for clip in timeline.clips
        ],
        "result": {
            "winner": record.winner,
            "toppler": record.toppler,
            "otherwise": without_winner(record),
            "why": timeline.why,
            "collapse": timeline.collapse,
        },
    }


def _listed(loads: Floats | None) -> list[float] | None:
    return None if loads is None else loads.round(2).tolist()
