"""What is measured inside a game, as pandas tables."""

from collections.abc import Sequence

import pandas as pd

from stacko.game.record import MoveRecord
from stacko.physics.engine import ContactForce, Reading
from stacko.rules import Tower


def contact_table(forces: Sequence[ContactForce], tower: Tower) -> pd.DataFrame:
    rows = [
        (str(upper), str(lower or "table"), force, str(tower[upper]), lower and str(tower[lower]))
        for upper, lower, force in forces
    ]
    return pd.DataFrame(rows, columns=["upper", "lower", "normal_n", "upper_block", "lower_block"])


def trace_table(readings: Sequence[Reading], entry: MoveRecord) -> pd.DataFrame:
    names = {name: entry.to_dict()[name] for name in ("move", "block", "position")}
    return pd.DataFrame(readings).assign(**names, fell=entry.fell)
