"""The engines that carry out a move on a tower."""

from stacko.physics.engine import Feel, Frame, Technique

__all__ = ["Feel", "Frame", "Technique"]
