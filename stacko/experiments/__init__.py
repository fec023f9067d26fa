"""Many games at once: plans, running, storing and statistics."""

import importlib
import sys
from typing import Any

from stacko.experiments.runner import run
from stacko.experiments.storage.loading import load
from stacko.experiments.storage.results import Results

__all__ = ["Results", "load", "run"]

# Pickles of Results from the first release name these modules by their earlier places.
for _moved in ("storage.results", "storage.database", "kinds.tower_games", "kinds.card_games"):
    sys.modules[f"{__name__}.{_moved.partition('.')[2]}"] = sys.modules[f"{__name__}.{_moved}"]


def __getattr__(name: str) -> Any:
    if name != "statistics":  # it needs pandas, which a worker can do without
        raise AttributeError(f"module 'stacko.experiments' has no attribute {name!r}")
    return importlib.import_module("stacko.experiments.statistics")
