"""How to know each kind of file that stacko writes, so that it never replaces any other file."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from stacko.inputs.bounded_json import load_json

MARK = "Written by stacko"  # in the metadata of each picture and Parquet table

_RECORD_BYTES = 50_000_000  # the longest record, which must be read whole
_HEAD_BYTES = 4000
_TAIL_BYTES = 1_000_000


class FileKind(NamedTuple):
    name: str
    holds: Callable[[Path], bool]


def head_of(path: Path, size: int = _HEAD_BYTES) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _tail_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        return file.read()


def _starting(name: str, start: bytes, end: bytes = b"") -> FileKind:
    def holds(path: Path) -> bool:
        begins = re.match(start, head_of(path), re.DOTALL)
        return bool(begins and re.search(end, _tail_of(path), re.DOTALL))

    return FileKind(name, holds)


def _record(name: str, record_format: str) -> FileKind:
    def holds(path: Path) -> bool:
        try:
            parsed = load_json(head_of(path, _RECORD_BYTES).decode("utf-8-sig"))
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

# An editor may keep the mark, and a document may embed it, so all round it must be as we wrote it.
_MARK = MARK.encode()
_PLOT = "a plot that stacko wrote"
_JPEG = _starting(_PLOT, rb"\xff\xd8\xff\xe0.{16}\xff\xfe.." + _MARK)
KINDS_BY_SUFFIX = {
    ".csv": _starting(
        "a table that stacko exported",
        rb"game,(trial,point,seed|number,(round,)?seat),[^\r\n]*+(\n|\Z)",
    ),
    ".gif": _starting("a GIF that stacko wrote", rb"GIF89a.{0,900}?\x21\xfe." + _MARK),
    ".jpeg": _JPEG,
    ".jpg": _JPEG,
    ".parquet": _starting("a table that stacko exported", rb"PAR1", rb"\x06stacko\x18." + _MARK),
    ".pdf": _starting(
        _PLOT,
        rb"%PDF-1\.4\n%\xac\xdc \xab\xba\n",
        rb"/Creator \(" + _MARK + rb"\)[^>]*+>>\nendobj\nxref\n[^%]*+%%EOF\n\Z",
    ),
    ".png": _starting(_PLOT, rb"\x89PNG.{33}tEXtSoftware\0" + _MARK),
    ".svg": _starting(_PLOT, rb"<\?xml [^>]*+>\r?\n<!DOCTYPE svg .{0,1000}?<dc:title>" + _MARK),
}
