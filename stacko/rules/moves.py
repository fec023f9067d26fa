"""Moves, and their notation."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.spelling import british, nearest, quoted
from stacko.rules.blocks import Colour
from stacko.rules.tower import SLOT_LETTERS, Position

Kind = Literal["pull", "probe", "straighten", "place", "colour", "switch", "uno", "roll", "fall"]

DIE_FACES = ("R1", "B2", "G3", "Y4", "reverse", "draw-two")
FREE_KINDS = frozenset({"probe", "switch", "straighten"})  # these do not advance a turn


class Move(NamedTuple):
    """One move. `str(move)` writes it, and `Move.parse` reads it back."""

    kind: Kind
    position: Position | None = None  # pull, probe
    slot: int | None = None  # place
    colour: Colour | None = None  # colour, uno
    caller: int | None = None  # uno
    face: str | None = None  # roll
    two_handed: bool = False

    @staticmethod
    @lru_cache(maxsize=4096)
    def pull(position: Position, *, two_handed: bool = False) -> "Move":
        """Pull the block at `position`. `two_handed` steadies the tower, and is a foul."""
        return Move("pull", Position(*position), two_handed=two_handed)

    @staticmethod
    @lru_cache(maxsize=4096)
    def probe(position: Position, *, two_handed: bool = False) -> "Move":
        """Feel whether the block at `position` is loose. `two_handed` is a foul."""
        return Move("probe", Position(*position), two_handed=two_handed)

    @staticmethod
    @lru_cache(maxsize=8)
    def place(slot: int, *, two_handed: bool = False) -> "Move":
        """Put the block in hand on top, in `slot` 0, 1 or 2 (a, b or c). `two_handed` is a foul."""
        return Move("place", slot=slot, two_handed=two_handed)

    @staticmethod
    def name_colour(colour: Colour) -> "Move":
        """Name `colour` for the Wild just placed."""
        return Move("colour", colour=colour)

    @staticmethod
    def uno(caller: int, colour: Colour) -> "Move":
        """The seat `caller` calls a foul, and chooses the penalty's `colour`."""
        return Move("uno", colour=colour, caller=caller)

    @staticmethod
    @checked
    def parse(text: str) -> "Move":
        """Read `text` such as `pull 3b two-handed`, in any case. Raises InputError."""
        return _parse(text)

    def __str__(self) -> str:
        slot = None if self.slot is None else SLOT_LETTERS[self.slot]
        hands = "two-handed" if self.two_handed else None
        parts = (self.kind, self.position, slot, self.caller, self.colour, self.face, hands)
        return " ".join(str(part) for part in parts if part is not None)


SWITCH, STRAIGHTEN, FALL = Move("switch"), Move("straighten"), Move("fall")
ROLLS = tuple(Move("roll", face=face) for face in DIE_FACES)
COLOUR_MOVES = tuple(Move.name_colour(colour) for colour in Colour)

_POSITION = r" (?P<layer>[0-9]{1,18}) ?(?P<slot>[abc])"
_COLOUR = rf" (?P<colour>{'|'.join(Colour)})"
_HANDS = r"(?P<hands> two[- ]handed)?"
_COLOURS = "red, yellow, green or blue"
_FORMS: dict[Kind, tuple[str, str]] = {
    "pull": (_POSITION + _HANDS, "pull 3b (a layer, and slot a, b or c), or pull 3b two-handed"),
    "probe": (_POSITION + _HANDS, "probe 3b (a layer, and slot a, b or c), or probe 3b two-handed"),
    "straighten": (_HANDS, "straighten, or straighten two-handed"),
    "place": (r" (?P<slot>[abc])" + _HANDS, "place a, place b or place c, or place a two-handed"),
    "colour": (_COLOUR, f"colour {_COLOURS}"),
    "switch": ("", "switch"),
    "uno": (r" (?P<caller>[0-9]{1,18})" + _COLOUR, f"uno, the caller's seat, and {_COLOURS}"),
    "roll": (r" (?P<face>r1|b2|g3|y4|reverse|draw[- ]two)", f"roll and {', '.join(DIE_FACES)}"),
    "fall": ("", "fall"),
}


@lru_cache(maxsize=4096)
def _parse(text: str) -> Move:
    plain = re.sub("[\u2010-\u2015]", "-", unicodedata.normalize("NFKC", text))
    plain = british(" ".join(plain.lower().split()))
    verb = plain.partition(" ")[0]
    for kind, (pattern, usage) in _FORMS.items():
        if kind == verb:
            if match := re.fullmatch(verb + pattern, plain):
                return _build(kind, match.groupdict())
            raise InputError(f"cannot read {quoted(text)}; write {usage}")
    guess = nearest(verb, _FORMS)
    hint = f"did you mean {guess}?" if guess else f"a move starts with one of {', '.join(_FORMS)}"
    raise InputError(f"cannot read {quoted(text)}; {hint}")


def _build(kind: Kind, parts: dict[str, str]) -> Move:
    slot = SLOT_LETTERS.index(parts["slot"]) if "slot" in parts else None
    two_handed = bool(parts.get("hands"))
    if "layer" in parts and slot is not None:
        return Move(kind, Position(int(parts["layer"]), slot), two_handed=two_handed)
    faces = {face.lower(): face for face in DIE_FACES}
    return Move(
        kind,
        slot=slot,
        colour=Colour(parts["colour"]) if "colour" in parts else None,
        caller=int(parts["caller"]) if "caller" in parts else None,
        face=faces[parts["face"].replace(" ", "-")] if "face" in parts else None,
        two_handed=two_handed,
    )


def as_move(move: Move | str) -> Move:
    """A well-formed move, from text or from a `Move` that may have been put together wrongly."""
    try:
        return _well_formed(move)
    except (TypeError, IndexError):
        raise InputError(f"{quoted(move)} is not a move, nor the text of one") from None


@lru_cache(maxsize=4096, typed=True)
def _well_formed(move: Move | str) -> Move:
    if not isinstance(move, Move | str):
        raise TypeError
    return _parse(str(move))
