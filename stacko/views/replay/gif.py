"""The replay as a GIF, which needs no browser or display."""

import io
from collections.abc import Iterator
from itertools import chain
from math import ceil
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

from stacko.array_types import Floats
from stacko.inputs.file_kinds import MARK
from stacko.views.replay.caption import PANEL_COLOURS, PANEL_SIZE, caption
from stacko.views.replay.clips import Clip
from stacko.views.replay.fingers import Fingers
from stacko.views.replay.poses import size_of
from stacko.views.replay.rasteriser import FAILED, TOUCHED, Rasteriser, extent_mm, flat_colours
from stacko.views.replay.timeline import Timeline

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

    first = picture(caption(timeline, None, size[1]), scene(None, timeline.start, {}))
    end = _poses_between_clips(timeline)[-1]
    final = timeline.clips[-1] if timeline.clips else None
    holding = final.keys[-1].fingers if final else {}
    last = picture(caption(timeline, final, size[1], over=True), scene(final, end, holding))
    writer = _Writer(_palette(first, last), size)
    writer.add(first, _FIRST_MS)
    for clip, start, times_s, frame_ms in _schedule(timeline):
        panel = caption(timeline, clip, size[1])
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
    flat = [*flat_colours(), *map(ImageColor.getrgb, PANEL_COLOURS)]
    found = {
        colour for one in pictures for _, colour in one.getcolors(one.width * one.height) or ()
    }
    mixed, spare = Image.fromarray(np.array([sorted(found)], np.uint8)), _COLOURS - len(flat)
    best = (mixed.quantize(spare).getpalette() or [])[: 3 * spare]
    palette = Image.new("P", (1, 1))
    palette.putpalette([*chain.from_iterable(flat), *best])
    return palette


class _Writer:
    """Writes only what has changed, and keeps no picture but the last."""

    def __init__(self, palette: Image.Image, size: tuple[int, int]) -> None:
        self._palette, self._file = palette, io.BytesIO()
        self._shown = np.full(size[::-1], _COLOURS, np.uint8)
        self._waiting: tuple[Image.Image, tuple[int, int]] | None = None
        self._waited_ms = 0
        screen = Image.new("P", size)
        screen.putpalette([*(palette.getpalette() or []), *[0] * 3 * _COLOURS][: 3 * _COLOURS + 3])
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
