"""Make single moves with and without shortcuts from the same state. Did the tower fall alike?"""

from functools import partial

import numpy as np
import pandas as pd
from study import arguments, collect, in_copy, share

from stacko import Game, Move, Technique, load_scenario
from stacko.agents import Careful
from stacko.physics.sim.shortcuts import NoShortcuts

SPEEDS_MM_S = (600, 300, 150)
SAMPLED = 0.04  # of the easy moves; every tight pull is tried
SOLVER_FAILED = -1
RECKLESS = 0.12  # of the pulls and placings, a reckless one is tried as well


def attempt(game: Game, move, technique, shortcuts: bool, other_tremor: bool) -> dict:
    engine = game._engine
    if not shortcuts:
        engine._shortcuts = NoShortcuts(engine._stack)
    if other_tremor:
        engine._tremor_rng = np.random.default_rng([game.seed, len(game.log)])
    game.step(move, technique)
    return {"fell": game.record().ending == "collapse"}


def trials(game: Game, move: Move, technique, rng: np.random.Generator):
    """The kinds of move to try from here: the careful player's own, and perhaps a reckless one."""
    observation = game.observation()
    safe = observation.state.safe_pulls if move.kind == "pull" else ()
    felt = observation.felt.get(move.position)
    if move.kind == "pull" and move.position not in safe:
        yield "fatal pull", move, technique
    elif move.kind == "pull" and not (felt and felt.feel.loose):
        yield "tight pull", move, technique
    elif move.kind in ("probe", "pull", "place") and rng.random() < SAMPLED:
        yield {"pull": "loose pull"}.get(move.kind, move.kind), move, technique
    if safe and rng.random() < RECKLESS:
        style = str(rng.choice(["push", "slide", "swing"]))
        position = safe[rng.integers(len(safe))]
        yield "reckless pull", Move.pull(position), Technique(style, 1, rng.uniform(100, 400))
    if move.kind == "place" and rng.random() < RECKLESS / 2:
        yield "reckless place", move, Technique(speed_mm_s=300, offset_mm=rng.choice([-10, 10]))


def measure(case: dict) -> dict:
    scenario = load_scenario("classic", {"hand.max_speed_mm_s": case["speed"]})
    rng, agent, rows = np.random.default_rng(case["seed"]), Careful(), []
    agent.reset(rng)
    with Game(scenario, case["seed"]) as game:
        while not game.over:
            decision = agent.act(game.observation())
            move, technique = (decision, None) if isinstance(decision, Move) else decision
            for kind, *trial in trials(game, move, technique, rng):
                ways = ((True, False), (False, False), (False, True))
                ends = [in_copy(partial(attempt, game, *trial, *way)) for way in ways]
                rows.append([kind, *(int(end.get("fell", SOLVER_FAILED)) for end in ends)])
            game.step(move, technique)
    return {"moves": rows}


def main() -> None:
    options = arguments(__doc__, games=30)
    cases = [{"seed": 1000 + game, "speed": SPEEDS_MM_S[game % 3]} for game in range(options.games)]
    results = collect("shortcuts_moves", measure, cases, options)
    table = pd.DataFrame(
        [move for row in results for move in row["moves"]], columns=["kind", "on", "off", "again"]
    )
    print(f"Solver failures: {(table == SOLVER_FAILED).to_numpy().sum()}")
    risky = table[table.kind.isin(["tight pull", "reckless pull"])]
    for kind, rows in [*table.groupby("kind"), ("tight and reckless pulls", risky), ("all", table)]:
        print(
            f"{kind}: {(rows.on > 0).sum()} fell with shortcuts, {(rows.off > 0).sum()} without;"
            f" they disagree in {share((rows.on != rows.off).sum(), len(rows))};"
            f" another tremor seed disagrees in {share((rows.off != rows.again).sum(), len(rows))}"
        )


if __name__ == "__main__":
    main()
