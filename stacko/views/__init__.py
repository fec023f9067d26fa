"""Ways to look at towers, games and experiments."""

import lazy_loader

# Each name in __init__.pyi is imported at its first use, so a terminal loads no matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
