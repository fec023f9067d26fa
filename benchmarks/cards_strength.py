"""How often `careful` beats `random` in two-player rounds, with seats rotated."""

import argparse
import json
import sys

from scipy.stats import binomtest

from stacko import cards
from stacko.cards.agents import RandomCardAgent
from stacko.cards.scenario import is_bluff

TARGET = 0.6


class HonestRandom(RandomCardAgent):
    """`random`, but honest and trusting, which shows how much of the lead comes from challenges."""

    def act(self, observation: cards.CardObservation) -> cards.CardMove:
        if observation.phase == "answer":
            return cards.CardMove("accept")
        if is_bluff(observation.hand, observation.colour, observation.top, observation.rules):
            observation.legal_moves = tuple(m for m in observation.legal_moves if m.card != "W4")
        return super().act(observation)


def duel(opponent: object, rounds: int, first_seed: int) -> dict:
    """Each round has a deal of its own, so that the rounds are independent trials."""
    scenario, wins = cards.CardScenario(), 0
    for number in range(rounds):
        players = ["careful", opponent] if number % 2 == 0 else [opponent, "careful"]
        record = cards.play(scenario, seed=first_seed + number, players=players)
        wins += record.winner == players.index("careful") + 1
    interval = binomtest(wins, rounds).proportion_ci(method="wilson")
    return {
        "rounds": rounds,
        "wins": wins,
        "rate": wins / rounds,
        "wilson_95": [round(interval.low, 4), round(interval.high, 4)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    opponents = {"random": "random", "honest_random": HonestRandom()}
    results = {name: duel(who, given.rounds, given.first_seed) for name, who in opponents.items()}
    print(json.dumps({"first_seed": given.first_seed, **results}, indent=1))
    if results["random"]["rate"] < TARGET:
        sys.exit(f"careful is short of {TARGET:.0%}.")


if __name__ == "__main__":
    main()
