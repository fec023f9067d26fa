"""Compare the simulator with real Jenga towers: which blocks are loose, how often, and the forces.

FOLDER has measurements from github.com/svetliy95/JengaRobot, which are not ours to distribute:
robot-set.csv (id, length_mm, width_mm, height_mm) and robot-layers.csv (the ids in slots a, b and
c, and in `loose` the slots that were found loose).
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from stacko import Game, Technique, load_scenario
from studies import spring_tower
from studies.comparing import share

LAYERS, IN_REACH = 18, 16
PATTERNS = {"": "none", "b": "centre", "ac": "both sides", "a": "one side", "c": "one side"}
PUSH = Technique(speed_mm_s=50, give_up_mm=1)  # like the robot, leave in a block that drags

# The spring model. A game's springs are 193 kN/m for a block of 19.27 g, which is 0.189 N.
WEIGHT_N, FRICTION, SPRING_N_MM = 0.189, 0.21, 193.0
PROBE_N = (FRICTION + 0.6) * WEIGHT_N  # the force at which a probe finds a block tight
READINGS_DIFFER_MM = 0.07  # measured: rms, between the two readings of each block's height
VARIANTS = {
    "flat faces, as simulated": {},
    "contacts 3 times softer": {"softer": 3},
    "contacts 10 times softer": {"softer": 10},
    "contacts 100 times softer": {"softer": 100},
    "heights misread": {"misread": True},
    "tight from 0.076 N": {"tight_n": 0.076},
    "tight from 0.30 N": {"tight_n": 0.3},
    "tapered blocks": {"faces": "tapered"},
    "wavy faces": {"faces": "wavy"},
}


def real_towers(blocks: pd.DataFrame, layers: pd.DataFrame, rng: np.random.Generator):
    """Each real layer once, at a random height. Random blocks of the set fill the rest.

    Yields a tower's blocks from the bottom up, and the loose slots of its real layers.
    """
    shuffled = layers.iloc[rng.permutation(len(layers))]
    for start in range(0, len(shuffled), IN_REACH):
        real = shuffled.iloc[start : start + IN_REACH]
        filling = rng.choice(blocks.index, 3 * (LAYERS - len(real)), replace=False)
        yield blocks.loc[[*real[["a", "b", "c"]].to_numpy().ravel(), *filling]], list(real["loose"])


def probed(game: Game, layers: int) -> list[str | None]:
    """The slots that feel loose in each layer; None if a probe has brought the tower down."""
    found = []
    for layer in range(1, layers + 1):
        felt = {slot: game.step(f"probe {layer}{slot}").feel for slot in "abc" if not game.over}
        found.append(None if game.over else "".join(slot for slot in felt if felt[slot].loose))
    return found


def pushed(game: Game, position: str) -> dict:
    entry = game.step(f"pull {position}", PUSH)
    return {"force_n": entry.force_n}


def patterns(found: list[str | None]) -> dict[str, int]:
    counts = Counter("fell" if slots is None else PATTERNS.get(slots, "other") for slots in found)
    return {name: counts[name] for name in (*PATTERNS.values(), "other", "fell")}


def agreement(found: list[str | None], real: list[str]) -> dict:
    pairs = list(zip(found, real, strict=True))
    right = patterns([slots for slots, truth in pairs if slots == truth])
    return {
        "layers": len(pairs),
        "right": sum(right.values()),
        "patterns": patterns(found),
    }


def simulate_real_layers(blocks, layers, settings: dict, shuffles: int) -> dict:
    found, real = [], []
    positions = [f"{layer}{slot}" for layer in range(1, LAYERS + 1) for slot in "abc"]
    for shuffle in range(shuffles):
        towers = real_towers(blocks, layers, np.random.default_rng(shuffle))
        for number, (tower, loose) in enumerate(towers):
            measured = tower.to_dict("list") | {"position": positions}
            scenario = load_scenario("jenga", settings | {"blocks.measured": measured})
            with Game(scenario, 100 * shuffle + number) as game:
                found += probed(game, len(loose))
            real += loose
    return agreement(found, real)


def simulate_jenga(settings: dict, towers: int, pushes: int) -> dict:
    found, forces = [], {"loose": [], "tight": []}
    for seed in range(towers):
        with Game(load_scenario("jenga", settings), seed) as game:
            found += (felt := probed(game, IN_REACH))
            if game.over:
                continue
            rng = np.random.default_rng(seed)
            for kind, got in forces.items():
                choices = [
                    f"{layer}{slot}"
                    for layer, slots in enumerate(felt, start=1)
                    for slot in "abc"
                    if (slot in slots) == (kind == "loose")
                ]
                for position in rng.permutation(choices)[:pushes]:
                    got.append(pushed(game.copy(), position)["force_n"])
    return {
        "patterns": patterns(found),
        "force_n": {
            kind: {"pushes": len(got)}
            | dict(
                zip(
                    ("least", "median", "most"),
                    np.percentile(got, [0, 50, 100]).round(3),
                    strict=True,
                )
            )
            for kind, got in forces.items()
            if got
        },
    }


def on_springs(heights_mm, rng, *, softer=1, misread=False, tight_n=PROBE_N, faces="flat"):
    """The loose slots of each layer. Each cause takes all the difference between two readings."""
    thickness = np.repeat(np.reshape(heights_mm, (-1, 3, 1)), 6, axis=2)
    errors = rng.normal(0, READINGS_DIFFER_MM / np.sqrt(2), (*thickness.shape[:2], 3))
    if misread:
        thickness += errors[..., :1]
    if faces == "tapered":  # assumed: the readings were taken at the two ends
        thickness += (errors[..., :1] - errors[..., 1:2]) * spring_tower.STATIONS_MM / 75
    if faces == "wavy":  # each third of a block has a thickness of its own
        thickness += np.repeat(errors - errors.mean(axis=2, keepdims=True), 2, axis=2)
    loads = spring_tower.loads(thickness, SPRING_N_MM / softer / WEIGHT_N)
    slides = FRICTION * (2 * loads + 1) * WEIGHT_N < tight_n
    return ["".join(np.array(list("abc"))[layer]) for layer in slides]


def explain(blocks, layers, shuffles: int, variant: dict) -> dict:
    found, real = [], []
    for shuffle in range(shuffles):
        errors = np.random.default_rng([1, shuffle])
        for tower, loose in real_towers(blocks, layers, np.random.default_rng(shuffle)):
            found += on_springs(tower["height_mm"].to_numpy(), errors, **variant)[: len(loose)]
            real += loose
    return agreement(found, real)


def in_words(result: dict) -> str:
    counts = result["patterns"]
    words = ", ".join(f"{name} {n / sum(counts.values()):.1%}" for name, n in counts.items() if n)
    return (
        f"{result['right'] / result['layers']:.1%} right; {words}" if "right" in result else words
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hand", default="human", choices=["human", "flick"])
    parser.add_argument("--give-um", type=float, help="simulate with this blocks.give_um")
    parser.add_argument("--shuffles", type=int, default=3, help="simulated builds of each layer")
    parser.add_argument("--towers", type=int, default=12, help="simulated jenga towers")
    parser.add_argument("--pushes", type=int, default=2, help="of each kind, in each jenga tower")
    parser.add_argument("--spring-shuffles", type=int, default=10)
    options = parser.parse_args()
    try:
        blocks = pd.read_csv(options.folder / "robot-set.csv", index_col="id")
        layers = pd.read_csv(options.folder / "robot-layers.csv").fillna({"loose": ""})
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}")
    settings = {"hand.model": options.hand, "limits.free_moves": 1000}
    if options.give_um:
        settings["blocks.give_um"] = options.give_um

    print("Real layers:", in_words({"patterns": patterns(list(layers["loose"]))}))
    told = simulate_real_layers(blocks, layers, settings, options.shuffles)
    print("Simulated:", in_words(told))
    print("  told rightly:", share(round(told["right"] / options.shuffles), len(layers)))
    jenga = simulate_jenga(settings, options.towers, options.pushes)
    print(f"jenga towers: {in_words(jenga)}\n  peak force, N: {json.dumps(jenga['force_n'])}")
    for name, variant in VARIANTS.items() if options.spring_shuffles else ():
        found = explain(blocks, layers, options.spring_shuffles, variant)
        print(f"Springs, {name}:", in_words(found), flush=True)


if __name__ == "__main__":
    main()
