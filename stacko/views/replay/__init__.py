"""Watching a recorded game: a 3D page, or a GIF."""

from stacko.views.replay.film import Replay

__all__ = ["Replay"]
