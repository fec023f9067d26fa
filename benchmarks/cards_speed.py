"""Moves a CPU second in random two-player card UNO, beside RLCard's game in the same run.

pip install --no-deps --target /tmp/rlcard rlcard termcolor
PYTHONPATH=/tmp/rlcard python -m benchmarks.cards_speed
"""

import argparse
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from importlib.metadata import version

import numpy as np

from stacko import cards
from stacko.cards.match import RandomShuffler, deal

try:
    import rlcard
    from rlcard.games.uno import Game
except ImportError:
    sys.exit(f"This benchmark needs RLCard. {__doc__}")

TARGET = 1.5
SCENARIO = cards.CardScenario(players=("random", "random"))


def stacko_rules(seed: int, rounds: int) -> int:
    """Deal, then observe, choose and step. Like RLCard's players, these draw only if they must."""
    shuffler, chance = RandomShuffler(np.random.default_rng(seed)), random.Random(seed).random
    made = 0
    for _ in range(rounds):
        game = deal(2, SCENARIO.rules, shuffler)
        while game.outcome is None:
            moves = game.observe().legal_moves
            game.step(moves[int(chance() * (len(moves) - 1 if moves[0].card else len(moves)))])
            made += 1
    return made


def rlcard_rules(seed: int, rounds: int) -> int:
    game, chance = Game(), random.Random(seed).random
    game.np_random.seed(seed)
    made = 0
    for _ in range(rounds):
        state, _ = game.init_game()
        while not game.is_over():
            moves = state["legal_actions"]
            state, _ = game.step(moves[int(chance() * len(moves))])
            made += 1
    return made


def stacko_game(seed: int, rounds: int) -> int:
    """The same loop on CardGame, which also seeds each round afresh and keeps its shuffles."""
    chance, made = random.Random(seed).random, 0
    for number in range(rounds):
        game = cards.CardGame(SCENARIO, seed * rounds + number)
        while game.ending is None:
            moves = game.observation().legal_moves
            game.step(moves[int(chance() * (len(moves) - 1 if moves[0].card else len(moves)))])
        made += game.length
    return made


def stacko_play(seed: int, rounds: int) -> int:
    """The whole product: seeding, agents, their checks and a record for each round."""
    return sum(cards.play(SCENARIO, seed=seed * rounds + n).length for n in range(rounds))


def rlcard_env(seed: int, rounds: int) -> int:
    """The environment that RLCard's agents play in, which also encodes each state."""
    env, chance = rlcard.make("uno", {"seed": seed}), random.Random(seed).random
    made = 0
    for _ in range(rounds):
        state, _ = env.reset()
        while not env.is_over():
            moves = list(state["legal_actions"])
            state, _ = env.step(moves[int(chance() * len(moves))])
            made += 1
    return made


def measure(loops: list[Callable[[int, int], int]], batches: int, rounds: int) -> dict:
    """The loops take turns in short batches, so that a busy machine slows them alike."""
    timings: dict[str, list[tuple[int, float]]] = {loop.__name__: [] for loop in loops}
    for seed in range(batches):
        for loop in loops:
            start = time.process_time()
            made = loop(seed, rounds)
            timings[loop.__name__].append((made, time.process_time() - start))
    yardstick = timings["rlcard_rules"]
    return {name: summary(own, yardstick, batches * rounds) for name, own in timings.items()}


def summary(own: list[tuple[int, float]], yardstick: list[tuple[int, float]], rounds: int) -> dict:
    moves, seconds = map(sum, zip(*own, strict=True))
    ratios = [(a / s) / (b / t) for (a, s), (b, t) in zip(own, yardstick, strict=True)]
    low, median, high = (round(ratio, 2) for ratio in statistics.quantiles(ratios))
    return {
        "moves_a_second": round(moves / seconds),
        "rounds_a_second": round(rounds / seconds),
        "moves_a_round": round(moves / rounds, 1),
        "ratio": median,
        "ratio_quartiles": [low, high],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=150, help="in each batch")
    given = parser.parse_args()
    loops = [rlcard_rules, stacko_rules, stacko_game, rlcard_env, stacko_play]
    results = measure(loops, given.batches, given.rounds)
    print(json.dumps({"rlcard": version("rlcard"), **results}, indent=1))
    if results["stacko_rules"]["ratio"] < TARGET:
        sys.exit(f"The rules are short of {TARGET} times RLCard's speed.")


if __name__ == "__main__":
    main()
