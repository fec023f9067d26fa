"""Reading the CSV file of `blocks.measured`: a header, and a row for each real block."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.spelling import nearest, quoted
from stacko.measured import MEASURED_COLUMNS, check_measured

MEASURED_KEY = "blocks.measured"

_COLUMNS = (*MEASURED_COLUMNS, "position")
_BY_QUANTITY = {column.partition("_")[0]: column for column in MEASURED_COLUMNS}
_OTHER_UNITS = {"", "cm", "m", "um", "µm", "in", "inch", "inches", "kg", "mg", "oz", "lb", "n"}
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average|avg|median|min|max|sd|stdev):?")
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(\D*)")
_EXAMPLE = "length_mm,width_mm,height_mm,mass_g"


class _Row(NamedTuple):
    number: int  # as a spreadsheet counts
    cells: list[str]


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
    """The file's name and its columns, as `MeasuredBlocks` takes them."""
    text = read_text(path)
    try:
        header, rows = _table(text)
        places = _places(header)
        cells = {name: [_cell(row, name, at) for row in rows] for name, at in places.items()}
        check_measured(cells, [row.number for row in rows])
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    return {"file": str(path), **cells}


def _table(text: str) -> tuple[_Row, list[_Row]]:
    """The header, which may come after a title, and the rows of blocks under it."""
    readings = [_from_header(text, delimiter) for delimiter in ",;\t|"]
    # A lone column is one cell wide with any delimiter, and its commas are then decimal ones.
    best = max(readings, key=lambda rows: (_score(rows[0]), len(rows[0].cells)) if rows else (0, 0))
    if not best:
        raise ValueError(f"no row is a header; start the file with any of {_EXAMPLE}")
    if len(best[0].cells) == 1:
        best = _from_header(text, ";") or best
    header, *rows = best
    if len(header.cells) == 1:  # with no other cell in its row, a gap is a measurement left out
        lines = text.split("\n")[header.number : best[-1].number]
        rows += [
            _Row(n, [""]) for n, line in enumerate(lines, header.number + 1) if not line.strip()
        ]
    rows = [row for row in rows if row.cells != header.cells and not _is_units(row)]
    if not rows:
        raise ValueError(f"there are no blocks under the header in row {header.number}")
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise ValueError(
                f"row {row.number} has more cells than the header; "
                "write decimals with a point, as in 14.8"
            )
        if word := next((cell for cell in row.cells if _SUMMARY.fullmatch(cell.lower())), None):
            raise ValueError(f"row {row.number} says {quoted(word)}, so it is no block; delete it")
    return header, rows


def _from_header(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [_Row(n, [cell.strip() for cell in cells]) for n, cells in enumerate(reader, start=1)]
    rows = [row for row in rows if any(row.cells)]
    start = max(range(len(rows)), key=lambda index: _score(rows[index]), default=None)
    if start is None or not _score(rows[start]):
        return []
    # A first cell such as "#12" numbers a block, so a comment has nothing in its other cells.
    return [rows[start], *(row for row in rows[start + 1 :] if not _is_comment(row))]


def _is_units(row: _Row) -> bool:
    return any(row.cells) and all(cell.strip("()[]") in ("", "mm", "g") for cell in row.cells)


def _is_comment(row: _Row) -> bool:
    return row.cells[0].startswith("#") and not any(map(_NUMBER.fullmatch, row.cells[1:]))


def _names(row: _Row) -> Iterator[tuple[str, str]]:
    """Each heading as a quantity and a unit: `Height (mm)` is `height` and `mm`."""
    for cell in row.cells:
        quantity, *unit = re.findall(r"[^\W_]+", cell[:100].lower()) or [""]
        yield "mass" if quantity == "weight" else quantity, "_".join(unit)


def _score(row: _Row) -> int:
    """How much a row looks like the header. A heading with the right unit counts double."""
    return sum(
        2 if f"{quantity}_{unit}" in MEASURED_COLUMNS else unit in _OTHER_UNITS
        for quantity, unit in _names(row)
        if quantity in _BY_QUANTITY
    )


def _places(header: _Row) -> dict[str, int]:
    """Where each column is. One that was meant to be read is never ignored."""
    names = ["_".join(filter(None, name)) for name in _names(header)]
    for typed, name, (quantity, unit) in zip(header.cells, names, _names(header), strict=True):
        where = f"row {header.number}, column {quoted(typed)}"
        if name in _COLUMNS:
            if names.count(name) > 1:
                raise ValueError(f"{where}: there are two columns of {name}; keep one")
        elif (meant := _BY_QUANTITY.get(quantity)) and unit in _OTHER_UNITS:
            if meant not in names:
                wanted = meant.partition("_")[2]
                raise ValueError(f"{where}: give these in {wanted}, and name the column {meant}")
        elif unit in ("mm", "g", ""):
            meant = nearest(name, _COLUMNS)
            if meant and meant not in names and abs(len(meant) - len(name)) <= 2:
                raise ValueError(f"{where}: did you mean {meant}? If not, give it another name")
    return {name: names.index(name) for name in _COLUMNS if name in names}


def _cell(row: _Row, column: str, at: int) -> float | str:
    text = row.cells[at] if at < len(row.cells) else ""
    if column == "position":
        return "".join(text.lower().split()).lstrip("0").strip("-\u2013\u2014")
    where, unit = f"row {row.number}, column {column}", column.partition("_")[2]
    if not text:
        raise ValueError(f"{where}: the measurement is missing")
    if not (match := _NUMBER.fullmatch(text[:100].lower().removeprefix("'"))):
        raise ValueError(f"{where}: {quoted(text)} is not a number")
    if match[2] not in ("", unit):
        raise ValueError(f"{where}: {quoted(text)} is not a number in {unit}")
    # No block is a thousand of either unit, so a comma is a decimal one.
    return float(match[1].replace(",", "."))
