"""How towers, games and records draw themselves in Jupyter."""

import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from stacko.explaining import Explanation
from stacko.game import Game, Record
from stacko.lab import BumpResult
from stacko.rules import State, Tower
from stacko.rules.words import allowed, pull_rule
from stacko.settings import BlockSettings
from stacko.stability import Analysis, Arrangement
from stacko.views import palette
from stacko.views.move_words import result_in_words
from stacko.views.plots.explanation import explanation_figure
from stacko.views.plots.game import plot_game
from stacko.views.plots.tower import plot_bump, stability_figure
from stacko.views.replay.poses import poses_of, size_of
from stacko.views.replay.rasteriser import Rasteriser, font

_LAYER_PX = 17
_TALLEST_PX = 1500
_DPI = 100


def tower_png(tower: Tower) -> bytes:
    return _png(_picture(tower, BlockSettings()))


def game_png(game: Game) -> bytes:
    """The tower as the rules see it, and whose move it is. A closed game can be drawn too."""
    words = result_in_words(game.record()) if game.over else _whose_move(game.state)
    figure, ax = _beside_tower(game.tower, game.scenario.blocks, 4.2)
    ax.set_axis_off()
    ax.text(0, 0.5, _wrapped(words, 46), size=11, va="center", parse_math=False)
    return _figure_png(figure)


def record_png(record: Record) -> bytes:
    """The tower after the last move, the margins on the way there, and the result."""
    tower = record.tower  # the log is enough, so a record's house rules need not be at hand
    for entry in record.log:
        if entry.move.kind == "pull" and entry.position:
            tower = tower.without(entry.position)
        elif entry.move.kind == "place" and entry.position and entry.block:
            tower = tower.with_block(entry.position, entry.block)
    figure, ax = _beside_tower(tower, record.scenario.blocks, 6.8)
    words = (
        "The game is not finished." if record.ending == "unfinished" else result_in_words(record)
    )
    ax.set_title(_wrapped(words, 76), size=10, loc="left", parse_math=False)
    plot_game(record, ax=ax)
    return _figure_png(figure)


def analysis_png(analysis: Analysis) -> bytes:
    return _figure_png(stability_figure(analysis), 85)


def bump_png(bump: BumpResult) -> bytes:
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    plot_bump(bump, ax=figure.add_subplot())
    return _figure_png(figure, 85)


def explanation_png(explanation: Explanation) -> bytes:
    return _figure_png(explanation_figure(explanation), 85)


def _whose_move(state: State) -> str:
    lines = [allowed(state)]
    if state.phase == "pull":
        lines = [pull_rule(state), *lines]
    return "\n\n".join(f"{line[0].upper()}{line[1:]}." for line in lines)


def _wrapped(text: str, letters: int) -> str:
    """matplotlib's own wrapping would read a name with dollar signs as mathematics."""
    return "\n".join(textwrap.fill(line, letters) for line in text.splitlines())


def _picture(tower: Tower, blocks: BlockSettings) -> Image.Image:
    """A square tower in 3D, with its layers' numbers."""
    square, size_mm = Arrangement.nominal(tower, blocks), size_of(blocks)
    length, height = blocks.length_mm, blocks.height_mm
    top = -(tower.height * height + 0.35 * length)
    window = np.array([[-1.25 * length, top], [1.0 * length, 0.4 * length]])
    px_per_mm = min(_LAYER_PX / height, _TALLEST_PX / -top)
    rasteriser = Rasteriser(square.blocks, size_mm, window, px_per_mm)
    picture = rasteriser.paint(poses_of(square))
    draw = ImageDraw.Draw(picture)
    for layer in range(1, tower.height + 1):
        x, y = rasteriser.pixel_of(np.array([length / 2, -length / 2, (layer - 0.5) * height]))
        draw.text((x - 10, y), str(layer), palette.DARK_INK, font(11), anchor="rm")
    return picture


def _beside_tower(tower: Tower, blocks: BlockSettings, inches: float) -> tuple[Figure, Axes]:
    """A figure with the tower on its left, pixel for pixel, and axes to the right of that."""
    picture = _picture(tower, blocks)
    width, height = picture.width + inches * _DPI, max(picture.height, 3 * _DPI)
    figure = Figure(figsize=(width / _DPI, height / _DPI), dpi=_DPI)
    figure.figimage(np.asarray(picture), 0, 0)
    left, tall = picture.width + 60, min(height - 105, 300)
    box = (left / width, 50 / height, (width - left - 15) / width, tall / height)
    return figure, figure.add_axes(box)


def _figure_png(figure: Figure, dpi: int = _DPI) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, metadata={"Software": None})
    return file.getvalue()


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "png")
    return file.getvalue()
