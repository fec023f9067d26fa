"""Reading text files however they were saved, and writing files without losing any."""

import codecs
import json
import os
import secrets
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stacko.errors import InputError

PathLike = str | os.PathLike[str]
MAX_BYTES = 1_000_000

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_BEFORE_TEXT = b" \t\r\n\0" + codecs.BOM_UTF8 + codecs.BOM_UTF16
_CURLY_QUOTES = "\u2018\u2019\u201c\u201d"


def read_text(path: PathLike, *, max_bytes: int = MAX_BYTES, max_json_bytes: int = 0) -> str:
    """A file's text with `\\n` line ends, from UTF-8, UTF-16 or Windows-1252.

    A file that starts as a JSON object does may be as long as `max_json_bytes`, if that is more.
    """
    data = _read_bytes(Path(path), max_bytes, max_json_bytes)
    try:
        text = _decode(data)
    except UnicodeError:
        raise InputError(f"{path}: this is not a text file; save it as UTF-8 text") from None
    # Old DOS programs end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")


def _read_bytes(path: Path, max_bytes: int, max_json_bytes: int) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder, not a file")
        # A pipe has no size to ask for, so read one byte more than is allowed.
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
            if max_json_bytes > max_bytes and data.lstrip(_BEFORE_TEXT).startswith(b"{"):
                max_bytes = max_json_bytes
                data += file.read(max_bytes + 1 - len(data))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: the file is over the limit of {max_bytes / 1e6:g} MB")
    return data


def _decode(data: bytes) -> str:
    encoding = _evident_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeError:
        if encoding:
            raise
        text = data.decode("cp1252")
    if "\0" in text:
        raise UnicodeError("binary data")
    return text


def _evident_encoding(data: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    # Mostly-ASCII text in UTF-16 has a zero in every other byte.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > len(data) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def read_toml(path: PathLike) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, where: str) -> dict[str, Any]:
    # Text copied from a web page brings no-break spaces, which TOML does not count as spaces.
    for attempt in (text, text.replace("\u00a0", " ")):
        try:
            return tomllib.loads(attempt)
        except (ValueError, RecursionError) as error:
            problem = "nested too deeply" if isinstance(error, RecursionError) else str(error)
    if any(quote in text for quote in _CURLY_QUOTES):
        problem += '; the file has curly quotes, and TOML needs straight ones (")'
    raise InputError(f"{where}: not valid TOML: {problem}")


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"{where}: not valid JSON: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{where}: not valid JSON: {error}") from None


def check_output_path(path: PathLike, *, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse, before any long work, a path that cannot be written or that is one of `inputs`."""
    target = Path(path)
    try:
        if target.is_dir():
            raise InputError(f"{path}: this is a folder; give a file name")
        folder = target.resolve().parent
        if not folder.is_dir():
            raise InputError(f"{path}: the folder {target.parent} does not exist")
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: this is a pipe or a device; give a file name")
        if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"{path}: no permission to write there")
        if any(source is not None and _same_file(target, source) for source in inputs):
            raise InputError(f"{path}: this is an input of the command; choose another name")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return target


def _same_file(target: Path, source: PathLike) -> bool:
    return target.exists() and Path(source).exists() and target.samefile(source)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    target = check_output_path(path).resolve()
    scratch = target.with_name(f".stacko-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Write the whole of `content`, or leave what was there. Text is saved as UTF-8."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
