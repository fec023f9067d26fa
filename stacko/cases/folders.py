"""Finding the case files and records in a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from stacko.cards.record import MAX_RECORD_BYTES
from stacko.errors import InputError
from stacko.inputs.files import read_text

CASE_SUFFIX = ".stacko.toml"

# Looked for in the text, so that a case with a slip in it is reported, and not passed over.
_CASE = re.compile(
    r"""^\s*(?:["']?(?:tower["']?\s*=(?!\s*\{)|(?:moves|hands|discard)["']?\s*=)|\[\s*expect\s*\])""",
    re.MULTILINE | re.IGNORECASE,
)
_CARD_CASE = re.compile(r"""^\s*["']?(?:hands|discard)["']?\s*=""", re.MULTILINE | re.IGNORECASE)
_RECORD = re.compile(r'"format"\s*:\s*"stacko-(cards-)?record"')


def games_in(
    folder: Path, *, cards_only: bool, with_records: bool
) -> tuple[list[Path], list[Path]]:
    """The written games at any depth, in order, and the TOML and JSON files that are none."""
    games: list[Path] = []
    others: list[Path] = []
    for path in sorted(_candidates(folder)):
        (games if _is_game(path, cards_only, with_records) else others).append(path)
    return games, others


def _candidates(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.lower().endswith((".toml", ".json")) and not name.startswith("."):
                yield Path(parent, name)


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename}: cannot be read: {error.strerror}")


def _is_game(path: Path, cards_only: bool, with_records: bool) -> bool:
    is_toml = path.suffix.lower() == ".toml"
    if not (is_toml or with_records) or (path.exists() and not path.is_file()):
        return False
    try:
        text = read_text(path, max_json_bytes=MAX_RECORD_BYTES)
    except InputError:
        return is_toml  # judging it will say what is wrong
    if not is_toml:
        record = _RECORD.search(text)
        return bool(record and (record[1] or not cards_only))
    if cards_only:
        return bool(_CARD_CASE.search(text))
    return path.name.lower().endswith(CASE_SUFFIX) or bool(_CASE.search(text))
