"""What a heading in a file of measured blocks says: a quantity and its unit, or something else."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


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
def heading_of(cell: str) -> Heading:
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
