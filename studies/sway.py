"""Statics beside the simulator: natural frequencies, and the loads on blocks.

Each tower has its own layout and its own blocks. A tower takes about 2 CPU seconds.
"""

import argparse

import numpy as np

import stacko
from stacko.lab.closed_forms import ring_down_hz
from stacko.lab.towers import late_tower, tower_of
from stacko.settings import LOOSE_WEIGHTS, BlockSettings, PhysicsSettings
from stacko.stability import analyse

WEIGHT_N = BlockSettings().weight_n


def compare_frequencies(towers: int, physics: PhysicsSettings) -> None:
    for moves in (0, 10, 20, 30):
        pairs = []
        for seed in range(1, towers + 1):
            tower = late_tower(np.random.default_rng([moves, seed]), moves)
            rung_hz = ring_down_hz(tower, None, physics, seed)
            pairs.append((analyse(tower, seed=seed).frequency_hz, rung_hz))
        statics, rung = np.array(pairs).T
        errors = " ".join(f"{error:+.1%}" for error in np.sort(rung / statics - 1))
        span = f"{statics.min():.1f} to {statics.max():.1f} Hz"
        print(f"After {moves:2} moves: {span} by statics; rung down, {errors}", flush=True)


def compare_loads(towers: int, engine: str) -> None:
    """On the starting towers of games, leaving out the top layer, which carries nothing."""
    typed = analyse(tower_of(*["abc"] * 15)).loads
    positions = [at for at in typed if at.layer < 15]
    simulated, actual = np.zeros((2, towers, len(positions)))
    for seed in range(towers):
        with stacko.Game(stacko.load_scenario("classic", {"physics.engine": engine}), seed) as game:
            on = game.contacts().groupby("lower")["normal_n"].sum()
            loads = analyse(game.arrangement()).loads
        simulated[seed] = [on.get(str(at), 0) / WEIGHT_N for at in positions]
        actual[seed] = [loads[at].likely_n / WEIGHT_N for at in positions]
    errors, loose = np.abs(actual - simulated), simulated < LOOSE_WEIGHTS
    print(
        f"True poses, {errors.size} blocks: loads differ by {errors.mean():.2f} weights on average "
        f"and {errors.max():.1f} at most; {np.mean(loose == (actual < LOOSE_WEIGHTS)):.1%} are "
        "loose or tight alike"
    )
    for name, slots in (("side", (0, 2)), ("centre", (1,))):
        chosen = [at.slot in slots for at in positions]
        likely = [typed[at] for at in positions if at.slot in slots]
        mean_n, chance = np.mean([(load.likely_n, load.loose_chance) for load in likely], axis=0)
        print(
            f"A {name} block: likely load {mean_n / WEIGHT_N:.2f}, "
            f"simulated {simulated[:, chosen].mean():.2f}; chance of being loose {chance:.1%}, "
            f"simulated {loose[:, chosen].mean():.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--towers", type=int, default=8, help="at each stage of a game")
    parser.add_argument("--engine", default="pybullet")
    arguments = parser.parse_args()
    compare_frequencies(arguments.towers, PhysicsSettings(engine=arguments.engine))
    compare_loads(5 * arguments.towers, arguments.engine)
