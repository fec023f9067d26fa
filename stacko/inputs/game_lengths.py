"""Reading the lengths of real games from a CSV file that somebody typed."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.spelling import quoted

_MAX_BYTES = 20_000_000  # room for an exported table of 100,000 games
_HEADER_WITHIN = 200  # rows
_LENGTH = re.compile(
    r"'?\+?(\d{1,6}(?:[.,]0{0,2})?|\d(?:\.\d+)?e\+?0?[0-5])(?: ?(?:blocks?|moves?))?", re.IGNORECASE
)
_SUMMARY = re.compile(
    r"\W*(?:grand |sub)?"
    r"(?:totals?|sum|mean|average|avg|median|minimum|maximum|count|sd|stdev|all games)\b",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:game ?)?#?\d{1,6}\.?", re.IGNORECASE)
_ENDS_IN_A_LENGTH = re.compile(r"\D\d{1,3}(?: ?(?:blocks?|moves?))?\W*$", re.IGNORECASE)
_LAYOUT = re.compile(r":?[-=]{3,}:?|```+\w*|\(?(?:blocks|moves)\)?|", re.IGNORECASE)

_Row = tuple[int, list[str]]  # its line, and its cells


def read_lengths(path: PathLike, column: str) -> list[int]:
    """The whole numbers under the heading `column`. A row that may be a game is never skipped."""
    text = read_text(path, max_bytes=_MAX_BYTES)
    try:
        delimiter, (start, header) = _header(text, column)
        places = [at for at, cell in enumerate(header) if _names(cell, column)]
        if len(places) > 1:
            raise ValueError(f"line {start} has two columns of {column}; keep one")
        rows = [row for row in _rows(text, delimiter) if row[0] > start and row[1] != header]
        games = [row for row in rows if _is_game(row[1], places[0])]
        lengths = [_length(row, places[0], len(header)) for row in games]
        _require_one_use_of_hash(games, places[0])
        _require_numbered(games, places[0])
        if not lengths:
            raise ValueError(f"there are no games under the header in line {start}")
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return lengths


def _header(text: str, column: str) -> tuple[str, _Row]:
    found = []
    for delimiter in ",;\t|":
        with suppress(ValueError):  # it may be the wrong delimiter
            rows = islice(_rows(text, delimiter, strict=False), _HEADER_WITHIN)
            heads = [row for row in rows if any(_names(cell, column) for cell in row[1])]
            found += [(delimiter, row) for row in heads]
    if not found:
        raise ValueError(f"no column is headed {column}; put that above the lengths, one to a row")
    return max(found, key=lambda one: len(one[1][1]))


def _names(cell: str, column: str) -> bool:
    """`Blocks moved (count)` names `blocks_moved`."""
    words = re.sub(r"[(\[](?:count|number|n|blocks|moves)[)\]]$", "", cell[:100].lower())
    return re.sub(r"[\s_.*#'-]", "", words) == column.replace("_", "")


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            later = (rest for cell in cells for rest in cell.split("\n")[1:])
            pieces = (piece.strip(' "') for rest in later for piece in rest.split(delimiter))
            if strict and any(map(_LENGTH.fullmatch, pieces)):
                raise csv.Error
            yield line, [unicodedata.normalize("NFKC", cell).strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line} opens a quote that takes in later rows; close it") from None


def _require_one_use_of_hash(games: list[_Row], place: int) -> None:
    """`#3` numbers a game only if every game is numbered so."""
    signed = [line for line, cells in games if re.match(r"#\d", "".join(cells[:place]))]
    if 0 < len(signed) < len(games):
        raise ValueError(
            f"the # in line {signed[0]} may number a game, or leave it out; "
            "delete the # to count the game, or put a space after it"
        )


def _label(cells: list[str], place: int) -> str:
    """What a row calls itself: its first cell but the length."""
    return next((cell[:100] for at, cell in enumerate(cells) if cell and at != place), "")


def _is_game(cells: list[str], place: int) -> bool:
    """Not an empty row, a rule, a comment or a note."""
    if all(map(_LAYOUT.fullmatch, cells)):
        return False
    at, first = next((at, cell) for at, cell in enumerate(cells) if cell)
    alone = not any(cells[at + 1 :])
    numbers_it = at != place and re.match(r"#\d+$" if alone else r"#\d", first)
    if re.match(r"//|#(?![A-Z/0]+[!?]|N/A)", first) and not numbers_it:
        return False
    is_note = alone and at == 0 != place and len(first.split()) > 2 and first[0].isalpha()
    return not is_note or bool(_ENDS_IN_A_LENGTH.search(first[-100:]))


def _require_numbered(games: list[_Row], place: int) -> None:
    """Under numbered games, a row with no number may be a total by any name."""
    labels = [cells[0][:100] for _, cells in games] if place else []
    numbered = len(list(takewhile(_NUMBERED.fullmatch, labels)))
    for (line, _), label in zip(games[numbered:], labels[numbered:], strict=False):
        if numbered > 1 and not re.search(r"\d", label):
            raise ValueError(
                f"line {line} is not numbered as the games above it are; number it, or delete it"
            )


def _length(row: _Row, place: int, columns: int) -> int:
    line, cells = row
    cell = cells[place][:100] if place < len(cells) else ""
    names = (name[:100] for name in (*cells[: place + 1], _label(cells, place)))
    if word := next(filter(_SUMMARY.match, names), None):
        raise ValueError(
            f"line {line} says {quoted(word)}, so it may be no game; delete it, or reword it"
        )
    if any(cells[columns:]):
        raise ValueError(f"line {line} has more cells than the header; give one game to a row")
    match = _LENGTH.fullmatch(cell)
    if not match or not (length := float(match[1].replace(",", "."))).is_integer():
        problem = f"{quoted(cell)} is not a whole number from 0" if cell else "there is no length"
        raise ValueError(f"line {line}: {problem}; mend it, or delete the line")
    return int(length)
