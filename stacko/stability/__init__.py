"""Statics: how close a tower is to falling, with no simulation."""

from stacko.stability.analysis import Analysis, LoadRange, analyse
from stacko.stability.arrangement import Arrangement
from stacko.stability.balance import stands
from stacko.stability.margins import LayerMargin, layer_margins, margin_mm

__all__ = [
    "Analysis",
    "Arrangement",
    "LayerMargin",
    "LoadRange",
    "analyse",
    "layer_margins",
    "margin_mm",
    "stands",
]
