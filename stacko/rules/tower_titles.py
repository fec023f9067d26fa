"""Telling a title above a typed tower from a top layer that was written in some other way."""

import re

from stacko.rules.blocks import block_typed

GAP = re.compile("[-\u2010-\u2015\u2212]")
# What a spreadsheet leaves in a cell that it cannot work out, such as #N/A or #REF!.
CELL_ERROR = r"#(?:N/?[ABDV]\b|[\u00a1\u00bf]?[A-Z][A-Z/0_]+[!?])"

# A slip of the finger, such as R5, 1R or R1G2.
_MISTYPED = re.compile(r"[A-Z]\d\d?|[RYGB][A-Z]?|\d[RYGB]|(?:[RYGB][1-4SRD]|W|X|-){2,3}")
_COLOUR = "(?:RED|YELLOW|GREEN|BLUE)"
_NAMES_A_BLOCK = re.compile(
    rf"""{CELL_ERROR.replace("#", "[#]")} | (?<![\w'\u2019]) (?:
        [RYGB][1-4SRD\u21c4\u2298] | W | WILD | SKIP | REVERSE | DRAW[ -]?(?:2|TWO) | [RYGB]?\+2
        | (?:{_COLOUR}|[RYGB]) [ _-]? (?:[1-4]|ONE|TWO|THREE|FOUR|SKIP|REV\w*|DRAW\w*|\+2)
        | [1-4] [ _-]? {_COLOUR} | {_COLOUR} \W+ {_COLOUR}
    ) (?!\w)""",
    re.VERBOSE,
)


def is_token(cell: str) -> bool:
    return bool(block_typed(cell) or GAP.fullmatch(cell))


def looks_like_a_layer(cells: list[str]) -> bool:
    """Whether the cells are mostly blocks and gaps, well or badly typed."""
    filled = [cell.upper() for cell in cells if cell]
    if 3 in (len(cells), len(filled)) and any(map(is_token, filled)):
        return True
    blocklike = sum(is_token(cell) or bool(_MISTYPED.fullmatch(cell)) for cell in filled)
    return 2 * blocklike >= len(filled)


def might_hold_a_layer(cells: list[str], slots: list[str]) -> bool:
    """Whether a line of words could still be a layer. `slots` are its cells above the slots."""
    words = " ".join(cells).upper().split()
    marks = [word for word in words if is_token(word)]
    if len(marks) > 1 or _NAMES_A_BLOCK.search(" ".join(words)):
        return True
    if len(slots) < 3 or not slots[1]:
        return False
    if not all(slots):  # a gap, unless this is a name and its value, such as `Date:,1 May,`
        return not (slots[0].endswith(":") or re.search(r"\d\d", slots[1]))
    # Blocks in another language differ in their colours; headings such as Slot 1 do not.
    numbered = [slot[:-1] for slot in slots if re.fullmatch(r"\D+[1-4]", slot)]
    return len(set(numbered)) > 1
