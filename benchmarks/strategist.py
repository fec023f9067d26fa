"""What the strategist costs beside `careful`, and how it fares under each rule option.

The cost is the CPU time of a seat's moves, thinking and physics together, in PyBullet games between
the two. Their win rates come from `stacko run tournament`.
"""

import time

from study import arguments, collect, share

import stacko
from stacko.agents import Careful
from stacko.agents.strategist import Strategist
from stacko.agents.table import Table

VARIANTS = {
    "4 players": (4, {}),
    "10 players": (10, {}),
    "die edition": (2, {"rules.edition": "die"}),
    "no colours": (2, {"rules.matching": False}),
    "no_match = lose": (2, {"rules.no_match": "lose"}),
    "draw_two = colour": (2, {"rules.draw_two": "colour"}),
    "draw_two = any": (2, {"rules.draw_two": "any"}),
}


class Timed:
    def __init__(self, agent):
        self.agent, self.reset = agent, agent.reset
        self.totals = {"cpu_s": 0.0, "thinking_s": 0.0, "moves": 0, "blocks": 0}

    def act(self, observation):
        start = time.process_time()
        decision = self.agent.act(observation)
        self.totals["thinking_s"] += time.process_time() - start
        return decision


def measure_cost(case):
    agents = {"strategist": Timed(Strategist()), "careful": Timed(Careful())}
    seats = list(agents.values())[:: 1 if case["seed"] % 2 else -1]
    with stacko.Game("duel", case["seed"]) as game:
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


def measure_variant(case):
    count, settings = VARIANTS[case["variant"]]
    wins = 0
    for seed in range(case["games"]):
        players = ["strategist" if seat == seed % count else "safe" for seat in range(count)]
        record = stacko.play("ideal", seed=seed, players=players, settings=settings)
        wins += record.winner == seed % count + 1
    return {"wins": wins}


def main():
    options = arguments(__doc__, timed=20, games=100)
    cases = [{"variant": name, "games": options.games} for name in VARIANTS if options.games]
    print("Wins of one strategist among safe players, on the ideal engine")
    for row in collect("strategist", measure_variant, cases, options):
        print(f"  {row['variant']}: {share(row['wins'], row['games'])}")
    cases = [{"seed": seed} for seed in range(options.timed)]
    if rows := collect("strategist", measure_cost, cases, options):
        report_cost(rows)


if __name__ == "__main__":
    main()
