"""UNO Stacko on a rigid-body tower."""

from stacko._version import __version__

__all__ = ["__version__"]
