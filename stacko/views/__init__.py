"""Ways to look at towers, games and experiments."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stacko.views.notebook import plot_game
    from stacko.views.replay import Replay
    from stacko.views.report import write_report
    from stacko.views.result_plots import (
        plot_causes,
        plot_failed_layers,
        plot_hazard,
        plot_survival,
        plot_sweep,
        plot_win_rates,
    )
    from stacko.views.tower_plots import (
        plot_margins,
        plot_support,
        plot_tower,
        save_stability,
        stability_figure,
    )

__all__ = [
    "Replay",
    "plot_causes",
    "plot_failed_layers",
    "plot_game",
    "plot_hazard",
    "plot_margins",
    "plot_support",
    "plot_survival",
    "plot_sweep",
    "plot_tower",
    "plot_win_rates",
    "save_stability",
    "stability_figure",
    "write_report",
]

# Each name is imported when it is first used, so that the terminal views load no matplotlib.
_HOMES = {
    "Replay": "replay",
    "plot_causes": "result_plots",
    "plot_failed_layers": "result_plots",
    "plot_game": "notebook",
    "plot_hazard": "result_plots",
    "plot_margins": "tower_plots",
    "plot_support": "tower_plots",
    "plot_survival": "result_plots",
    "plot_sweep": "result_plots",
    "plot_tower": "tower_plots",
    "plot_win_rates": "result_plots",
    "save_stability": "tower_plots",
    "stability_figure": "tower_plots",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stacko.views' has no attribute {name!r}")
    return getattr(importlib.import_module(f"stacko.views.{_HOMES[name]}"), name)
