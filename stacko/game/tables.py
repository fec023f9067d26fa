"""What is measured inside a game, as pandas tables."""

from collections.abc import Sequence

import pandas as pd

from stacko.game.record import MoveRecord
from stacko.physics.engine import ContactForce, Reading
from stacko.rules import Tower
from stacko.stability import Arrangement, analyse


def contact_table(forces: Sequence[ContactForce], tower: Tower) -> pd.DataFrame:
    rows = [
        (str(upper), str(lower or "table"), force, str(tower[upper]), lower and str(tower[lower]))
        for upper, lower, force in forces
    ]
    return pd.DataFrame(rows, columns=["upper", "lower", "normal_n", "upper_block", "lower_block"])


def trace_table(readings: Sequence[Reading], entry: MoveRecord) -> pd.DataFrame:
    names = {name: entry.to_dict()[name] for name in ("move", "block", "position")}
    return pd.DataFrame(readings).assign(**names, fell=entry.fell)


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
