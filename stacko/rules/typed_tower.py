"""Reading a tower as people type it, or as a spreadsheet saves it, under any titles."""

import re
import unicodedata
from typing import NamedTuple

from stacko.errors import InputError
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.spelling import quoted
from stacko.rules.blocks import TOKEN_HELP, UNLABELLED, Block, block_typed
from stacko.rules.tower import Layer, Tower

MAX_LAYERS = 100
_MAX_TITLES = 1000

_GAP = re.compile("[-\u2010-\u2015\u2212]")
# What a spreadsheet leaves in a cell that it cannot work out, such as #N/A or #REF!.
_CELL_ERROR = r"#(?:N/?[ABDV]\b|[\u00a1\u00bf]?[A-Z][A-Z/0_]+[!?])"
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_QUOTES = " \t\"'\u2018\u2019\u201c\u201d"
_COMMENT = re.compile(f"(?!{_CELL_ERROR})#")
_CODE_FENCE = re.compile(r"\s*(?:```+|~~~+)(?:[a-z]{3,})?\s*")
_TABLE_RULE = re.compile(r"\s*\|?(?: *:?-+:? *\|){2,}(?: *:?-+:?)?\s*")  # under a Markdown header
_LAYER_NUMBER = re.compile(r"(?:(?:layer|level|row|l) ?)?(\d+)(?:\.0+)?[:.)]?", re.IGNORECASE)
_FILE_NAME = re.compile(  # by its suffix, by a folder, or as one word
    r"[^\n#]{1,300}\.[a-zA-Z]{2,8}|[^\s#,;|]{0,300}[/\\][^\s#,;|]{1,300}|[\w.:~-]{0,300}[a-z]{3}[_-]?\d{0,9}"
)
_SLOT_HEADERS = (["A", "B", "C"], ["LEFT", "MIDDLE", "RIGHT"], ["LEFT", "CENTRE", "RIGHT"])

# A slip of the finger, such as R5, 1R or R1G2.
_MISTYPED = re.compile(r"[A-Z]\d\d?|[RYGB][A-Z]?|\d[RYGB]|(?:[RYGB][1-4SRD]|W|X|-){2,3}")
_COLOUR = "(?:RED|YELLOW|GREEN|BLUE)"
_NAMES_A_BLOCK = re.compile(
    rf"""{_CELL_ERROR.replace("#", "[#]")} | (?<![\w'\u2019]) (?:
        [RYGB][1-4SRD\u21c4\u2298] | W | WILD | SKIP | REVERSE | DRAW[ -]?(?:2|TWO) | [RYGB]?\+2
        | (?:{_COLOUR}|[RYGB]) [ _-]? (?:[1-4]|ONE|TWO|THREE|FOUR|SKIP|REV\w*|DRAW\w*|\+2)
        | [1-4] [ _-]? {_COLOUR} | {_COLOUR} \W+ {_COLOUR}
    ) (?!\w)""",
    re.VERBOSE,
)


class _Row(NamedTuple):
    line: int
    cells: list[str]


@checked
def read_tower(path: PathLike, *, allow_unlabelled: bool = False) -> Tower:
    """Read the typed tower at `path`. `allow_unlabelled` and the errors are as in `parse_tower`."""
    text = read_text(path)
    try:
        # With a line end, a file that holds one word is not taken for another file's name.
        return parse_tower(text + "\n", allow_unlabelled=allow_unlabelled)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@checked
def parse_tower(text: str, *, allow_unlabelled: bool = False) -> Tower:
    """Read one layer a line, top layer first. `allow_unlabelled` admits the token `x`.

    Raises InputError, naming the line, if `text` is not a tower or could mean two things.
    """
    if _FILE_NAME.fullmatch(text):
        raise InputError(
            f"no blocks found: {quoted(text)} looks like a file's name, and this takes the tower "
            'itself. In a shell, write "$(cat FILE)" in its place; in a TOML file, paste the '
            'layers between """ and """'
        )
    titles, typed = _titles_and_layers(text)
    rows = _without_layer_numbers(_without_margin(typed))
    for title in titles:
        _check_title(title, first_slot=len(typed[0].cells) - len(rows[0].cells) if rows else 0)
    layers = [_layer(row, allow_unlabelled) for row in reversed(rows)]
    while layers and not any(layers[-1]):
        layers.pop()
    if not layers:
        raise InputError("no blocks found; write one layer a line, top first, such as R1 G2 B3")
    return Tower(tuple(layers))


def _titles_and_layers(text: str) -> tuple[list[_Row], list[_Row]]:
    """The lines above the first layer, and the layers, without comments and blank lines."""
    titles: list[_Row] = []
    rows: list[_Row] = []
    empty_row = None
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    for line, whole in enumerate(re.split(r"\r\n?|\n", text), start=1):
        content, *comment = _COMMENT.split(whole, maxsplit=1)
        row = _Row(line, _numbered_cells(content))
        if comment and not any(row.cells):
            _check_comment(line, comment[0])
        if not content.strip(_QUOTES) or _CODE_FENCE.fullmatch(content):
            continue
        if not any(row.cells):
            empty_row = empty_row or (line if rows and (not comment or row.cells[2:]) else None)
        elif empty_row:
            raise InputError(
                f"line {empty_row}: a row of empty cells could be a blank line or an empty layer; "
                "delete it, or write - - -"
            )
        elif rows:
            rows.append(row)
        elif not (_TABLE_RULE.fullmatch(content) or _is_header(row)):
            (rows if _looks_like_a_layer(row.cells) else titles).append(row)
        if len(rows) > MAX_LAYERS:
            raise InputError(f"line {line}: the tower is over the limit of {MAX_LAYERS} layers")
        if len(titles) > _MAX_TITLES:
            raise InputError(
                f"line {line}: there is no layer yet, after {_MAX_TITLES:,} lines of titles"
            )
    return titles, rows


def _check_title(title: _Row, first_slot: int) -> None:
    slots = title.cells[first_slot : first_slot + 3]
    if _might_hold_a_layer(title.cells, slots):
        raise InputError(
            f"line {title.line}: {quoted(' '.join(title.cells).strip())} could be a layer or a "
            f"title. Write a layer as three blocks or gaps, such as - G2 -, where {TOKEN_HELP}; "
            "put # and a space before a title or a note"
        )


def _check_comment(line: int, comment: str) -> None:
    """`#4 - G2 -` may be layer number 4. With a space after the `#`, it is surely a comment."""
    cells = _cells(comment)
    if comment[:1].strip(" #") and len(cells) > 2 and any(cells) and _looks_like_a_layer(cells):
        raise InputError(
            f"line {line}: {quoted('#' + comment)} could be a layer or a comment; "
            "delete the #, or put a space after it"
        )


def _numbered_cells(content: str) -> list[str]:
    """The cells of a line, with a label such as `Layer 4:` as the first."""
    label = _LAYER_NUMBER.match(text := content.lstrip(" "))
    if label and not label[0].isdecimal() and text[label.end() :].startswith(" "):
        cells = _cells(text[label.end() :])
        if len(cells) == 3:
            return [label[0], *cells]
    return _cells(content)


def _cells(content: str) -> list[str]:
    words = [word.strip(_QUOTES) for word in content.split()]
    if re.search("[,;|]", content):
        cells = re.split("[,;|]", content)
    elif "\t" in content and not _tabs_only_align(content, words):
        cells = content.split("\t")
    else:
        return words
    cells = [cell.strip(_QUOTES) for cell in cells]
    # Spaces can part tokens within a cell too, as in `R1 G2 B3;` or `R1, G2 B3`.
    tokens = " ".join(cells).split()
    filled = sum(map(bool, cells))
    return tokens if filled < len(tokens) == 3 and all(map(_is_token, tokens)) else cells


def _tabs_only_align(content: str, words: list[str]) -> bool:
    """Whether three tokens are set out by eye, and not in three columns of a spreadsheet."""
    if len(words) != 3 or not all(words) or _LAYER_NUMBER.fullmatch(words[0]):
        return False
    return "\t".join(words) not in re.sub('[ "]', "", content)


def _is_header(row: _Row) -> bool:
    filled = [cell.upper() for cell in row.cells if cell]
    if any(block_typed(cell) not in (None, UNLABELLED) for cell in filled):
        return False  # a layer with the slots' letters after it
    for header in _SLOT_HEADERS:
        if sorted(filled[-3:]) == sorted(header):
            if filled[-3:] != header:
                order = ", ".join(header).lower()
                raise InputError(f"line {row.line}: the columns must be in the order {order}")
            return True
    return False


def _without_margin(rows: list[_Row]) -> list[_Row]:
    """Drop the empty columns that a spreadsheet leaves to the left of a table."""
    used = [column for row in rows for column, cell in enumerate(row.cells) if cell]
    margin = max(0, min(min(used, default=0), max(used, default=0) - 2))
    if used and min(used) > margin and all(len(row.cells) > 3 + margin for row in rows):
        raise InputError(
            f"line {rows[0].line}: there are empty columns on both sides, so the slots are "
            "unclear; write - for each gap"
        )
    return [_Row(row.line, row.cells[margin:]) for row in rows]


def _without_layer_numbers(rows: list[_Row]) -> list[_Row]:
    found = [_LAYER_NUMBER.fullmatch(row.cells[0]) for row in rows if len(row.cells) > 3]
    labels = [label[1] for label in found if label]
    if len(labels) < len(rows):
        return rows
    for row, label, number in zip(rows, labels, range(len(rows), 0, -1), strict=True):
        if label.lstrip("0") != str(number):
            raise InputError(
                f"line {row.line}: this is layer {number}, but it is numbered {quoted(label)}; "
                "the top layer comes first, and layer 1 lies on the table"
            )
    return [_Row(row.line, row.cells[1:]) for row in rows]


def _layer(row: _Row, allow_unlabelled: bool) -> Layer:
    if len(row.cells) < 3 or any(row.cells[3:]):
        raise InputError(
            f"line {row.line}: a layer has three cells, and {quoted(' '.join(row.cells).strip())} "
            f"has {len(row.cells)}; write - for a gap, and # before a comment"
        )
    return tuple(_block(cell, row.line, allow_unlabelled) for cell in row.cells[:3])


def _block(cell: str, line: int, allow_unlabelled: bool) -> Block | None:
    if not cell or _GAP.fullmatch(cell):
        return None
    block = block_typed(cell)
    if block is None:
        raise InputError(f"line {line}: {quoted(cell)} is not a block or a gap (-); {TOKEN_HELP}")
    if block == UNLABELLED and not allow_unlabelled:
        raise InputError(f"line {line}: a game needs each block's label, not x; {TOKEN_HELP}")
    return block


def _is_token(cell: str) -> bool:
    return bool(block_typed(cell) or _GAP.fullmatch(cell))


def _looks_like_a_layer(cells: list[str]) -> bool:
    """Whether the cells are mostly blocks and gaps, well or badly typed."""
    filled = [cell.upper() for cell in cells if cell]
    if 3 in (len(cells), len(filled)) and any(map(_is_token, filled)):
        return True
    blocklike = sum(_is_token(cell) or bool(_MISTYPED.fullmatch(cell)) for cell in filled)
    return 2 * blocklike >= len(filled)


def _might_hold_a_layer(cells: list[str], slots: list[str]) -> bool:
    """Whether a line of words could still be a layer. `slots` are its cells above the slots."""
    words = " ".join(cells).upper().split()
    marks = [word for word in words if _is_token(word)]
    if len(marks) > 1 or _NAMES_A_BLOCK.search(" ".join(words)):
        return True
    if len(slots) < 3 or not slots[1]:
        return False
    if not all(slots):  # a gap, unless this is a name and its value, such as `Date:,1 May,`
        return not (slots[0].endswith(":") or re.search(r"\d\d", slots[1]))
    # Blocks in another language differ in their colours; headings such as Slot 1 do not.
    numbered = [slot[:-1] for slot in slots if re.fullmatch(r"\D+[1-4]", slot)]
    return len(set(numbered)) > 1
