"""Statics: how close a tower is to falling, with no simulation."""

from stacko.stability.arrangement import Arrangement

__all__ = ["Arrangement"]
