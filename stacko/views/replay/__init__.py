"""Watching a recorded game: a 3D page, or a GIF."""

from stacko.views.replay.replay import Replay

__all__ = ["Replay"]
