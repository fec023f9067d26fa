"""Which columns of a file of measured blocks are read. None that may be a measurement is lost."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from stacko.inputs.measured_headings import QUANTITIES, Heading, heading_of, unit_named
from stacko.inputs.measured_table import Row, is_number
from stacko.inputs.spelling import nearest, quoted
from stacko.measured import MEASURED_COLUMNS

_LEAVE_OUT = 'To leave it out, add the word "note" to its heading'


def base_of(column: str) -> str:
    return column.partition("_")[2]


def is_units(row: Row) -> bool:
    """Whether it has the columns' units, and at most a label beside them."""
    units = sum(bool(unit_named(cell)) for cell in row.cells)
    others = [cell for cell in row.cells if cell.strip("-") and not unit_named(cell)]
    return units > 0 and len(others) <= 2 and not any(map(is_number, others))


def headings_of(header: Row, units: Row | None) -> list[Heading]:
    """With the units that a row under the header gives."""
    headings = [heading_of(cell) for cell in header.cells]
    for place, heading in enumerate(headings):
        if units and (unit := unit_named(units.at(place))):
            if heading.unit not in (None, unit):
                raise ValueError(
                    f"row {units.number}, column {quoted(header.cells[place])}: "
                    f"{quoted(units.at(place))} is not the unit in the heading; keep one"
                )
            joined = heading if heading.unit else heading_of(f"{heading.words} ({units.at(place)})")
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
