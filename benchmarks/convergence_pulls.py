"""Single pulls of tight blocks at `standard` and `reference` fidelity, over a range of settings."""

from functools import partial

import numpy as np
import pandas as pd
from study import arguments, collect, in_copy, paired_difference

from stacko import Technique, load_scenario
from stacko.agents.skills import technique_for
from stacko.errors import InputError
from stacko.lab.towers import late_tower, pulls
from stacko.physics.engine import create_engine

SLOW = {"hand.max_speed_mm_s": 150}
POINTS = [
    {},
    SLOW,
    {"hand.max_speed_mm_s": 75},
    {"hand.max_speed_mm_s": 300},
    {"hand.max_speed_mm_s": 1500},
    {"blocks.friction": 0.15},
    {"blocks.friction": 0.6},
    {"blocks.height_sd_mm": 0.0},
    {"blocks.height_sd_mm": 0.3},
    {"hand.tremor_mm": 1.0},
    {"blocks.mass_g": 5},  # the same as twice the hand's force
    {"blocks.mass_g": 25},
    {"blocks.gap_mm": 2},
    {"blocks.length_mm": 60, "blocks.width_mm": 20, "blocks.height_mm": 12},
    {"blocks.length_mm": 90, "blocks.width_mm": 30, "blocks.height_mm": 18},
]
BLOCKS_PER_TOWER = 3


def build(tower, case: dict, fidelity: str):
    scenario = load_scenario("classic", case["settings"] | {"physics.fidelity": fidelity})
    seeds = np.random.SeedSequence(case["seed"]).spawn(2)
    try:
        return create_engine(tower, scenario.blocks, scenario.hand, scenario.physics, *seeds)
    except InputError:  # uneven blocks can make a tower lean until it falls
        return None


def feels_tight(engine, position) -> dict:
    return {"tight": not engine.probe(position, Technique(), False).feel.loose}


def pull(engine, position, technique) -> dict:
    effect = engine.pull(position, technique, False)
    return {"fell": effect.fell, "followed_mm": round(effect.feel.followed_mm, 2)}


def measure(case: dict) -> dict:
    """Two tight blocks get the technique that suits them, and a third a plain push."""
    rng = np.random.default_rng(case["seed"])
    tower = late_tower(rng, rng.integers(10, 36))
    engines = [build(tower, case, fidelity) for fidelity in ("standard", "reference")]
    if None in engines:
        return {"pulls": [], "stood": [engine is not None for engine in engines]}
    safe, rows = pulls(tower, safe=True), []
    for position in (safe[index] for index in rng.permutation(len(safe))):
        if (
            len(rows) < BLOCKS_PER_TOWER
            and in_copy(partial(feels_tight, engines[0], position))["tight"]
        ):
            technique = Technique("push") if len(rows) == 1 else technique_for(position, None)
            standard, reference = (in_copy(partial(pull, e, position, technique)) for e in engines)
            if "error" in standard | reference:
                raise RuntimeError(f"{case}, pull {position}: {standard}, {reference}")
            rows.append([str(position), technique.style, *standard.values(), *reference.values()])
    for engine in engines:
        engine.close()
    return {"pulls": rows}


def main() -> None:
    options = arguments(__doc__, towers=12)
    cases = [{"settings": p, "seed": seed} for seed in range(options.towers) for p in POINTS]
    results = collect("convergence_pulls", measure, cases, options)
    for row in results:
        if "stood" in row:
            print(f"Untouched, at standard and at reference: {row}")
    columns = ["point", "block", "style", "fell", "followed", "fell_ref", "followed_ref"]
    table = pd.DataFrame(
        [[str(row["settings"]), *one] for row in results for one in row["pulls"]], columns=columns
    )
    for point, rows in [*table.groupby("point", sort=False), ("all", table)]:
        stood = rows[~rows.fell & ~rows.fell_ref]
        print(
            f"{point}: {len(rows)} pulls, {rows.fell.sum()} and {rows.fell_ref.sum()} fell, "
            f"{(rows.fell != rows.fell_ref).sum()} disagree; standard less reference "
            f"{paired_difference(100 * rows.fell, 100 * rows.fell_ref)} points; the layer above "
            f"followed a median {stood.followed.median():.2f} "
            f"and {stood.followed_ref.median():.2f} mm"
        )


if __name__ == "__main__":
    main()
