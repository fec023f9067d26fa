"""Statics: how close a tower is to falling, with no simulation."""

from stacko.stability.arrangement import Arrangement
from stacko.stability.margins import LayerMargin, layer_margins, margin_mm

__all__ = ["Arrangement", "LayerMargin", "layer_margins", "margin_mm"]
