"""The replay as one HTML file."""

from math import inf
from typing import Any

from stacko.errors import InputError
from stacko.inputs.spelling import printable
from stacko.views.replay.page import STATIC, build_page, looks, set_as_dict
from stacko.views.replay.reel import Reel, without_winner
from stacko.views.replay.shots import packed, table_as_dict

MAX_PAGE_BYTES = 10_000_000
_KEY_GAPS_S = (0.1, 0.3, inf)  # a very long game is shown less smoothly, so that it fits


def page_of(reel: Reel) -> str:
    thinner = (
        reel._replace(shots=tuple(shot.thinned(gap_s) for shot in reel.shots))
        for gap_s in _KEY_GAPS_S
    )
    version: Reel | None = reel
    while version:
        page = build_page(STATIC, "replay", title=f"Stacko: {reel.subtitle}", data=_data(version))
        if len(page.encode()) < MAX_PAGE_BYTES:
            return page
        version = next(thinner, None)
    raise InputError(f"this game is too long for a page of {MAX_PAGE_BYTES / 1e6:g} MB")


def _data(reel: Reel) -> dict[str, Any]:
    record = reel.record
    return {
        "looks": looks(),
        "set": set_as_dict(record.tower, record.scenario.blocks, reel.sizes_mm),
        "subtitle": reel.subtitle,
        "players": [printable(name) for name in record.players],
        "warning": reel.warning,
        "note": reel.note,
        "poses": packed(reel.start),
        "table": table_as_dict(*reel.opening),
        "left_out": len(reel.left_out),
        "shots": [shot.to_dict() | {"margin_mm": shot.entry.margin_mm} for shot in reel.shots],
        "result": {
            "winner": record.winner,
            "toppler": record.toppler,
            "otherwise": without_winner(record),
            "why": reel.why,
        },
    }
