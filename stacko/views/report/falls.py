"""What fell. One block that is knocked off ends a game as a whole tower does."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from stacko.experiments import statistics
from stacko.game.falls import FEW_BLOCKS
from stacko.inputs.spelling import counted
from stacko.physics.abilities import ENGINES
from stacko.views.plots.marks import HUES, ready_axes, whole_ticks
from stacko.views.report import figures, html
from stacko.views.report.html import Section
from stacko.views.report.study import Study, statistics_table

_FEW = f"no more than {counted(FEW_BLOCKS, 'block')} fell"


def endings_in_words(study: Study) -> pd.Series:
    """Each game's ending, with `collapse` put in words."""
    games = study.games
    if "blocks_fallen" not in games:
        return games["ending"]
    engines = [point.settings.get("physics", {}).get("engine") for point in study.header.points]
    simulated = np.array([name in ENGINES and ENGINES[name].simulates for name in engines])
    words = pd.Series("the tower fell", games.index)
    words[simulated[games["point"]]] = "at least one block fell"  # an older file says no more
    words[games["blocks_fallen"].gt(FEW_BLOCKS).fillna(False)] = "the tower, or a part of it, fell"
    words[games["blocks_fallen"].le(FEW_BLOCKS).fillna(False)] = _FEW
    return games["ending"].mask(games["ending"] == "collapse", words)


def section(study: Study) -> Iterator[Section]:
    falls = study.games[study.games["ending"] == "collapse"].dropna(subset="blocks_fallen")
    if falls.empty:
        return
    fallen = falls["blocks_fallen"].astype(int)
    said = (
        f"In {int((fallen <= FEW_BLOCKS).sum()):,} of {counted(len(fallen), 'fall')}, {_FEW}. A "
        "block has fallen if it ends over half a height lower. The one being moved is not counted."
    )

    def draw(ax: Axes) -> None:
        counts = fallen.value_counts()
        ready_axes(ax).bar(counts.index, counts, color=HUES[0])
        ax.set(xlabel="blocks fallen", ylabel="falls")
        ax.locator_params(axis="y", integer=True)
        whole_ticks(ax)

    means = statistics.means(falls, measure="blocks_fallen", by=study.by).drop(columns="failed")
    table = statistics_table(means, {"games": "falls", "mean": "mean blocks fallen"}, ".1f")
    picture = figures.figure(draw, "How many blocks fell, over all games")
    yield Section("What fell", [html.paragraph(said), html.side_by_side([picture]), table])
