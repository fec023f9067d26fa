"""UNO Stacko on a rigid-body tower."""

import importlib
import time
from typing import TYPE_CHECKING, Any

from stacko._version import __version__

if TYPE_CHECKING:
    from stacko.errors import StackoError
    from stacko.experiments import Results, load, run
    from stacko.game import Agent, Game, Observation, Record, Scenario, load_record, load_scenario
    from stacko.physics import Technique
    from stacko.playing import play
    from stacko.rules import Move, Position, Tower, parse_tower

__all__ = [
    "Agent",
    "Game",
    "Move",
    "Observation",
    "Position",
    "Record",
    "Results",
    "Scenario",
    "StackoError",
    "Technique",
    "Tower",
    "__version__",
    "load",
    "load_record",
    "load_scenario",
    "parse_tower",
    "play",
    "run",
]

_IMPORTED_AT = time.time()  # an agent's file that is newer may differ from its loaded module

# Each name is imported when it is first used, so that `import stacko` is instant.
_HOMES = {
    "Agent": "game",
    "Game": "game",
    "Move": "rules",
    "Observation": "game",
    "Position": "rules",
    "Record": "game",
    "Results": "experiments",
    "Scenario": "game",
    "StackoError": "errors",
    "Technique": "physics",
    "Tower": "rules",
    "load": "experiments",
    "load_record": "game",
    "load_scenario": "game",
    "parse_tower": "rules",
    "play": "playing",
    "run": "experiments",
}
_SUBMODULES = (
    "advice",
    "agents",
    "cards",
    "env",
    "errors",
    "experiments",
    "game",
    "lab",
    "physics",
    "rules",
    "settings",
    "solver",
    "stability",
    "views",
    "web",
)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"stacko.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'stacko' has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(f"stacko.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
