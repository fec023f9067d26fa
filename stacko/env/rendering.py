"""A game as text, or as a picture of fixed size."""

import io

import numpy as np
from numpy.typing import NDArray
from rich.console import Console

from stacko.game import Game
from stacko.rules import State
from stacko.rules.objections import allowed
from stacko.views.terminal.tower import tower_text

_INCHES, _DPI = (4.8, 6.4), 100


def as_text(game: Game, caption: str | None) -> str:
    """The tower in ANSI colours, with a star by each legal pull, and what is due."""
    console = Console(file=io.StringIO(), force_terminal=True, color_system="256", width=200)
    with console.capture() as captured:
        console.print(tower_text(game.tower, marked=game.state.pullable))
    caption = caption or (_ending(game) if game.over else allowed(game.state))
    return f"{captured.get()}{caption}\n"


def as_picture(game: Game, caption: str | None) -> NDArray[np.uint8]:
    """The blocks as they really lie, from two sides."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from stacko.views.plots.tower import plot_tower

    figure = Figure(figsize=_INCHES, dpi=_DPI)
    canvas = FigureCanvasAgg(figure)
    front, side = figure.subplots(1, 2, gridspec_kw={"wspace": 0.5})
    plot_tower(game.arrangement(), front, across="x")
    plot_tower(game.arrangement(), side, across="y")
    figure.suptitle(caption or (_ending(game) if game.over else _due(game.state)))
    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()


def _due(state: State) -> str:
    task = {"place": f"place {state.in_hand}", "colour": "name a colour"}
    return f"seat {state.to_move} to {task.get(state.phase, state.phase)}"


def _ending(game: Game) -> str:
    record = game.record()
    winner = f"seat {record.winner}" if record.winner else "nobody"
    return f"game over ({record.ending}): {winner} wins"
