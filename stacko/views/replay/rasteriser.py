"""Blocks and fingers in 3D, with numpy and Pillow alone.

The view has no perspective, so a block's picture depends only on how it is turned. Each picture is
traced once, with its depths, and is then stamped wherever it is needed.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from math import ceil, cos, radians, sin
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from stacko.array_types import Floats
from stacko.rules import Block
from stacko.views import palette
from stacko.views.replay.poses import NAIL, NAIL_OVAL, RINGS, SKIN, SQUARENESS, rotated

PAPER, TABLE, SHADOW = "#FBF6EC", "#EBD9B8", "#D8BE92"
TOUCHED, FAILED = "#FF4DF0", "#19E6FF"  # the borders of blocks in a collapse, as on the page

_FINE = 2  # pixels are traced this many times finer, and then averaged
_AZIMUTH, _ELEVATION = radians(42), radians(17)
_RIGHT = np.array([-sin(_AZIMUTH), cos(_AZIMUTH), 0])
_NEAR = np.array(
    [cos(_AZIMUTH) * cos(_ELEVATION), sin(_AZIMUTH) * cos(_ELEVATION), sin(_ELEVATION)]
)
VIEW = np.array([_RIGHT, np.cross(_RIGHT, _NEAR), _NEAR])  # to right, down and towards the eye
_SHADES = (0.78, 0.92, 1.0)  # few, flat shades keep a GIF small
_SKIN_SHADES = (0.6, 0.86, 1.0)
_LIGHT = np.array([0.55, 0.1, 0.83])
_EDGE_SHADE, _EDGE_PX, _BORDER_PX = 0.42, 0.6, 2.5
_TURN_STEP = 0.004  # of a quaternion: about half a degree
_FINGER_TURN_STEP = 0.02
_DITHER = np.array([[1, 5], [7, 3]]) / 8  # a fine pixel is painted if its opacity is above this
_TEXELS_PER_PX = 2 * _FINE
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


Mask = NDArray[np.bool_]


class _Sprite(NamedTuple):
    pixels: NDArray[np.uint32]  # RGBX, with the origin in the middle
    depths: NDArray[np.float32]  # nearer is greater; -inf where there is nothing


@cache
def font(size: int, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    """The font that comes with matplotlib, which has the Skip and Reverse symbols."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(matplotlib.get_data_path(), "fonts", "ttf", name)), size)


def flat_colours() -> list[tuple[int, ...]]:
    """Every colour that fills an area, as against those that are mixed along an edge."""
    fills = (*palette.COLOURS.values(), palette.WILD_COLOUR)
    return [
        *(_shaded(fill, shade) for fill in fills for shade in (*_SHADES, _EDGE_SHADE)),
        *(_shaded(SKIN, shade) for shade in _SKIN_SHADES),
        *map(ImageColor.getrgb, (PAPER, TABLE, SHADOW, TOUCHED, FAILED, palette.DARK_INK)),
        ImageColor.getrgb(NAIL),
    ]


def extent_mm(poses: Floats, size_mm: Floats) -> Floats:
    """The least and the greatest of right and down, over the corners of the blocks."""
    corners = poses[:, None, :3] + rotated(poses[:, None, 3:], _CORNERS * size_mm)
    seen = corners.reshape(-1, 3) @ VIEW[:2].T
    return np.array([seen.min(axis=0), seen.max(axis=0)])


class Rasteriser:
    """Paints what lies within `window_mm`, which is shaped like the result of `extent_mm`.

    `size_mm` is the nominal size of a block, and `own_sizes_mm` has a row for each if they differ.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        size_mm: Floats,
        window_mm: Floats,
        px_per_mm: float,
        own_sizes_mm: Floats | None = None,
    ) -> None:
        self._blocks, self._size_mm = blocks, size_mm
        sizes = np.tile(size_mm, (len(blocks), 1)) if own_sizes_mm is None else own_sizes_mm
        self._own_sizes_mm = [tuple(size) for size in sizes.tolist()]
        self._corner_mm, self._scale = window_mm[0], px_per_mm * _FINE
        width, height = (ceil(side * px_per_mm) for side in window_mm[1] - window_mm[0])
        self.size = (width, height)
        self._block_sprite = lru_cache(256)(self._trace_block)
        self._finger_sprite = lru_cache(256)(self._trace_finger)
        self._texture = cache(self._print_face)
        self._numbered_backdrop = lru_cache(2)(self._paint_backdrop)
        self.number_layers(0)

    def pixel_of(self, point_mm: Floats) -> tuple[float, float]:
        right, down = (VIEW[:2] @ point_mm - self._corner_mm) * self._scale / _FINE
        return float(right), float(down)

    def paint(
        self, poses: Floats, tips: Iterable[Floats] = (), borders: Mapping[int, str] = {}
    ) -> Image.Image:
        """`tips` are drawn fingers. `borders` has a colour for each row that is to stand out."""
        canvas = _Sprite(self._backdrop.copy(), np.full(self._backdrop.shape, -np.inf, np.float32))
        turns = np.rint(poses[:, 3:] / _TURN_STEP).astype(int).tolist()
        rows = zip(self._blocks, self._own_sizes_mm, poses[:, :3], turns, strict=True)
        for row, (block, size_mm, centre, turn) in enumerate(rows):
            sprite = self._block_sprite(block, size_mm, tuple(turn), borders.get(row))
            self._stamp(canvas, sprite, centre)
        for tip in tips:
            turn = np.rint(tip[3:7] / _FINGER_TURN_STEP).astype(int).tolist()
            size_mm, opacity = tip[7:10].round(1).tolist(), round(4 * tip[10]) / 4
            self._stamp(canvas, self._finger_sprite(tuple(size_mm), tuple(turn), opacity), tip[:3])
        size = (self.size[0] * _FINE, self.size[1] * _FINE)
        fine = Image.frombuffer("RGBX", size, canvas.pixels, "raw", "RGBX", 0, 1)
        return fine.reduce(_FINE).convert("RGB")

    def number_layers(self, count: int, failed: int | None = None) -> None:
        """From now on, the pictures have the layers' numbers to the left of the tower."""
        self._backdrop = self._numbered_backdrop(count, failed)

    def _stamp(self, canvas: _Sprite, sprite: _Sprite, point_mm: Floats) -> None:
        # Whole pixels, so that a shiver too small to see changes nothing in the picture.
        middle = [round(value) * _FINE for value in reversed(self.pixel_of(point_mm))]
        target, source = [], []
        for at, size, limit in zip(middle, sprite.depths.shape, canvas.depths.shape, strict=True):
            first = at - size // 2
            low, high = max(first, 0), min(first + size, limit)
            if low >= high:
                return
            target.append(slice(low, high))
            source.append(slice(low - first, high - first))
        depths = sprite.depths[*source] + np.float32(_NEAR @ point_mm)
        nearer = depths > canvas.depths[*target]
        np.copyto(canvas.depths[*target], depths, where=nearer)
        np.copyto(canvas.pixels[*target], sprite.pixels[*source], where=nearer)

    def _grid_mm(self, reach_mm: Floats) -> tuple[Floats, Floats]:
        """Right and down of the pixels' centres, as a row and a column."""
        right, down = (
            (np.arange(-half, half, dtype=np.float32) + 0.5) / np.float32(self._scale)
            for half in (ceil(reach * self._scale) + 1 for reach in reach_mm)
        )
        return right[None, :], down[:, None]

    def _trace_block(
        self, block: Block, size_mm: tuple[float, ...], turn: tuple[int, ...], border: str | None
    ) -> _Sprite:
        axes = rotated(np.array(turn) / np.linalg.norm(turn), np.eye(3))
        seen, half = axes @ VIEW.T, np.array(size_mm) / 2
        right, down = self._grid_mm(half @ np.abs(seen[:, :2]))
        shape = (down.size, right.size)
        sprite = _Sprite(np.zeros(shape, np.uint32), np.full(shape, -np.inf, np.float32))
        for axis in range(3):
            if abs(seen[axis, 2]) < 0.02:  # edge on
                continue
            side = np.sign(seen[axis, 2])
            # Across and down the face, as it is read from outside.
            across = (1, 0, 0)[axis], (side, -side, 1)[axis]
            below = (2, 2, 1)[axis], (-1, -1, -side)[axis]
            centre = seen[axis] * side * half[axis]
            edges = np.array([seen[along] * sign * half[along] for along, sign in (across, below)])
            (a, b), (c, d) = np.linalg.inv(edges[:, :2]).tolist()
            x, y = right - float(centre[0]), down - float(centre[1])
            u, v = a * x + c * y, b * x + d * y
            inside = (np.abs(u) <= 1) & (np.abs(v) <= 1)
            u, v = u[inside], v[inside]
            light = float(axes[axis] * side @ _LIGHT)
            texture = self._texture(block, axis, _SHADES[(light > 0.33) + (light > 0.7)], border)
            rows, columns = (
                ((share + 1) / 2 * (count - 1) + 0.5).astype(np.intp)
                for share, count in zip((v, u), texture.shape, strict=True)
            )
            sprite.pixels[inside] = texture[rows, columns]
            sprite.depths[inside] = centre[2] + u * edges[0, 2] + v * edges[1, 2]
        return sprite

    def _print_face(
        self, block: Block, axis: int, shade: float, border: str | None
    ) -> NDArray[np.uint32]:
        sides_mm = np.delete(self._size_mm, axis)
        width, height = (ceil(side * self._scale / _FINE * _TEXELS_PER_PX) for side in sides_mm)
        face = Image.new("RGBX", (width, height), _shaded(palette.fill(block), shade))
        draw = ImageDraw.Draw(face)
        edge = border or _shaded(palette.fill(block), _EDGE_SHADE)
        thickness = round((_BORDER_PX if border else _EDGE_PX) * _TEXELS_PER_PX)
        draw.rectangle((0, 0, width - 1, height - 1), None, edge, thickness)
        text = palette.label(block)
        if text and axis < 2:
            size = max(round(0.8 * height), 1)
            size = max(
                round(size * min(1, 0.92 * width / font(size, bold=True).getlength(text))), 1
            )
            middle = (width / 2, height / 2)
            draw.text(middle, text, palette.ink(block), font(size, bold=True), anchor="mm")
        return _as_pixels(face)

    def _trace_finger(
        self, size_mm: tuple[float, ...], turn: tuple[int, ...], opacity: float
    ) -> _Sprite:
        """Points of its skin are scattered more finely than the pixels, the nearest last."""
        points, normals, opacities, nail = _skin(size_mm, self._scale)
        axes = rotated(np.array(turn) / np.linalg.norm(turn), np.eye(3))
        seen, normals = points @ axes @ VIEW.T, normals @ axes
        right, down = self._grid_mm(np.abs(seen[:, :2]).max(axis=0))
        shape = (down.size, right.size)
        columns, rows = np.floor(seen[:, :2] * self._scale).astype(int).T
        facing = normals @ _NEAR
        shown = np.flatnonzero(
            (facing > 0) & (opacities * opacity > _DITHER[rows % 2, columns % 2])
        )
        shown = shown[seen[shown, 2].argsort()]
        shades = [_as_pixel(_shaded(SKIN, shade)) for shade in _SKIN_SHADES]
        colours = np.select(
            [facing < 0.3, nail, normals @ _LIGHT < 0.25],  # the rim, the nail, and what is unlit
            [shades[0], _as_pixel(_shaded(NAIL, 1)), shades[1]],
            shades[2],
        )
        sprite = _Sprite(np.zeros(shape, np.uint32), np.full(shape, -np.inf, np.float32))
        at = rows[shown] + shape[0] // 2, columns[shown] + shape[1] // 2
        sprite.pixels[at], sprite.depths[at] = colours[shown], seen[shown, 2]
        return sprite

    def _paint_backdrop(self, layers: int, failed: int | None) -> NDArray[np.uint32]:
        image = Image.new("RGBX", (self.size[0] * _FINE, self.size[1] * _FINE), PAPER)
        draw = ImageDraw.Draw(image)
        x, y = (value * _FINE for value in self.pixel_of(np.zeros(3)))
        length = self._size_mm[0] * self._scale
        for radius, colour in ((9, TABLE), (0.85, SHADOW)):
            across, deep = radius * length, radius * length * sin(_ELEVATION)
            draw.ellipse((x - across, y - deep, x + across, y + deep), colour)
        height = self._size_mm[2] * self._scale
        for layer in range(1, layers + 1):
            right, middle = x - 0.8 * length, y - (layer - 0.5) * height * cos(_ELEVATION)
            if layer == failed:
                box = (right - 1.3 * height, middle - height / 2, right + 4, middle + height / 2)
                draw.rectangle(box, FAILED)
            size = max(round(0.7 * height), 1)
            draw.text((right, middle), str(layer), palette.DARK_INK, font(size), anchor="rm")
        return _as_pixels(image)


@lru_cache(8)
def _skin(size_mm: tuple[float, ...], per_mm: float) -> tuple[Floats, Floats, Floats, Mask]:
    """Points all over a finger, in its own axes: their normals, opacities and which are nail."""
    rings, (depth, breadth, thickness) = np.array(RINGS), size_mm
    steps = np.hypot(*(np.diff(rings[:, :2], axis=0) * (depth, breadth / 2)).T)
    along_mm = np.append(0, steps.cumsum())
    lengthwise, around = (
        min(ceil(1.7 * per_mm * way_mm) + 3, 800)
        for way_mm in (along_mm[-1], np.pi * max(breadth, thickness))
    )
    spots = np.linspace(0, along_mm[-1], lengthwise)[1:, None]
    x, width, opacity = (np.interp(spots, along_mm, column) for column in rings.T)
    angles = np.linspace(0, 2 * np.pi, around)
    oval = np.array([np.cos(angles), np.sin(angles)])
    y, z = (oval / np.linalg.norm(oval, SQUARENESS, axis=0))[:, None] * width / 2
    points = np.stack(np.broadcast_arrays(x, y, z), axis=-1) * size_mm
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    middle, half_length, half_breadth = NAIL_OVAL
    nail = (z > 0) & (np.hypot((x - middle) / half_length, y / half_breadth) < 1)
    return points.reshape(-1, 3), normals, opacity.repeat(around), nail.ravel()


def _shaded(colour: str, shade: float) -> tuple[int, ...]:
    return tuple(round(part * shade) for part in ImageColor.getrgb(colour))


def _as_pixel(colour: tuple[int, ...]) -> np.uint32:
    return np.uint32(np.frombuffer(bytes((*colour, 255)), np.uint32)[0])


def _as_pixels(image: Image.Image) -> NDArray[np.uint32]:
    return np.frombuffer(image.tobytes(), np.uint32).reshape(image.height, image.width)
