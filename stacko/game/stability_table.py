"""How stable a game's tower was after each block."""

import pandas as pd

from stacko.stability import Arrangement, analyse


def stability_table(towers: list[Arrangement]) -> pd.DataFrame:
    """A row for the starting tower, and one for each that follows."""
    return pd.DataFrame(
        {
            "blocks_moved": blocks_moved,
            "layers": analysis.layers[-1].layer,
            "margin_mm": analysis.margin_mm,
            "tip_angle_deg": analysis.tip_angle_deg,
            "frequency_hz": analysis.frequency_hz,
            "weakest_layer": analysis.weakest_layer,
        }
        for blocks_moved, analysis in enumerate(map(analyse, towers))
    )
