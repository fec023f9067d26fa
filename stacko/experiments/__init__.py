"""Many games at once: plans, running, storing and statistics."""

import importlib
from typing import Any

from stacko.experiments.results import Results, load
from stacko.experiments.runner import run

__all__ = ["Results", "load", "run"]


def __getattr__(name: str) -> Any:
    if name != "statistics":  # it needs pandas, which a worker can do without
        raise AttributeError(f"module 'stacko.experiments' has no attribute {name!r}")
    return importlib.import_module("stacko.experiments.statistics")
