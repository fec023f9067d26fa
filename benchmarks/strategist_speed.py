"""The CPU time of a seat's moves, thinking and physics together: `strategist` beside `careful`."""

import argparse
import time

import stacko
from stacko.agents import Careful
from stacko.agents.strategist import Strategist
from stacko.agents.table import Table


class Timed:
    def __init__(self, agent):
        self.agent, self.reset = agent, agent.reset
        self.totals = {"cpu_s": 0.0, "thinking_s": 0.0, "moves": 0, "blocks": 0}

    def act(self, observation):
        start = time.process_time()
        decision = self.agent.act(observation)
        self.totals["thinking_s"] += time.process_time() - start
        return decision


def measure_cost(seed):
    agents = {"strategist": Timed(Strategist()), "careful": Timed(Careful())}
    seats = list(agents.values())[:: 1 if seed % 2 else -1]
    with stacko.Game("duel", seed) as game:
        table = Table(game, seats)
        while not game.over:
            totals, start = seats[game.to_move - 1].totals, time.process_time()
            move = table.move().move
            if not game.over:  # a collapse is dear, and would be charged mostly to the loser
                totals["cpu_s"] += time.process_time() - start
                totals["moves"] += 1
                totals["blocks"] += move.kind == "place"
    return {name: {k: round(v, 4) for k, v in one.totals.items()} for name, one in agents.items()}


def report_cost(rows):
    totals = {
        name: {key: sum(row[name][key] for row in rows) for key in rows[0][name]}
        for name in ("strategist", "careful")
    }
    print(f"CPU in {len(rows)} PyBullet games")
    for what, unit in (("cpu_s", "blocks"), ("cpu_s", "moves"), ("thinking_s", "blocks")):
        ours, theirs = (1000 * total[what] / total[unit] for total in totals.values())
        print(
            f"  {what[:-2]} for each {unit[:-1]}: strategist {ours:.1f} ms, "
            f"careful {theirs:.1f} ms, ratio {ours / theirs:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=6)
    report_cost([measure_cost(seed) for seed in range(parser.parse_args().games)])
