"""Reading the CSV file of `blocks.measured`: a header, and a row for each real block."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median
from typing import Any

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.measured_columns import base_of, check_unread, headings_of, is_units, places_of
from stacko.inputs.measured_headings import Unit, unit_named
from stacko.inputs.measured_rows import SortedRows
from stacko.inputs.measured_table import NUMBER, Row, Table, is_number, table_of
from stacko.inputs.spelling import counted, quoted
from stacko.measured import MAX_BLOCKS, MEASURED_COLUMNS, check_measured, is_near

MEASURED_KEY = "blocks.measured"

_log = logging.getLogger(__name__)
_BOXED_BLOCKS = 45
_MOST_LISTED = 8


def with_measurements(settings: Mapping[str, Any], folder: PathLike = "") -> dict[str, Any]:
    """A scenario's keys, with the file that `blocks.measured` names read in its place."""
    blocks = settings.get("blocks")
    if not isinstance(blocks, Mapping) or not isinstance(blocks.get("measured"), str | Path):
        return dict(settings)
    path = located(blocks["measured"], folder)
    return {**settings, "blocks": {**blocks, "measured": path and read_measured(path)}}


def located(typed: Any, folder: PathLike) -> Any:
    """A value of `blocks.measured` that was typed in `folder`. The word `none` is no file."""
    if not isinstance(typed, str | Path):
        return typed
    if "\0" in str(typed):
        raise InputError(f"{MEASURED_KEY}: {quoted(typed)} is not a file's name")
    return None if str(typed).strip().lower() in ("", "none") else str(Path(folder, typed))


def read_measured(path: PathLike) -> dict[str, Any]:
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
        self._rows = SortedRows(table, self._headings, self._places)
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
