"""Reading the CSV file of `blocks.measured`: which rows are blocks, and their measurements.

A row that could be a block or something else is refused.
"""

import logging
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from statistics import fmean, median
from typing import Any

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.measured_table import (
    NUMBER,
    Heading,
    Row,
    Table,
    Unit,
    base_of,
    check_unread,
    headings_of,
    is_number,
    is_units,
    places_of,
    table_of,
    unit_named,
)
from stacko.inputs.spelling import counted, quoted
from stacko.measured import MAX_BLOCKS, MEASURED_COLUMNS, check_measured, is_near

MEASURED_KEY = "blocks.measured"

_log = logging.getLogger(__name__)
_BOXED_BLOCKS = 45
_MOST_LISTED = 8

_WORD = (
    r"(?:(?:sub ?)?total|sum|mean|average|avg|ave|median|mode|min|minimum|max|maximum|range|sd|"
    r"st?d\.? ?dev\w*|std|deviation|variance|count|overall|nominal|target)s?"
)
_HAS_SUMMARY = re.compile(rf"\b{_WORD}\b", re.IGNORECASE)
_IS_SUMMARY = re.compile(
    rf"\W*(?:grand |standard )?{_WORD}(?:\W*| *(?:[(:=]|of\b).*)", re.IGNORECASE
)
_BLOCK_NUMBER = re.compile(r"\D{0,8}\d+(?:\S{0,3}|\W.*)")
_COMMENT = re.compile(r"//|%|#(?!N/?A\b|[A-Z/0]+[!?]|#+$)")  # but not a spreadsheet's error
_RULE = re.compile(r":?[-=]{3,}:?|```+|~~~+|")  # and the end of a code fence
_IF_NOT = "if it is not, put # and a space before it"


def with_measurements(settings: Mapping[str, Any], folder: PathLike = "") -> dict[str, Any]:
    """A scenario's keys, with the file that `blocks.measured` names read in its place."""
    blocks = settings.get("blocks")
    if not isinstance(blocks, Mapping) or not isinstance(blocks.get("measured"), str | Path):
        return dict(settings)
    path = located(blocks["measured"], folder)
    return {**settings, "blocks": {**blocks, "measured": path and _read_measured(path)}}


def located(typed: Any, folder: PathLike) -> Any:
    """A value of `blocks.measured` that was typed in `folder`. The word `none` is no file."""
    if not isinstance(typed, str | Path):
        return typed
    if "\0" in str(typed):
        raise InputError(f"{MEASURED_KEY}: {quoted(typed)} is not a file's name")
    return None if str(typed).strip().lower() in ("", "none") else str(Path(folder, typed))


def _read_measured(path: PathLike) -> dict[str, Any]:
    """The file's name and its columns, as `MeasuredBlocks` takes them. It logs what it read."""
    text = read_text(path)
    try:
        reading = _Reading(table_of(text))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    _log.info("%s: %s", path, reading)
    return {"file": str(path), **reading.columns}


class _Reading:
    """Each row and column is read, or is plainly something else, or raises a ValueError."""

    def __init__(self, table: Table) -> None:
        self._header = header = table.header
        units = next(filter(is_units, table.below[:1]), None)
        self._headings = headings_of(header, units)
        self._places = places_of(header, self._headings)
        self._rows = _SortedRows(table, self._headings, self._places)
        blocks = self._rows.blocks
        if len(blocks) > MAX_BLOCKS:
            raise ValueError(f"it is over the limit of {MAX_BLOCKS:,} blocks")
        if len(header.cells) == 1:
            _check_no_gap(table, next(iter(self._places)), blocks)
        check_unread(header, self._headings, self._places, blocks)
        self._measured = {
            name: [self._value(row, name) for row in blocks]
            for name in self._places
            if name in MEASURED_COLUMNS
        }
        self.columns: dict[str, Sequence[Any]] = dict(self._measured)
        if (place := self._places.get("position")) is not None:
            self.columns["position"] = [_position(row.at(place)) for row in blocks]
        check_measured(self.columns, [row.number for row in blocks])
        self._check_above(table.above)
        self._check_last_is_no_mean()

    def _value(self, row: Row, column: str) -> float:
        place, base = self._places[column], base_of(column)
        text, where = row.at(place), f"row {row.number}, column {column}"
        if not text:
            raise ValueError(f"{where}: the measurement is missing")
        if not (match := is_number(text) and NUMBER.fullmatch(text)):
            raise ValueError(f"{where}: {quoted(text)} is not a number")
        unit: Unit | None = unit_named(match[2]) if match[2] else self._headings[place].unit
        if match[2] and (not unit or unit.base != base):
            raise ValueError(f"{where}: {quoted(text)} is not a number in {base} or a like unit")
        if not unit:
            raise ValueError(
                f"row {self._header.number}, column {quoted(self._header.cells[place])}: it has "
                f"no unit; if these are in {base}, name the column {column}"
            )
        # No block is a thousand millimetres or grams, so a comma is a decimal one.
        value = float(match[1].replace(",", "."))
        return value if unit.size == 1 else round(value * unit.size, 6)

    def _check_above(self, above: Sequence[Row]) -> None:
        """Sorting a sheet can leave its header under some of the blocks."""
        usual = {name: median(values) for name, values in self._measured.items()}
        for row in above:
            is_block = False
            with suppress(ValueError):
                is_block = all(is_near(name, self._value(row, name), usual[name]) for name in usual)
            if is_block and not (row.cells[0].startswith("#") or row.cells[0].endswith(":")):
                raise ValueError(
                    f"row {row.number} looks like a block, but it is above the header; move it "
                    "down, or put # and a space before it"
                )

    def _check_last_is_no_mean(self) -> None:
        """With no label, a mean shows only by its value and its longer decimals."""
        *others, last = self._rows.blocks
        longer = False
        for name, (*values, value) in self._measured.items():
            place = self._places[name]
            decimals, unit = _decimals(last.at(place)), self._headings[place].unit
            rounding = 0.51 * 10.0**-decimals * (unit.size if unit else 1) + 1e-6
            if len(values) < 3 or abs(value - fmean(values)) > rounding:
                return
            longer |= decimals > max(_decimals(row.at(place)) for row in others)
        if longer:
            raise ValueError(
                f"row {last.number} is the mean of the rows above it; delete it, or if it is a "
                "block, move it up"
            )

    def __str__(self) -> str:
        names, count = self._header.cells, len(self._rows.blocks)
        read = [
            column if names[place] == column else f"{column} from {quoted(names[place])}"
            for column, place in self._places.items()
        ]
        unread = [name for place, name in enumerate(names) if place not in self._places.values()]
        left = [f"column {quoted(name)}" for name in unread if name]
        left += [f"row {row} ({what})" for row, what in sorted(self._rows.left_out.items())]
        if len(left) > _MOST_LISTED:
            left[_MOST_LISTED:] = [f"and {len(left) - _MOST_LISTED:,} more"]
        sentences = [f"read {counted(count, 'block')}, with {', '.join(read)}."]
        if left:
            sentences.append(f"Left out: {', '.join(left)}.")
        if count < _BOXED_BLOCKS:
            sentences.append("If the tower needs more, they are drawn from this mean and spread.")
        return " ".join(sentences)


def _check_no_gap(table: Table, column: str, blocks: Sequence[Row]) -> None:
    """With no other cell in its row, a gap is a measurement left out."""
    filled = {row.number for row in table.below}
    for number in range(blocks[0].number, blocks[-1].number):
        if number not in filled:
            raise ValueError(f"row {number}, column {column}: the measurement is missing")


def _position(text: str) -> str:
    return "".join(text.lower().split()).lstrip("0").strip("-\u2013\u2014")


def _decimals(text: str) -> int:
    match = NUMBER.fullmatch(text)
    return len(match[1].replace(",", ".").partition(".")[2]) if match else 0


class _SortedRows:
    """`blocks` are the rows to read, and `left_out` says what each of the others is, by number."""

    def __init__(
        self, table: Table, headings: Sequence[Heading], places: Mapping[str, int]
    ) -> None:
        self._table, self._headings = table, headings
        self._measured = [place for name, place in places.items() if name in MEASURED_COLUMNS]
        self._unread = [place for place in range(len(headings)) if place not in places.values()]
        self.left_out: dict[int, str] = {}
        for row in (*table.above, table.header, *table.below):
            self._check_quotes(row)
        rows = self._without_comments([row for row in table.below if not self._is_layout(row)])
        self._numbers = self._numbering(rows)
        self.left_out |= {row.number: "a note" for row in rows if self._is_note(row)}
        self.blocks = self._without_summaries([row for row in rows if not self._is_note(row)])
        if not self.blocks:
            raise ValueError(f"there are no blocks under the header in row {table.header.number}")
        for row in self.blocks:
            self._check_cells(row)
        self._check_unnumbered()

    def _is_full(self, row: Row) -> bool:
        return all(is_number(row.at(place)) for place in self._measured)

    def _check_quotes(self, row: Row) -> None:
        """A note may run over several lines, but not over other blocks."""
        for line in (line for cell in row.cells for line in cell.split("\n")[1:]):
            cells = [cell.strip(' "') for cell in line.split(self._table.delimiter)]
            if any(is_number(Row(0, cells).at(place)) for place in self._measured):
                raise ValueError(
                    f"row {row.number} opens a quote that takes in the rows after it; close it"
                )

    def _is_layout(self, row: Row) -> bool:
        is_rule = all(map(_RULE.fullmatch, row.cells))
        gives_units = row is self._table.below[0] and is_units(row)
        repeats = (self._table.header.cells, self._table.below[0].cells * is_units(row))
        return is_rule or gives_units or row.cells in repeats

    def _without_comments(self, rows: list[Row]) -> list[Row]:
        marked = [row for row in rows if _COMMENT.match(_first(row))]
        # A first cell such as "#12" numbers a block, if every block has one.
        numbered = [row for row in marked if re.fullmatch(r"# ?\d+", _first(row))]
        plain = sum(map(self._is_full, rows)) - sum(map(self._is_full, marked))
        if 0 < plain < len(numbered):
            raise ValueError(
                f"row {numbered[0].number}: {quoted(_first(numbered[0]))} could number a block or "
                "start a comment; number every block in one way"
            )
        kept = {row.number for row in numbered if not plain}
        self.left_out |= {row.number: "a comment" for row in marked if row.number not in kept}
        return [row for row in rows if row.number not in self.left_out]

    def _numbering(self, rows: Sequence[Row]) -> int | None:
        """The column that numbers the blocks, if there is one."""
        rows = [row for row in rows if not _HAS_SUMMARY.search(_first(row))]
        for place in self._unread:
            labels = {row.at(place) for row in rows if _is_block_number(row.at(place))}
            may_number = place < min(self._measured) or self._headings[place].names_other_numbers
            if may_number and 2 * len(labels) >= len(rows) > 0:
                return place
        return None

    def _is_numbered(self, row: Row) -> bool:
        return self._numbers is not None and _is_block_number(row.at(self._numbers))

    def _is_note(self, row: Row) -> bool:
        """Some words with no measurement. `Block 7` alone is a block that lacks them."""
        words = _first(row).split()
        is_block = self._is_numbered(row) and (len(words) < 3 or words[0].isdecimal())
        return not any(map(row.at, self._measured)) and len(words) > 1 and not is_block

    def _is_label(self, place: int) -> bool:
        return place <= min(self._measured) or place == self._numbers

    def _summary_word(self, row: Row, rows: Sequence[Row]) -> int | None:
        """Where a row that has no number says `Mean` or the like."""
        for place, cell in enumerate(() if self._is_numbered(row) else row.cells):
            says = _HAS_SUMMARY.search if self._is_label(place) else _IS_SUMMARY.fullmatch
            by_whom = place < len(self._headings) and self._headings[place].names_a_person
            if says(cell[:100]) and not by_whom:
                is_max = self._numbers is None and cell.lower() == "max"
                if not (is_max and _is_a_name(place, row, rows)):
                    return place
        return None

    def _without_summaries(self, rows: list[Row]) -> list[Row]:
        """A summary is plainly one by its label, among numbered blocks or after the last."""
        places = {row.number: self._summary_word(row, rows) for row in rows}
        blocks = [row for row in rows if places[row.number] is None]
        for row in rows:
            if (place := places[row.number]) is None:
                continue
            among_blocks = self._numbers is None and not (blocks and blocks[-1] < row)
            if among_blocks or not self._is_label(place):
                raise ValueError(
                    f"row {row.number} says {quoted(row.cells[place])}, so it may be no block. If "
                    f"it is one, give each block a number in a column headed id; {_IF_NOT}"
                )
            self.left_out[row.number] = "a summary"
        return blocks

    def _check_cells(self, row: Row) -> None:
        """Refuse a row in which a decimal comma may have parted a number."""
        advice = "write decimals with a point, as in 14.8"
        if len(row.cells) > len(self._headings):
            raise ValueError(f"row {row.number} has more cells than the header; {advice}")
        if self._table.delimiter != ",":
            return
        for place in self._measured:
            whole, decimals = row.at(place), row.at(place + 1)
            if not (whole.isdecimal() and re.fullmatch(r"\d+ ?[a-z]*", decimals)):
                continue
            for later in (at for at in self._unread if at > place and is_number(row.at(at))):
                if not (self._headings[later].names_other_numbers or self._headings[later].unit):
                    raise ValueError(
                        f"row {row.number}: {quoted(f'{whole},{decimals}')} could be one number "
                        f"or two cells; {advice}, or 15.0"
                    )

    def _check_unnumbered(self) -> None:
        """A summary may be labelled in any language, or not at all, but it has no number."""
        if self._numbers is None:
            return
        ends = (self.blocks, self.blocks[::-1])
        odd = [row for end in ends for row in takewhile(lambda r: not self._is_numbered(r), end)]
        if odd and len(odd) + sum(map(self._is_numbered, self.blocks)) == len(self.blocks):
            raise ValueError(
                f"row {min(odd).number} has no number, as the other blocks do. If it is a block, "
                f"give it one; {_IF_NOT}"
            )


def _first(row: Row) -> str:
    return next(filter(None, row.cells))[:100]


def _is_block_number(cell: str) -> bool:
    return bool(_BLOCK_NUMBER.fullmatch(cell[:100])) and not _HAS_SUMMARY.match(cell)


def _is_a_name(place: int, row: Row, rows: Sequence[Row]) -> bool:
    """The greatest of a column is given once, and in the last row or near other such figures."""
    at = bisect_left(rows, row)
    near = [other.at(place).lower() for other in rows[max(at - 20, 0) : at + 20] if other != row]
    if any(cell != "max" and _IS_SUMMARY.fullmatch(cell[:100]) for cell in near):
        return False
    return "max" in near or row is not rows[-1]
