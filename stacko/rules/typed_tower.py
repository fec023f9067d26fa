"""Reading a tower as people type it, or as a spreadsheet saves it."""

import re
import unicodedata
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.spelling import quoted
from stacko.rules.blocks import BLOCKS_BY_TOKEN, TOKEN_HELP, UNLABELLED, Block
from stacko.rules.tower import Layer, Tower

MAX_LAYERS = 100

_GAP = re.compile("[-\u2010-\u2015\u2212]")
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_QUOTES = " \t\"'\u2018\u2019\u201c\u201d"
# A slip of the finger, such as R5, 1R or R1G2, which must not pass for a title.
_MISTYPED = re.compile(r"[A-Z]\d\d?|[RYGB][A-Z]?|\d[RYGB]|(?:[RYGB][1-4SRD]|W|X|-){2,3}")
_SLOT_HEADERS = (["A", "B", "C"], ["LEFT", "MIDDLE", "RIGHT"], ["LEFT", "CENTRE", "RIGHT"])


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_tower(path: PathLike, *, allow_unlabelled: bool = False) -> Tower:
    """Read a file that holds a typed tower."""
    text = read_text(path)
    try:
        return parse_tower(text, allow_unlabelled=allow_unlabelled)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_tower(text: str, *, allow_unlabelled: bool = False) -> Tower:
    """Read one layer a line, top layer first. `allow_unlabelled` admits the token `x`."""
    rows = _without_layer_numbers(_without_margin(_layer_rows(text)))
    layers = [_layer(row, allow_unlabelled) for row in reversed(rows)]
    while layers and not any(layers[-1]):
        layers.pop()
    if not layers:
        raise InputError("no blocks found; write one layer a line, top first, such as R1 G2 B3")
    return Tower(tuple(layers))


def _layer_rows(text: str) -> list[_Row]:
    """The lines that hold layers: no titles, comments or blank lines."""
    rows: list[_Row] = []
    empty_row = None
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    for line, content in enumerate(re.split(r"\r\n?|\n", text), start=1):
        content, comment, _ = content.partition("#")
        if not content.strip(_QUOTES):
            continue
        row = _Row(line, _cells(content))
        if not any(row.cells):
            empty_row = empty_row or (line if rows and not comment else None)
        elif empty_row:
            raise InputError(
                f"line {empty_row}: a row of empty cells could be a blank line or an empty layer; "
                "delete it, or write - - -"
            )
        elif rows or not _is_title(row):
            rows.append(row)
        if len(rows) > MAX_LAYERS:
            raise InputError(f"line {line}: the tower is over the limit of {MAX_LAYERS} layers")
    return rows


def _cells(content: str) -> list[str]:
    words = [word.strip(_QUOTES) for word in content.split()]
    if re.search("[,;|]", content):
        cells = re.split("[,;|]", content)
    elif "\t" in content and not _tabs_only_align(content, words):
        cells = content.split("\t")
    else:
        return words
    cells = [cell.strip(_QUOTES) for cell in cells]
    # Spaces can part tokens within a cell too, as in `R1 G2 B3;` or `R1, G2 B3`.
    tokens = " ".join(cells).split()
    filled = sum(map(bool, cells))
    return tokens if filled < len(tokens) == 3 and all(map(_is_token, tokens)) else cells


def _tabs_only_align(content: str, words: list[str]) -> bool:
    """Whether three tokens are set out by eye, and not in three columns of a spreadsheet."""
    return len(words) == 3 and all(words) and "\t".join(words) not in re.sub('[ "]', "", content)


def _is_token(cell: str) -> bool:
    return cell.upper() in BLOCKS_BY_TOKEN or bool(_GAP.fullmatch(cell))


def _is_title(row: _Row) -> bool:
    filled = [cell.upper() for cell in row.cells if cell]
    for header in _SLOT_HEADERS:
        if sorted(filled[-3:]) == sorted(header):
            if filled[-3:] != header:
                order = ", ".join(header).lower()
                raise InputError(f"line {row.line}: the columns must be in the order {order}")
            return True
    if 3 in (len(row.cells), len(filled)) and any(map(_is_token, filled)):
        return False
    blocklike = sum(_is_token(cell) or bool(_MISTYPED.fullmatch(cell)) for cell in filled)
    return 2 * blocklike < len(filled)


def _without_margin(rows: list[_Row]) -> list[_Row]:
    """Drop the empty columns that a spreadsheet leaves to the left of a table."""
    used = [column for row in rows for column, cell in enumerate(row.cells) if cell]
    margin = max(0, min(min(used, default=0), max(used, default=0) - 2))
    if used and min(used) > margin and all(len(row.cells) > 3 + margin for row in rows):
        raise InputError(
            f"line {rows[0].line}: there are empty columns on both sides, so the slots are "
            "unclear; write - for each gap"
        )
    return [_Row(row.line, row.cells[margin:]) for row in rows]


def _without_layer_numbers(rows: list[_Row]) -> list[_Row]:
    labels = [row.cells[0].rstrip(":.") for row in rows]
    if not all(len(row.cells) > 3 for row in rows) or not all(map(str.isdecimal, labels)):
        return rows
    for row, label, number in zip(rows, labels, range(len(rows), 0, -1), strict=True):
        if label.lstrip("0") != str(number):
            raise InputError(
                f"line {row.line}: this is layer {number}, but it is numbered {quoted(label)}; "
                "the top layer comes first, and layer 1 lies on the table"
            )
    return [_Row(row.line, row.cells[1:]) for row in rows]


def _layer(row: _Row, allow_unlabelled: bool) -> Layer:
    if len(row.cells) < 3 or any(row.cells[3:]):
        raise InputError(
            f"line {row.line}: a layer has three cells, and {quoted(' '.join(row.cells).strip())} "
            f"has {len(row.cells)}; write - for a gap, and # before a comment"
        )
    return tuple(_block(cell, row.line, allow_unlabelled) for cell in row.cells[:3])


def _block(cell: str, line: int, allow_unlabelled: bool) -> Block | None:
    if not cell or _GAP.fullmatch(cell):
        return None
    block = BLOCKS_BY_TOKEN.get(cell.upper())
    if block is None:
        raise InputError(f"line {line}: {quoted(cell)} is not a block or a gap (-); {TOKEN_HELP}")
    if block == UNLABELLED and not allow_unlabelled:
        raise InputError(f"line {line}: a game needs each block's label, not x; {TOKEN_HELP}")
    return block
