"""One self-contained page from its parts. The replay and the browser game are both made so."""

import base64
import gzip
import hashlib
import html
import json
from collections.abc import Iterable
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import chain
from math import inf
from string import Template
from typing import Any

from stacko.array_types import Floats
from stacko.errors import InputError
from stacko.game import Record
from stacko.inputs.spelling import printable
from stacko.rules import Tower
from stacko.rules.blocks import BLOCKS_BY_TOKEN
from stacko.settings import BlockSettings
from stacko.views import palette
from stacko.views.replay.clips import packed, table_as_dict
from stacko.views.replay.poses import NAIL, NAIL_OVAL, RINGS, SKIN, SQUARENESS, size_of
from stacko.views.replay.timeline import Timeline, carrying, without_winner

_STATIC = files("stacko.views.replay") / "static"
_VENDOR = files("stacko.views.replay") / "vendor"
_SHARED_MODULES = ("dom", "models", "panel", "stage", "timeline")


def build_page(folder: Traversable, name: str, *, title: str, data: Any) -> str:
    """The page made of `name`.html, .css and .js in `folder`, and of the modules beside them."""
    sources = _three() | _own(_STATIC / f"{module}.js" for module in _SHARED_MODULES)
    sources |= _own(file for file in folder.iterdir() if _is_script_of(name, file))
    urls = {key: _data_url(source) for key, source in sorted(sources.items())}
    import_map, start = json.dumps({"imports": urls}), f'import "stacko/{name}";'
    return Template(_read(_STATIC / "page.html")).substitute(
        title=html.escape(title),
        script_hashes=" ".join(map(_hash, (import_map, start))),
        style=_read(_STATIC / "page.css") + _read(folder / f"{name}.css"),
        body=_read(folder / f"{name}.html"),
        licence=_read(_VENDOR / "LICENSE"),
        data=_base64(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)),
        import_map=import_map,
        start=start,
    )


def looks() -> dict[str, Any]:
    """How every kind of block, and a finger, is drawn."""
    return {
        "blocks": {
            str(block): {
                "fill": palette.fill(block),
                "ink": palette.ink(block),
                "face": palette.face_label(block),
                "label": palette.label(block),
            }
            for block in BLOCKS_BY_TOKEN.values()
        },
        "colours": {colour.value: f"{colour.letter}1" for colour in palette.COLOURS},
        "finger": {
            "rings": RINGS,
            "squareness": SQUARENESS,
            "nail_oval": NAIL_OVAL,
            "skin": SKIN,
            "nail": NAIL,
        },
    }


def set_as_dict(
    start: Tower, blocks: BlockSettings, sizes_mm: Floats | None = None
) -> dict[str, Any]:
    """The blocks of one game, by row. Their own sizes are for a game that is over."""
    tokens = [str(block) for _, block in start.items()]
    own = {} if sizes_mm is None else {"sizes_mm": sizes_mm.round(3).tolist()}
    return {"tokens": tokens, "size_mm": size_of(blocks).tolist(), **own}


def result_as_dict(record: Record, why: str, collapse: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "winner": record.winner,
        "toppler": record.toppler,
        "otherwise": without_winner(record),
        "why": why,
        "collapse": collapse,
    }


def _three() -> dict[str, str]:
    # A module at a data: address has no folder, so it must import its other half by name.
    module = _read(_VENDOR / "three.module.min.js")
    return {
        "three": module.replace('"./three.core.min.js"', '"three/core"'),
        "three/core": _read(_VENDOR / "three.core.min.js"),
        "three/orbit": _read(_VENDOR / "OrbitControls.js"),
        "three/rounded-box": _read(_VENDOR / "RoundedBoxGeometry.js"),
    }


def _is_script_of(name: str, file: Traversable) -> bool:
    return file.name.startswith(name) and file.name.endswith(".js")


def _own(scripts: Iterable[Traversable]) -> dict[str, str]:
    return {f"stacko/{file.name.removesuffix('.js')}": _read(file) for file in scripts}


def _read(file: Traversable) -> str:
    return file.read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _data_url(source: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{_base64(source.encode())}"


def _hash(script: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(script.encode()).digest())}'"


# The page of a replay.

MAX_PAGE_BYTES = 10_000_000
_KEY_GAPS_S = (0.1, 0.3, inf)  # a very long game is shown less smoothly, so that it fits


def page_of(timeline: Timeline) -> str:
    thinner = (
        timeline._replace(clips=tuple(clip.thinned(gap_s) for clip in timeline.clips))
        for gap_s in _KEY_GAPS_S
    )
    for version in chain([timeline], thinner):
        page = build_page(
            _STATIC, "replay", title=f"Stacko: {timeline.subtitle}", data=_data(version)
        )
        if len(page.encode()) < MAX_PAGE_BYTES:
            return page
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
        "result": result_as_dict(record, timeline.why, timeline.collapse),
    }


def _listed(loads: Floats | None) -> list[float] | None:
    return None if loads is None else loads.round(2).tolist()
