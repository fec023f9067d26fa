"""The cells of a file of measured blocks: its delimiter, its header, and the rows about it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from stacko.inputs.measured_headings import heading_of
from stacko.measured import MAX_BLOCKS, MEASURED_COLUMNS

NUMBER = re.compile(r"'?([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s*(\D*)", re.IGNORECASE)

_HEADER_WITHIN = 200  # rows
_MAX_COLUMNS = 200
_MAX_ROWS = 2 * MAX_BLOCKS


class Row(NamedTuple):
    number: int  # as a spreadsheet counts
    cells: list[str]  # up to the last that is filled

    def at(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Table(NamedTuple):
    delimiter: str
    above: list[Row]
    header: Row
    below: list[Row]


def is_number(cell: str) -> bool:
    return len(cell) < 100 and bool(NUMBER.fullmatch(cell))


def table_of(text: str) -> Table:
    """Raises ValueError if there is no header, or the table is too large."""
    found = [(*best, mark) for mark in ",;\t|" if (best := _best_header(text, mark))]
    if not found:
        quote = ", and close any quote before it" * ('"' in text)
        raise ValueError(
            f"no row is a header; start the file with any of {','.join(MEASURED_COLUMNS)}{quote}"
        )
    _, header, delimiter = max(found, key=lambda reading: reading[0])
    lone = len(header.cells) == 1
    if lone and not any(_is_padded(text, header, mark) for mark in ",;\t|"):
        delimiter = ";"  # the commas of a lone column are decimal ones
    elif lone:
        delimiter = next(mark for mark in ",;\t|" if _is_padded(text, header, mark))
    rows = list(islice(_rows(text, delimiter), _MAX_ROWS + 1))
    if len(rows) > _MAX_ROWS:
        raise ValueError(f"it is over the limit of {MAX_BLOCKS:,} blocks")
    above = [row for row in rows if row.number < header.number]
    return Table(delimiter, above, header, [row for row in rows if row.number > header.number])


def _is_padded(text: str, header: Row, mark: str) -> bool:
    """Whether a spreadsheet saved empty columns after a lone heading."""
    return bool(re.search(rf'{re.escape(header.cells[0])}"? *{re.escape(mark)}', text))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    number = 0
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, typed in enumerate(reader, start=1):
            if not "".join(typed).strip():
                continue
            cells = [unicodedata.normalize("NFKC", cell).strip() for cell in typed]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > _MAX_COLUMNS:
                raise ValueError(f"row {number} is over the limit of {_MAX_COLUMNS} columns")
            yield Row(number, cells)
    except csv.Error:
        raise ValueError(
            f"row {number + 1} has a very long cell; is a quote left open there?"
        ) from None


def _best_header(text: str, delimiter: str) -> tuple[tuple[int, int, bool], Row] | None:
    """The row that is most like a header, which may come after a title, and how like it is."""
    rows: list[Row] = []
    with suppress(ValueError):  # it may be the wrong delimiter; the right one says so again
        rows.extend(islice(_rows(text, delimiter), _HEADER_WITHIN))
    rated = [
        ((_score(row), sum(map(bool, row.cells)), any(map(is_number, following.cells))), row)
        for row, following in zip(rows, [*rows[1:], Row(0, [])], strict=False)
    ]
    best = max(rated, key=lambda one: one[0], default=None)
    return best if best and best[0][0] else None


def _score(row: Row) -> int:
    """A heading counts for more with a unit, and for less among other words, as in a title."""
    headings = (heading_of(cell) for cell in row.cells)
    return sum(
        1 + bool(heading.unit) + 2 * (not heading.qualified)
        for heading in headings
        if heading.column in MEASURED_COLUMNS
    )
