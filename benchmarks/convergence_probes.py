"""Do the same blocks feel loose at `standard` and at `reference` fidelity?"""

import numpy as np
import pandas as pd
from convergence_pulls import build
from study import arguments, collect, share

from stacko import Technique
from stacko.lab.towers import late_tower, pulls


def measure(case: dict) -> dict:
    tower = late_tower(np.random.default_rng(case["seed"]), case["seed"] % 3 * 10)
    loose = {}
    for fidelity in ("standard", "reference"):
        engine = build(tower, case | {"settings": {}}, fidelity)
        probes = (engine.probe(at, Technique(), False) for at in pulls(tower, safe=True))
        loose[fidelity] = [int(effect.feel.loose) for effect in probes]
        engine.close()
    return loose


def main() -> None:
    options = arguments(__doc__, towers=15)
    cases = [{"seed": seed} for seed in range(options.towers)]
    blocks = pd.concat(map(pd.DataFrame, collect("convergence_probes", measure, cases, options)))
    for fidelity, other in (("standard", "reference"), ("reference", "standard")):
        alone = (blocks[fidelity] > blocks[other]).sum()
        print(f"Loose at {fidelity}: {share(blocks[fidelity].sum(), len(blocks))}; {alone} only so")


if __name__ == "__main__":
    main()
