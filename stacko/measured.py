"""Measurements of a real set of blocks, and which ones can be believed."""

import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

# Each quantity that can be measured, with the key of its spread.
MEASURED_COLUMNS = {
    "length_mm": "length_sd_mm",
    "width_mm": "width_sd_mm",
    "height_mm": "height_sd_mm",
    "mass_g": "mass_sd_g",
}
RANGES = {"length_mm": (30, 200), "width_mm": (10, 70), "height_mm": (5, 50), "mass_g": (0.1, 1000)}
# Assumed: a block that is this many times the median, or as much less, is a slip of the hand.
_ODD_SIZE, _ODD_MASS = 1.2, 5.0
MAX_BLOCKS = 10_000

_Cell = TypeVar("_Cell")
_Column = Annotated[tuple[_Cell, ...], Field(max_length=MAX_BLOCKS, fail_fast=True)]


class MeasuredBlocks(BaseModel):
    """The columns of a file of measurements, each with a value for every block."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    file: str = ""  # where they came from; it is never opened again
    length_mm: _Column[float] | None = None
    width_mm: _Column[float] | None = None
    height_mm: _Column[float] | None = None
    mass_g: _Column[float] | None = None
    position: _Column[str] | None = None  # such as "3b", or "" for anywhere

    @model_validator(mode="after")
    def _can_be_believed(self) -> Self:
        if not self.columns or not self.count:
            raise ValueError(f"it needs a list of any of {', '.join(MEASURED_COLUMNS)}")
        given = self.model_dump(exclude={"file"}, exclude_none=True)
        if any(len(values) != self.count for values in given.values()):
            raise ValueError("its lists must all be of one length")
        check_measured(given, range(1, self.count + 1))
        return self

    @property
    def columns(self) -> dict[str, tuple[float, ...]]:
        """The quantities that were measured."""
        return {name: got for name in MEASURED_COLUMNS if (got := getattr(self, name)) is not None}

    @property
    def count(self) -> int:
        return len(next(iter(self.columns.values())))


def check_measured(columns: Mapping[str, Sequence[Any]], rows: Sequence[int]) -> None:
    """Raise a ValueError that names the row and column of the first value that cannot be right."""
    for name, values in columns.items():
        problems = _misplaced(values, rows) if name == "position" else _absurd(name, values)
        for row, problem in zip(rows, problems, strict=True):
            if problem:
                raise ValueError(f"row {row}, column {name}: {problem}")


def is_near(name: str, value: float, usual: float) -> bool:
    odd = _ODD_MASS if name == "mass_g" else _ODD_SIZE
    return usual / odd <= value <= usual * odd


def _absurd(name: str, values: Sequence[float]) -> list[str | None]:
    (low, high), unit, usual = RANGES[name], name.partition("_")[2], median(values)

    def problem(value: float) -> str | None:
        if not low <= value <= high:
            return f"{value:g} is not from {low:g} to {high:g} {unit}; is it in another unit?"
        if low <= usual <= high and not is_near(name, value, usual):
            return f"{value:g} is too far from the other blocks' {usual:g} {unit}; is it mistyped?"
        return None

    return [problem(value) for value in values]


def _misplaced(positions: Sequence[str], rows: Sequence[int]) -> list[str | None]:
    first: dict[str, int] = {}

    def problem(position: str, row: int) -> str | None:
        if not re.fullmatch(r"([1-9][0-9]{0,2}[abc])?", position):
            return f"{position[:40]!r} is not a layer and a slot, such as 3b"
        if position and first.setdefault(position, row) != row:
            return f"row {first[position]} has {position} already"
        return None

    return [problem(position, row) for position, row in zip(positions, rows, strict=True)]
