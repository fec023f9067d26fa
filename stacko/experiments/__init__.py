"""Many games at once: plans, running, storing and statistics."""

from stacko.experiments.results import Results, load
from stacko.experiments.runner import run

__all__ = ["Results", "load", "run"]
