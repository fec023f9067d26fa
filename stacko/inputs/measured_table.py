"""The layout of a file of measured blocks: its cells, its header, and what each column holds.

No column that may be a measurement is passed over.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from stacko.inputs.spelling import nearest, quoted
from stacko.measured import MAX_BLOCKS, MEASURED_COLUMNS

NUMBER = re.compile(r"'?([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s*(\D*)", re.IGNORECASE)

_HEADER_WITHIN = 200  # rows
_MAX_COLUMNS = 200
_MAX_ROWS = 2 * MAX_BLOCKS

_LEAVE_OUT = 'To leave it out, add the word "note" to its heading'


class Unit(NamedTuple):
    base: str  # "mm" or "g"
    size: float  # in that


# The inch and the pound are exact, by their definitions.
_UNIT_NAMES = {
    "mm millimetre millimeter": Unit("mm", 1),
    "cm centimetre centimeter": Unit("mm", 10),
    "m metre meter": Unit("mm", 1000),
    "um \u03bcm micron micrometre micrometer": Unit("mm", 0.001),
    'in inch inches "': Unit("mm", 25.4),
    "g gm gr gram gramme": Unit("g", 1),
    "kg kilo kilogram": Unit("g", 1000),
    "mg milligram": Unit("g", 0.001),
    "oz ounce": Unit("g", 453.59237 / 16),
    "lb pound": Unit("g", 453.59237),
}
_UNITS = {name: unit for names, unit in _UNIT_NAMES.items() for name in names.split()}
_QUANTITY_NAMES = {
    "length_mm": "length len long",
    "width_mm": "width breadth wide",
    "height_mm": "height ht high tall thickness thicknesses thick",
    "mass_g": "mass masses weight wt",
}
QUANTITIES = {word: key for key, words in _QUANTITY_NAMES.items() for word in words.split()}
_INITIALS = {
    "mm": {"l": "length_mm", "w": "width_mm", "h": "height_mm", "t": "height_mm"},
    "g": {"m": "mass_g", "w": "mass_g"},
}


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split())})s?\b")


_FILLERS = _any_of("block piece measured actual of the each in s")
_NOT_THE_BLOCKS_OWN = _any_of(
    "sd std stdev dev deviation variance spread error err uncertainty tolerance diff difference "
    "nominal target rank ratio note comment remark ignored?"
)
_OTHER_NUMBERS = _any_of(
    "id no nr num number n index idx serial block piece item sample row unnamed label face value "
    "layer level slot set batch trial count date day year time temp temperature humidity moisture "
    "friction density volume area price grade score"
)
_PERSON = _any_of("by who person measurer operator owner observer")
_GLUED = re.compile(rf"\b({'|'.join(QUANTITIES)})(mm|cm|g|oz)\b")


class Heading(NamedTuple):
    """`column` is what it measures, as a key such as `height_mm`, or else "position" or None."""

    words: str
    column: str | None
    unit: Unit | None
    qualified: bool = False  # by more words, as in "Height at the left end"

    @property
    def is_note(self) -> bool:
        return bool(_NOT_THE_BLOCKS_OWN.search(self.words))

    @property
    def names_other_numbers(self) -> bool:
        return bool(_OTHER_NUMBERS.search(self.words)) and not self.unit

    @property
    def names_a_person(self) -> bool:
        return bool(_PERSON.search(self.words))


def unit_named(text: str) -> Unit | None:
    """The unit of a cell such as `(mm)`, `in grams` or `oz.`."""
    word = unicodedata.normalize("NFKC", text[:40]).lower().strip("()[]/. ").removeprefix("in ")
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


@lru_cache(maxsize=1024)
def _heading_of(cell: str) -> Heading:
    text = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", cell[:100])).lower()
    words = re.findall(r'[^\W_]+|(?<=[(\[])"', _GLUED.sub(r"\1 \2", text))
    if text.strip() == "#":
        words = ["number"]
    # The last one, since the "in" of "Height in mm" is not the inch.
    at = max((n for n, word in enumerate(words) if unit_named(word)), default=None)
    unit = None if at is None else unit_named(words[at])
    rest = [word for n, word in enumerate(words) if n != at and not _FILLERS.fullmatch(word)]
    heading = Heading(" ".join(words), None, unit)
    if rest in (["position"], ["pos"], ["start", "position"], ["starting", "position"]):
        return heading._replace(column="position")
    if unit and len(rest) == 1 and rest[0] in _INITIALS[unit.base]:
        return heading._replace(column=_INITIALS[unit.base][rest[0]])
    named = {QUANTITIES.get(word) or QUANTITIES.get(word.removesuffix("s")) for word in rest}
    if len(named - {None}) != 1 or heading.is_note:
        return heading
    return heading._replace(column=(named - {None}).pop(), qualified=None in named)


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
    headings = (_heading_of(cell) for cell in row.cells)
    return sum(
        1 + bool(heading.unit) + 2 * (not heading.qualified)
        for heading in headings
        if heading.column in MEASURED_COLUMNS
    )


def base_of(column: str) -> str:
    return column.partition("_")[2]


def is_units(row: Row) -> bool:
    """Whether it has the columns' units, and at most a label beside them."""
    units = sum(bool(unit_named(cell)) for cell in row.cells)
    others = [cell for cell in row.cells if cell.strip("-") and not unit_named(cell)]
    return units > 0 and len(others) <= 2 and not any(map(is_number, others))


def headings_of(header: Row, units: Row | None) -> list[Heading]:
    """With the units that a row under the header gives."""
    headings = [_heading_of(cell) for cell in header.cells]
    for place, heading in enumerate(headings):
        if units and (unit := unit_named(units.at(place))):
            if heading.unit not in (None, unit):
                raise ValueError(
                    f"row {units.number}, column {quoted(header.cells[place])}: "
                    f"{quoted(units.at(place))} is not the unit in the heading; keep one"
                )
            joined = (
                heading if heading.unit else _heading_of(f"{heading.words} ({units.at(place)})")
            )
            headings[place] = joined._replace(unit=unit)
    return headings


def places_of(header: Row, headings: Sequence[Heading]) -> dict[str, int]:
    """Where each quantity is read from. A plain heading in our own unit comes before others."""
    places = {}
    for column in (*MEASURED_COLUMNS, "position"):
        ranks = {
            place: (not one.qualified, bool(one.unit), one.unit == (base_of(column), 1))
            for place, one in enumerate(headings)
            if one.column == column
        }
        best = [place for place, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) > 1:
            raise ValueError(
                f"{_where(header, best[1])}: there are two columns of {column}, with "
                f"{quoted(header.cells[best[0]])}; keep one"
            )
        if best:
            places[column] = best[0]
            if (unit := headings[best[0]].unit) and unit.base != base_of(column):
                raise ValueError(f"{_where(header, best[0])}: {column} cannot be in that unit")
    return places


def check_unread(
    header: Row, headings: Sequence[Heading], places: Mapping[str, int], blocks: Sequence[Row]
) -> None:
    """Refuse a column that is not read, and may hold a quantity that the file otherwise lacks."""
    lacking = [column for column in (*MEASURED_COLUMNS, "position") if column not in places]
    spellings = {word: key for word, key in QUANTITIES.items() if len(word) > 4 or word == "mass"}
    spellings["position"] = "position"
    for place, heading in enumerate(headings):
        if heading.column or heading.is_note:
            continue
        for word in heading.words.split():
            guess = nearest(word, spellings)
            if guess and spellings[guess] in lacking and _is_a_slip(word, guess):
                raise ValueError(
                    f"{_where(header, place)}: did you mean {spellings[guess]}? {_LEAVE_OUT}"
                )
        bases = {heading.unit.base} if heading.unit else {"mm", "g"}
        could_be = [column for column in lacking if base_of(column) in bases]
        cells = [row.at(place) for row in blocks]
        if could_be and not heading.names_other_numbers and _may_be_measured(heading, cells):
            raise ValueError(
                f"{_where(header, place)}: it is not clear what these numbers are; name the "
                f"column {' or '.join(could_be)}. {_LEAVE_OUT}"
            )


def _is_a_slip(word: str, guess: str) -> bool:
    return word[0] == guess[0] and abs(len(word) - len(guess)) <= 1


def _may_be_measured(heading: Heading, cells: Sequence[str]) -> bool:
    if 2 * sum(map(is_number, cells)) <= len(cells):
        return False
    if heading.unit or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return True
    counts_up = all(after - before == 1 for before, after in pairwise(sorted(map(int, cells))))
    return not counts_up and max(map(int, cells)) > 4  # neither the blocks' numbers nor faces


def _where(header: Row, place: int) -> str:
    name = quoted(header.cells[place]) if header.cells[place] else f"{place + 1}, with no heading"
    return f"row {header.number}, column {name}"
