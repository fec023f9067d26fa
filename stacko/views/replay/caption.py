"""The words beside the tower in a GIF: whose move it is, what they do, and how it ended."""

from PIL import Image, ImageDraw

from stacko.inputs.spelling import printable
from stacko.rules import Block, State
from stacko.rules.blocks import BLOCKS_BY_TOKEN
from stacko.views import palette
from stacko.views.replay.clips import Clip, block_to_match
from stacko.views.replay.rasteriser import PAPER, font
from stacko.views.replay.timeline import Timeline, without_winner

PANEL_SIZE = (230, 480)  # the width, and the least height

PANEL_COLOURS = _NIGHT, _SOFT, _GOLD = "#23283A", "#B4BAD0", "#FFD21F"
_LEFT, _WIDTH = 16, PANEL_SIZE[0] - 32
_NOT_REPRODUCED = "Physics not reproduced here. These are the recorded moves, on a square tower."


def caption(
    timeline: Timeline, clip: Clip | None, height: int, *, over: bool = False
) -> Image.Image:
    """The panel for a clip, or with None for the tower before the first move."""
    panel = Image.new("RGB", (PANEL_SIZE[0], height), _NIGHT)
    pen, record = _Pen(panel), timeline.record
    pen.write("UNO Stacko", 22, PAPER, bold=True)
    pen.write(timeline.subtitle, 12, _SOFT, most_lines=3 if timeline.title else 1)
    pen.y += 12
    active = record.winner if over else clip.entry.seat if clip else timeline.opening[0].to_move
    for seat, name in enumerate(record.players, start=1):
        pen.seat(seat, printable(name), seat == active, 27 if len(record.players) < 7 else 19)
    pen.y += 14
    if over:
        headline = f"Seat {record.winner} wins!" if record.winner else without_winner(record)
        pen.write(headline, 22, _GOLD, True)
        if timeline.collapse and clip:
            pen.write(f"Seat {clip.entry.seat} {_as_printed(clip.words)}.", 13, PAPER)
        pen.write(timeline.why, 13, PAPER, most_lines=6)
    elif clip:
        pen.status(clip.state, clip.blocks_moved)
        pen.write(_as_printed(clip.words), 14, PAPER)
        pen.write(clip.note, 13, _GOLD)
    else:
        pen.status(*timeline.opening)
    if timeline.warning:
        pen.banner(_NOT_REPRODUCED, _GOLD, _NIGHT)
    elif timeline.note:
        pen.banner(timeline.note, _NIGHT, _SOFT)
    return panel


def _as_printed(words: str) -> str:
    """Blocks are called what is printed on them, and a force stays on one line with its unit."""
    labels = {token: palette.label(block) for token, block in BLOCKS_BY_TOKEN.items()}
    return " ".join(labels.get(word, word) for word in words.split()).replace(" N", "\u00a0N")


class _Pen:
    """Writes down the panel."""

    def __init__(self, panel: Image.Image) -> None:
        self._draw, self._height = ImageDraw.Draw(panel), panel.height
        self.y = 16

    def write(
        self, text: str, size: int, colour: str, bold: bool = False, *, most_lines: int = 3
    ) -> None:
        for line in _wrapped(text, size, bold)[:most_lines]:
            self._draw.text((_LEFT, self.y), line, colour, font(size, bold=bold))
            self.y += round(1.35 * size)

    def seat(self, seat: int, name: str, active: bool, height: int) -> None:
        middle = self.y + height / 2
        if active:
            box = (_LEFT - 6, self.y + 1, _LEFT + _WIDTH + 6, self.y + height - 1)
            self._draw.rounded_rectangle(box, 7, PAPER)
        text = _cut(f"{seat}  {name}", 14, True)
        colour = _NIGHT if active else _SOFT
        self._draw.text((_LEFT + 2, middle), text, colour, font(14, bold=True), anchor="lm")
        self.y += height

    def status(self, state: State, blocks_moved: int) -> None:
        middle = self.y + 13
        self._draw.text((_LEFT, middle), f"{blocks_moved} moved", _SOFT, font(13), anchor="lm")
        if block := block_to_match(state):
            text = palette.label(block)
            if state.named_colour:
                block, text = Block(state.named_colour, "W"), f"W {state.named_colour.letter}"
            right = _LEFT + _WIDTH
            self._draw.text((right - 62, middle), "last", _SOFT, font(13), anchor="rm")
            box = (right - 54, self.y, right, self.y + 26)
            self._draw.rounded_rectangle(box, 5, palette.fill(block), _SOFT)
            ink = palette.ink(block)
            self._draw.text((right - 27, middle), text, ink, font(16, bold=True), anchor="mm")
        self.y += 40

    def banner(self, text: str, fill: str, colour: str) -> None:
        self.y = self._height - 16 * len(_wrapped(text, 12, False)) - 10
        self._draw.rectangle((0, self.y - 8, PANEL_SIZE[0], self._height), fill)
        self.write(text, 12, colour, most_lines=4)


def _wrapped(text: str, size: int, bold: bool) -> list[str]:
    lines: list[str] = []
    for word in text[:400].replace("\n", " ").split(" ") if text else ():
        if lines and font(size, bold=bold).getlength(f"{lines[-1]} {word}") <= _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(_cut(word, size, bold))
    return lines


def _cut(text: str, size: int, bold: bool) -> str:
    text = text[:80].replace("\n", " ")
    while font(size, bold=bold).getlength(text) > _WIDTH:
        text = text[:-2] + "…"
    return text
