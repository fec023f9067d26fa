"""Do towers that statics says stand stay put for 10 s, and do those that cannot stand fall?"""

import numpy as np
import pandas as pd

from stacko.lab import rest
from stacko.lab.towers import late_tower, pulls
from stacko.settings import BlockSettings
from stacko.stability import Arrangement, stands
from studies.cases import arguments, collect

TOLERANCES_MM = (0.1, 0.0, 0.175, 0.3)


def draw_tower(seed: int, standing: bool):
    """A tower after 20 to 40 safe moves. One that cannot stand has lost one block too many."""
    rng = np.random.default_rng([seed, standing])
    while True:
        tower = late_tower(rng, rng.integers(20, 41))
        if not standing:
            # An emptied layer would be too easy a test, so the pull leaves a side block.
            fatal = [
                position
                for position in pulls(tower, safe=False)
                if any(tower.without(position).layers[position.layer - 1])
            ]
            tower = tower.without(fatal[rng.integers(len(fatal))])
        if tower.height <= 30 and stands(Arrangement.nominal(tower)) == standing:
            return tower


def measure(case: dict) -> dict:
    tower = draw_tower(case["seed"], case["standing"])
    result = rest(tower, 10, blocks=BlockSettings(height_sd_mm=case["sd_mm"]), seed=case["seed"])
    return {
        "fell": result.fell,
        "drift_mm": round(result.drift_mm, 4),
        "lean_mm": round(result.lean_mm, 2),
        "rate_hz": result.rate_hz,
        "tries": result.tries,
    }


def main() -> None:
    options = arguments(__doc__, towers=200)
    cases = [
        {"sd_mm": sd_mm, "standing": standing, "seed": seed}
        for tolerances in (TOLERANCES_MM[:2], TOLERANCES_MM[2:])
        for seed in range(options.towers)
        for sd_mm in tolerances
        for standing in (True, False)
    ]
    rows = pd.DataFrame(collect("rest", measure, cases, options))
    for (standing, sd_mm), group in rows.groupby(["standing", "sd_mm"]):
        line = f"{'stands' if standing else 'cannot stand'}, sd {sd_mm} mm: "
        line += f"{group.fell.sum()} of {len(group)} fell"
        if standing:
            stood = group[~group.fell]
            line += (
                f"; drift median {stood.drift_mm.median():.4f},"
                f" worst {stood.drift_mm.max():.4f} mm,"
                f" {(stood.drift_mm > 0.1).sum()} over 0.1 mm; median lean"
                f" {stood.lean_mm.median():.1f} mm; {(group.tries > 1).sum()} tried again"
            )
        print(line)


if __name__ == "__main__":
    main()
