"""Saving a file whole or not at all, and never over one that stacko did not write."""

import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.files import PathLike, absolute, load_json

MARK = "Written by stacko"  # in the metadata of each picture and Parquet table

_RECORD_BYTES = 50_000_000  # the longest record, which must be read whole
_HEAD_BYTES = 4000
_TAIL_BYTES = 1_000_000

_SCRATCH = re.compile(r"(\.stacko-[0-9a-f]{12})(?:-lock|\.[^.]*)?")
_CROWDED = 2000  # files; listing such a folder at every save would take longer than the saves
_crowded_folders: set[Path] = set()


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


def check_output_path(
    path: PathLike, *, inputs: Iterable[PathLike | None] = (), kind: FileKind | None = None
) -> Path:
    """Refuse, before any long work, a path that cannot be written or that is one of `inputs`.

    A file that is there must be empty or of `kind`, by default the kind that its suffix names.
    """
    target = Path(path)
    try:
        if target.is_dir():
            raise InputError(f"{path}: this is a folder; give a file name")
        folder = absolute(target).resolve().parent
        if not folder.is_dir():
            raise InputError(f"{path}: the folder {target.parent} does not exist")
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: this is a pipe or a device; give a file name")
        if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"{path}: no permission to write there")
        if any(source is not None and _same_file(target, source) for source in inputs):
            raise InputError(f"{path}: this is an input of the command; choose another name")
        kind = kind or KINDS_BY_SUFFIX.get(target.suffix.lower())
        if kind and target.exists() and not _may_replace(target, kind):
            raise InputError(
                f"{path}: this file is not {kind.name}, so it is not replaced; "
                "choose another name, or delete it"
            )
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return target


def _may_replace(target: Path, kind: FileKind) -> bool:
    head = head_of(target)
    return (not head.strip() and len(head) == target.stat().st_size) or kind.holds(target)


def _same_file(target: Path, source: PathLike) -> bool:
    return target.exists() and Path(source).exists() and target.samefile(source)


@contextmanager
def replacing(path: PathLike, kind: FileKind | None = None) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    target = check_output_path(path, kind=kind).resolve()
    try:
        with _scratch_in(target.parent, Path(path).suffix) as scratch:
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None


def write_atomically(path: PathLike, content: str | bytes, kind: FileKind | None = None) -> None:
    """Write the whole of `content`, or leave what was there. Text is saved as UTF-8."""
    with replacing(path, kind) as scratch, scratch.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _scratch_in(folder: Path, suffix: str) -> Iterator[Path]:
    """A new path, whose file is removed afterwards unless it has been renamed.

    A save that is killed cannot remove its own, so the next save in that folder does. A lock beside
    each one tells a save that is under way from one that died.
    """
    _remove_abandoned(folder)
    stem = folder / f".stacko-{secrets.token_hex(6)}"
    scratch = Path(f"{stem}{suffix}")
    with ExitStack() as undo:
        with suppress(OSError):  # where nothing can be locked, nothing is taken for abandoned
            undo.enter_context(_locked(stem, wait_s=5))
        undo.callback(scratch.unlink, missing_ok=True)
        yield scratch


def _remove_abandoned(folder: Path) -> None:
    if folder in _crowded_folders:
        return
    names = []
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208
    if len(names) > _CROWDED:
        _crowded_folders.add(folder)
    for found in filter(None, map(_SCRATCH.fullmatch, names)):
        with suppress(OSError), _locked(folder / found[1], wait_s=0):
            if not found[0].endswith("-lock"):
                (folder / found[0]).unlink()


@contextmanager
def _locked(stem: Path, wait_s: float) -> Iterator[None]:
    """Raises an OSError if another holds the lock."""
    from filelock import FileLock  # it is slow to import, and most commands save nothing

    marker = Path(f"{stem}-lock")
    try:
        lock = FileLock(marker, timeout=wait_s, fallback_to_soft=False).acquire()
    except TimeoutError:
        raise
    except OSError:
        marker.unlink(missing_ok=True)
        raise
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, filelock removes it
                marker.unlink()
