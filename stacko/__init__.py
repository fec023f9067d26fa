"""UNO Stacko on a rigid-body tower."""

import time

import lazy_loader

# Each name in __init__.pyi is imported at its first use, so that `import stacko` is instant.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

# Without the modules, so that `from stacko import *` loads no more than it must.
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
    "explain",
    "load",
    "load_record",
    "load_scenario",
    "parse_tower",
    "play",
    "run",
]

_IMPORTED_AT = time.time()  # an agent's file that is newer may differ from its loaded module
