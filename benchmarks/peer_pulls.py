"""Slow forced pulls of tight blocks, by our tuned path and its peers, against `reference`.

With --ranges, the tuned path is compared with `reference` at each end of the validated range.
"""

import copy
import time

import numpy as np
import pandas as pd
from scipy import stats
from study import collect, options_parser, share

from stacko import Technique
from stacko.errors import InputError
from stacko.lab.towers import late_tower, pulls
from stacko.physics.engine import create_engine
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings

PULLS_A_TOWER = 4
PLAIN = {"shortcuts": False}
PATHS = {  # the physics, and any change to the blocks
    "tuned": ({}, {}),
    "plain": (PLAIN, {}),
    "rapier": (PLAIN | {"engine": "rapier"}, {}),
    "reference": (PLAIN | {"fidelity": "reference"}, {}),
    "overdamped": ({}, {"damping_ms": 50}),
}
RANGE_ENDS = [
    {"blocks": {"friction": 0.15}},
    {"blocks": {"friction": 0.6}},
    {"blocks": {"height_sd_mm": 0}},
    {"blocks": {"height_sd_mm": 0.2}},
    {"blocks": {"mass_g": 5}},
    {"blocks": {"mass_g": 25}},
    {"blocks": {"length_mm": 60, "width_mm": 20, "height_mm": 12}},
    {"blocks": {"length_mm": 90, "width_mm": 30, "height_mm": 18, "gap_mm": 2}},
    {"hand": {"tremor_mm": 1, "max_speed_mm_s": 1500}},
    {"hand": {"model": "flick"}},
]


def build(tower, case: dict, path: str):
    physics, blocks = PATHS[path]
    return create_engine(
        tower,
        BlockSettings(**case.get("blocks", {}), **blocks),
        HandSettings(**case.get("hand", {})),
        PhysicsSettings(**physics),
        *np.random.SeedSequence(case["seed"]).spawn(2),
    )


def pull(engine, position, technique: Technique, errors: int) -> tuple[int, float]:
    twin = copy.deepcopy(engine)
    twin.redraw_errors(np.random.SeedSequence(errors))
    start = time.process_time()
    fell = twin.pull(position, technique, False).fell
    return int(fell), round(time.process_time() - start, 3)


def measure(case: dict) -> dict:
    rng = np.random.default_rng(case["seed"])
    tower, ranged = late_tower(rng, int(rng.integers(31))), len(case) > 1
    try:
        engines = {
            path: build(tower, case, path) for path in (["tuned", "reference"] if ranged else PATHS)
        }
    except InputError:
        return {"pulls": []}
    safe, rows = pulls(tower, safe=True), []
    for position in (safe[index] for index in rng.permutation(len(safe))):
        if len(rows) == PULLS_A_TOWER:
            break
        if copy.deepcopy(engines["tuned"]).probe(position, Technique(), False).feel.loose:
            continue
        style = "push" if position.slot == 1 or rng.random() < 0.25 else "slide"
        speeds = [50, 150, 300, 2000] if ranged else [50, 100]
        technique, errors = (
            Technique(style, speed_mm_s=speeds[len(rows) % len(speeds)]),
            int(rng.integers(1e9)),
        )
        row = {"position": str(position), "style": style}
        for path, engine in engines.items():
            row[path], row[f"{path}_s"] = pull(engine, position, technique, errors)
        if not ranged:
            row["redrawn"], _ = pull(engines["plain"], position, technique, errors + 1)
        rows.append(row)
    return {"pulls": rows}


def against(rows: pd.DataFrame, path: str, judge: str) -> str:
    missed, added = (rows[path] < rows[judge]).sum(), (rows[path] > rows[judge]).sum()
    even = stats.binomtest(int(missed), int(missed + added)).pvalue if missed + added else 1
    return (
        f"{path} against {judge}: fell {rows[path].sum()} and {rows[judge].sum()}; missed {missed},"
        f" added {added} (p = {even:.2f}); disagree {share(missed + added, len(rows))}"
    )


def table(cases: list[dict]) -> pd.DataFrame:
    return pd.DataFrame([row for case in cases for row in case["pulls"]])


def main() -> None:
    parser = options_parser(__doc__, towers=52, each=2)
    parser.add_argument("--ranges", action="store_true")
    options = parser.parse_args()
    if options.ranges:
        seeds = iter(range(1000, 10_000))
        cases = [{"seed": next(seeds)} | end for _ in range(options.each) for end in RANGE_ENDS]
        found = collect("range_pulls", measure, cases, options)
        for end in RANGE_ENDS:
            if len(rows := table([case for case in found if end.items() <= case.items()])):
                print(end, against(rows, "tuned", "reference"))
        print("All:", against(table(found), "tuned", "reference"))
        return
    rows = table(
        collect("peer_pulls", measure, [{"seed": s} for s in range(options.towers)], options)
    )
    print(f"{len(rows)} pulls")
    for path in PATHS:
        print(f"{rows[f'{path}_s'].sum():6.1f} CPU s: {against(rows, path, 'reference')}")
    for pair in (
        "tuned plain",
        "redrawn plain",
        "rapier plain",
        "rapier tuned",
        "overdamped tuned",
    ):
        print(against(rows, *pair.split()))


if __name__ == "__main__":
    main()
