"""How to know each kind of file that stacko writes, so that it never replaces another kind."""

import re
from collections.abc import Callable
from typing import NamedTuple

from stacko.inputs.bounded_json import load_json

HEAD_BYTES = 50_000_000  # as long as the longest record, which must be read whole


class FileKind(NamedTuple):
    name: str
    holds: Callable[[bytes], object]  # true if these first bytes of a file are of this kind


def _starting(name: str, start: bytes) -> FileKind:
    return FileKind(name, re.compile(start, re.DOTALL).match)


def _record(name: str, record_format: str) -> FileKind:
    def holds(data: bytes) -> bool:
        try:
            parsed = load_json(data.decode("utf-8-sig"))
        except ValueError:
            return False
        return isinstance(parsed, dict) and parsed.get("format") == record_format

    return FileKind(name, holds)


TOWER_RECORD = _record("the record of a tower game", "stacko-record")
CARDS_RECORD = _record("the record of a card game", "stacko-cards-record")

# A page is known by the content policy in its head.
_PAGE = rb"<!doctype html>.{0,300}?default-src 'none'; "
REPORT_PAGE = _starting("a report that stacko wrote", _PAGE + rb"img-src data:; style-src")
REPLAY_PAGE = _starting("a replay that stacko wrote", _PAGE + rb"script-src data: ")

_EXPORT_HEADER = rb'(\xef\xbb\xbf)?"?game"?[,;]"?(trial|number)\b'
_JPEG = _starting("a JPEG picture", rb"\xff\xd8\xff")
KINDS_BY_SUFFIX = {
    ".csv": _starting("a table that stacko exported", _EXPORT_HEADER),
    ".gif": _starting("a GIF picture", rb"GIF8[79]a"),
    ".jpeg": _JPEG,
    ".jpg": _JPEG,
    ".parquet": _starting("a Parquet table", rb"PAR1"),
    ".pdf": _starting("a PDF file", rb"%PDF-"),
    ".png": _starting("a PNG picture", rb"\x89PNG"),
    ".svg": _starting("an SVG picture", rb"(?=<).{0,1000}?<svg"),
}
