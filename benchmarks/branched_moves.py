"""Do shortcuts change whether a move fells the tower any more often than the hand's errors do?

Moves of default games are made again from the same poses with every block free: once with the same
errors of the hand, and once with fresh ones. A move is chosen by its situation and never by its
outcome, the risky ones most often. A pull that leaves nothing to carry the tower is left out.
"""

import numpy as np
import pandas as pd
from scipy import stats
from study import arguments, collect, share

import stacko
from stacko.agents.table import Table

CHANCES = {  # of being chosen
    "tight centre": 1.0,
    "tight side": 1.0,
    "loose centre": 1.0,
    "loose side": 0.25,
    "straighten": 1.0,
    "probe": 0.05,
    "place": 0.15,
}
NARROW_MM, NARROW_TIMES = 6.0, 3  # with a smaller margin, any move is this much more likely
LOOSE_N = 0.05


def kind_of(entry, before: stacko.Game) -> str | None:
    if entry.technique is None:
        return None
    if entry.asked.kind != "pull":
        return entry.asked.kind
    if entry.position not in before.state.safe_pulls:
        return None
    feel = "loose" if entry.load_n < LOOSE_N else "tight"
    return f"{feel} {'centre' if entry.position.slot == 1 else 'side'}"


def measure(case: dict) -> dict:
    rng, moves = np.random.default_rng([case["seed"], 2]), []
    with stacko.Game("classic", case["seed"]) as game:
        table = Table(game)
        while not game.over:
            before, entry = game.copy(), table.move()
            narrow = bool(before.log) and before.log[-1].margin_mm < NARROW_MM
            kind = kind_of(entry, before)
            if kind and rng.random() < CHANCES[kind] * (NARROW_TIMES if narrow else 1):
                plain = before.copy(settings={"physics.shortcuts": False})
                fresh = plain.copy(seed=int(rng.integers(2**31)))
                ways = [
                    entry,
                    *(twin.step(entry.asked, entry.technique) for twin in (plain, fresh)),
                ]
                moves.append([kind, *([way.fell, round(way.disturbed_mm, 2)] for way in ways)])
    return {"moves": moves}


def main() -> None:
    options = arguments(__doc__, games=70)
    cases = [{"seed": seed} for seed in range(options.games)]
    games = collect("branched_moves", measure, cases, options)
    rows = [[kind, *np.ravel(ways)] for game in games for kind, *ways in game["moves"]]
    names = [way + unit for way in ("shortcuts", "plain", "fresh") for unit in ("", "_mm")]
    moves = pd.DataFrame(rows, columns=["kind", *names])
    print(f"{len(moves)} moves of {len(games)} games: {moves.kind.value_counts().to_dict()}")
    print(f"With every block free, {moves.plain.sum():.0f} fell.")
    for way in ("shortcuts", "fresh"):
        missed, added = (moves[way] < moves.plain).sum(), (moves[way] > moves.plain).sum()
        even = stats.binomtest(int(missed), int(missed + added)).pvalue if missed + added else 1
        stood = moves[(moves[way] + moves.plain) == 0]
        apart = (stood[f"{way}_mm"] - stood.plain_mm).abs()
        print(
            f"{way}: missed {missed}, added {added} (p = {even:.2f}); differ"
            f" {share(missed + added, len(moves))}; where both stood, disturbed_mm differs by a"
            f" mean of {apart.mean():.2f}"
        )


if __name__ == "__main__":
    main()
