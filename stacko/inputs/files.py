"""Reading text, TOML and JSON however they were saved, in bounded time and memory."""

import codecs
import json
import os
import re
import tomllib
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from stacko.errors import InputError

PathLike = str | os.PathLike[str]
MAX_BYTES = 1_000_000
MAX_DEPTH = 32  # of tables and lists in TOML, and of the parts of a dotted key

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_BEFORE_TEXT = b" \t\r\n\0" + codecs.BOM_UTF8 + codecs.BOM_UTF16
_CURLY_QUOTES = "\u2018\u2019\u201c\u201d"
# Strings and comments, which may hold any mark, or else one of the marks that give TOML its shape.
# A string that is left open still matches, so that no text is scanned twice.
_TOML_TOKEN = re.compile(
    r"""
    "{3} (?: \\. | [^"\\] | "(?!"") )*+ "{0,5}  |  '{3} (?: [^'] | '(?!'') )*+ '{0,5}
    |  " (?: \\. | [^"\\\n] )*+ "?  |  ' [^'\n]*+ '?  |  \# [^\n]*+  |  (?P<mark> [][{}.=,\n] )
    """,
    re.VERBOSE | re.DOTALL,
)

MAX_MARKS = 5_000_000  # the longest record of either game has about half as many
MAX_KEYS = 10_000
MAX_TEXT = 1_000_000  # any text but packed poses may be split into words

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BASE64 = re.compile(r'"(?:[A-Za-z0-9+/=]++|\\/)*+"')


def read_text(path: PathLike, *, max_bytes: int = MAX_BYTES, max_json_bytes: int = 0) -> str:
    """A file's text with `\\n` line ends, from UTF-8, Windows-1252 or marked UTF-16 or UTF-32.

    A file that starts as a JSON object does may be as long as `max_json_bytes`, if that is more.
    """
    data = _read_bytes(Path(path), max_bytes, max_json_bytes)
    # Keys and tokens are not prose, so the library gets none to rate: the first that decodes wins.
    best = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if best is None or "\0" in (text := str(best)):
        raise InputError(f"{path}: this is not a text file; save it as UTF-8 text")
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


def working_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        raise InputError("the working folder has been deleted; cd to one that exists") from None


def absolute(path: PathLike) -> Path:
    return Path(path) if Path(path).is_absolute() else working_folder() / path


def read_toml(path: PathLike) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, where: str) -> dict[str, Any]:
    check_nesting(text, where)
    # Text copied from a web page brings no-break spaces, which TOML does not count as spaces.
    for attempt in (text, text.replace("\u00a0", " ")):
        try:
            return tomllib.loads(attempt)
        except ValueError as error:
            problem = str(error)
    if any(quote in text for quote in _CURLY_QUOTES):
        problem += '; the file has curly quotes, and TOML needs straight ones (")'
    if text.lstrip().startswith("```"):
        problem += "; delete the lines of backticks that were copied with it"
    raise InputError(f"{where}: not valid TOML: {problem}")


def check_nesting(toml: str, where: str) -> None:
    """Refuse deep TOML unparsed: tomllib's memory grows as the square of a dotted key's length."""
    opened: list[int] = []  # for each open bracket, the depth before it
    depth = 0
    for token in _TOML_TOKEN.finditer(toml):
        mark = token["mark"]
        if mark in ("[", "{"):
            opened.append(depth)
            depth += 1
        elif mark == ".":
            depth += 1
        elif mark in ("]", "}"):
            depth = opened.pop() if opened else 0
        elif mark in (",", "\n"):
            depth = opened[-1] + 1 if opened else 0
        if depth > MAX_DEPTH:
            line = toml.count("\n", 0, token.start()) + 1
            raise InputError(f"{where}: line {line}: nested over the limit of {MAX_DEPTH} levels")


def parse_json(text: str, where: str) -> Any:
    try:
        return load_json(text)
    except TooLargeError as error:
        raise InputError(f"{where}: {error}") from None
    except ValueError as error:
        raise InputError(f"{where}: not valid JSON: {error}") from None


class TooLargeError(ValueError):
    """The JSON may be valid, but no record is so large."""


def load_json(text: str) -> Any:
    """As `json.loads`, in which a few bytes can take hundreds. It raises only ValueError."""
    if sum(map(text.count, "{[:,")) > MAX_MARKS:
        raise TooLargeError(f"it is over the limit of {MAX_MARKS:,} keys, values and brackets")
    if any(map(_is_too_long, _STRING.finditer(text))):
        raise TooLargeError(f"a text in it is over the limit of {MAX_TEXT:,} characters")
    try:
        return json.loads(text, object_hook=_not_too_wide)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _is_too_long(string: re.Match[str]) -> bool:
    return len(string[0]) > MAX_TEXT and not _BASE64.fullmatch(string[0])


def _not_too_wide(table: dict[str, Any]) -> dict[str, Any]:
    # pydantic would keep a complaint about every key.
    if len(table) > MAX_KEYS:
        raise TooLargeError(f"an object in it is over the limit of {MAX_KEYS:,} keys")
    return table
