"""The replay as a GIF, which needs no browser or display."""

import io
from collections.abc import Iterator
from itertools import chain
from math import ceil
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor, ImageDraw

from stacko.array_types import Floats
from stacko.inputs.saving import MARK
from stacko.inputs.spelling import printable
from stacko.rules import Block, State
from stacko.rules.blocks import BLOCKS_BY_TOKEN
from stacko.views import palette
from stacko.views.replay.clips import Clip, block_to_match
from stacko.views.replay.poses import Fingers, size_of
from stacko.views.replay.rasteriser import (
    FAILED,
    PAPER,
    TOUCHED,
    Rasteriser,
    extent_mm,
    flat_colours,
    font,
)
from stacko.views.replay.timeline import Timeline, without_winner

_LAYER_PX = 16.0
_LARGEST_PX = 1400
_BORDER = 0.25  # of a block's length
_SPEED = 2.0  # a GIF cannot be skipped through, so it is brisker than the page
_FRAME_MS, _FALLING_FRAME_MS, _PROBE_MS = 100, 70, 160
_FIRST_MS, _LAST_MS = 900, 4000
_MOST_FRAMES = 900  # a longer game gets fewer frames for each move
_COLOURS = 63  # and one index more, for pixels that have not changed


def gif_of(timeline: Timeline) -> bytes:
    rasteriser = _rasteriser_for(timeline)
    size = (PANEL_SIZE[0] + rasteriser.size[0], max(PANEL_SIZE[1], rasteriser.size[1]))

    def picture(panel: Image.Image, scene: Image.Image) -> Image.Image:
        whole = Image.new("RGB", size)
        whole.paste(panel, (0, 0))
        whole.paste(scene, (PANEL_SIZE[0], 0))
        return whole

    def scene(clip: Clip | None, poses: Floats, fingers: Fingers) -> Image.Image:
        collapse = timeline.collapse if clip and clip.entry.margin_mm is None else None
        state = clip.state if clip else timeline.opening[0]
        rasteriser.number_layers(state.tower.height, collapse["layer"] if collapse else None)
        return rasteriser.paint(poses, fingers.values(), _borders(collapse))

    first = picture(_caption(timeline, None, size[1]), scene(None, timeline.start, {}))
    end = _poses_between_clips(timeline)[-1]
    final = timeline.clips[-1] if timeline.clips else None
    holding = final.keys[-1].fingers if final else {}
    last = picture(_caption(timeline, final, size[1], over=True), scene(final, end, holding))
    writer = _Writer(_palette(first, last), size)
    writer.add(first, _FIRST_MS)
    for clip, start, times_s, frame_ms in _schedule(timeline):
        panel = _caption(timeline, clip, size[1])
        for poses, fingers in clip.sample(start, times_s):
            writer.add(picture(panel, scene(clip, poses, fingers)), frame_ms)
    writer.add(last, _LAST_MS)
    return writer.finish()


def _borders(collapse: dict[str, Any] | None) -> dict[int, str]:
    if collapse is None:
        return {}
    return dict.fromkeys(collapse["layer_rows"], FAILED) | {collapse["row"]: TOUCHED}


def _poses_between_clips(timeline: Timeline) -> list[Floats]:
    poses = [timeline.start]
    for clip in timeline.clips:
        moves = any(len(key.rows) for key in clip.keys)
        poses.append(clip.end_poses(poses[-1]) if moves else poses[-1])
    return poses


def _rasteriser_for(timeline: Timeline) -> Rasteriser:
    """One fixed view takes in the tallest tower, the fingers around it, and the rubble."""
    blocks = timeline.record.scenario.blocks
    size_mm, length = size_of(blocks), blocks.length_mm
    layers = max(
        [timeline.record.tower.height, *(clip.state.tower.height for clip in timeline.clips)]
    )
    top = -(layers + 3) * blocks.height_mm - 0.15 * length
    window = np.array([[-2.2 * length, top], [2.2 * length, 0.8 * length]])
    window = _with_rubble(window, _poses_between_clips(timeline)[-1], size_mm, length - top)
    px_per_mm = min(_LAYER_PX / blocks.height_mm, _LARGEST_PX / np.ptp(window, axis=0).max())
    window[0, 1] = min(window[0, 1], window[1, 1] - PANEL_SIZE[1] / px_per_mm)
    labels = [block for _, block in timeline.record.tower.items()]
    return Rasteriser(labels, size_mm, window, px_per_mm, timeline.sizes_mm)


def _with_rubble(window: Floats, poses: Floats, size_mm: Floats, reach_mm: float) -> Floats:
    """A block that skids beyond `reach_mm` may leave the picture, but no edge cuts through one."""
    boxes = np.array([extent_mm(pose[None], size_mm) for pose in poses])
    shown = np.hypot(poses[:, 0], poses[:, 1]) <= reach_mm
    while True:
        window = _widened(window, boxes[shown], _BORDER * size_mm[0])
        cut = ((boxes[:, 0] < window[1]) & (boxes[:, 1] > window[0])).all(axis=1) & ~shown
        if not cut.any():
            return window
        shown |= cut


def _widened(window: Floats, boxes: Floats, border_mm: float) -> Floats:
    corners = np.vstack([window, boxes[:, 0] - border_mm, boxes[:, 1] + border_mm])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _schedule(timeline: Timeline) -> Iterator[tuple[Clip, Floats, list[float], int]]:
    """For each clip: its first poses, the times to paint, and how long each picture stays."""
    shown_ms = 1000 * sum(clip.seconds for clip in timeline.clips if not clip.is_touch) / _SPEED
    crowding = max(1.0, shown_ms / _FRAME_MS / _MOST_FRAMES)
    for clip, start in zip(timeline.clips, _poses_between_clips(timeline), strict=False):
        if clip.entry.margin_mm is None:
            count, frame_ms = ceil(1000 * clip.seconds / _FALLING_FRAME_MS / 1.2), _FALLING_FRAME_MS
        elif clip.is_touch:
            if crowding == 1:
                yield clip, start, [clip.seconds / 2], _PROBE_MS
            continue
        else:
            count, frame_ms = ceil(1000 * clip.seconds / _SPEED / _FRAME_MS / crowding), _FRAME_MS
        yield clip, start, [clip.seconds * (n + 1) / count for n in range(count)], frame_ms


def _palette(*pictures: Image.Image) -> Image.Image:
    """The flat colours exactly, and the best of the mixed ones in some sample pictures."""
    flat = [*flat_colours(), *map(ImageColor.getrgb, _PANEL_COLOURS)]
    found = {
        colour for one in pictures for _, colour in one.getcolors(one.width * one.height) or ()
    }
    mixed, spare = Image.fromarray(np.array([sorted(found)], np.uint8)), _COLOURS - len(flat)
    best = (mixed.quantize(spare).getpalette() or [])[: 3 * spare]
    colours = Image.new("P", (1, 1))
    colours.putpalette([*chain.from_iterable(flat), *best])
    return colours


class _Writer:
    """Writes only what has changed, and keeps no picture but the last."""

    def __init__(self, colours: Image.Image, size: tuple[int, int]) -> None:
        self._palette, self._file = colours, io.BytesIO()
        self._shown = np.full(size[::-1], _COLOURS, np.uint8)
        self._waiting: tuple[Image.Image, tuple[int, int]] | None = None
        self._waited_ms = 0
        screen = Image.new("P", size)
        screen.putpalette([*(colours.getpalette() or []), *[0] * 3 * _COLOURS][: 3 * _COLOURS + 3])
        self._file.writelines(
            GifImagePlugin.getheader(screen, info={"loop": 0, "comment": MARK})[0]
        )

    def add(self, picture: Image.Image, duration_ms: int) -> None:
        indices = np.asarray(picture.quantize(palette=self._palette, dither=Image.Dither.NONE))
        changed = indices != self._shown
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        if len(rows):
            self._flush()
            box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            patch = np.where(changed[box], indices[box], np.uint8(_COLOURS))
            self._waiting = Image.fromarray(patch), (int(columns[0]), int(rows[0]))
            self._shown = indices
        self._waited_ms += duration_ms

    def finish(self) -> bytes:
        self._flush()
        return self._file.getvalue() + b";"

    def _flush(self) -> None:
        if self._waiting:
            chunks = GifImagePlugin.getdata(
                *self._waiting, duration=self._waited_ms, transparency=_COLOURS, disposal=1
            )
            self._file.writelines(chunks)
        self._waiting, self._waited_ms = None, 0


# The words beside the tower: whose move it is, what they do, and how it ended.

PANEL_SIZE = (230, 480)  # the width, and the least height

_PANEL_COLOURS = _NIGHT, _SOFT, _GOLD = "#23283A", "#B4BAD0", "#FFD21F"
_LEFT, _WIDTH = 16, PANEL_SIZE[0] - 32
_NOT_REPRODUCED = "Physics not reproduced here. These are the recorded moves, on a square tower."


def _caption(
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
