"""Do shortcuts change whether a move fells the tower any more often than the hand's errors do?

Moves of default games are made again from the same poses with every block free: once with the same
errors of the hand, and once with fresh ones. A move is chosen by its situation and never by its
outcome, the risky ones most often. A pull that leaves nothing to carry the tower is left out.
"""

import numpy as np
import pandas as pd

import stacko
from stacko.agents import Table
from studies.cases import arguments, collect
from studies.comparing import disagreement, paired_difference

CHANCES = {  # of being chosen
    "tight centre": 1.0,
    "tight side": 1.0,
    "loose centre": 1.0,
    "loose side": 0.2,
    "straighten": 1.0,
    "probe": 0.06,
    "place": 0.12,
}
NARROW_MM, NARROW_TIMES = 6.0, 3  # with a smaller margin, any move is this much more likely
LOOSE_N = 0.05
WAYS, OUTCOMES = (
    ("shortcuts", "plain", "fresh"),
    ("fell", "gave_up", "loose", "disturbed_mm", "sway_mm"),
)


def kind_of(entry, before: stacko.Game) -> str | None:
    if entry.technique is None:
        return None
    if entry.asked.kind != "pull":
        return entry.asked.kind
    if entry.position not in before.state.safe_pulls:
        return None
    feel = "loose" if entry.load_n < LOOSE_N else "tight"
    return f"{feel} {'centre' if entry.position.slot == 1 else 'side'}"


def outcome(entry) -> list[float]:
    loose = bool(entry.feel and entry.feel.loose)
    moved = (round(mm, 2) for mm in (entry.disturbed_mm, entry.sway_mm))
    return [int(entry.fell), int(entry.gave_up), int(loose), *moved]


def measure(case: dict) -> dict:
    rng, moves = np.random.default_rng([case["seed"], 2]), []
    with stacko.Game("classic", case["seed"]) as game:
        table = Table(game)
        while not game.over:
            before, entry = game.copy(), table.move()
            narrow = bool(before.log) and (before.log[-1].margin_mm or np.inf) < NARROW_MM
            kind = kind_of(entry, before)
            if kind and rng.random() < CHANCES[kind] * (NARROW_TIMES if narrow else 1):
                plain = before.copy(settings={"physics.shortcuts": False})
                fresh = plain.copy(seed=int(rng.integers(2**31)))
                again = (twin.step(entry.asked, entry.technique) for twin in (plain, fresh))
                moves.append([kind, *map(outcome, (entry, *again))])
    return {"moves": moves}


def table_of(games: list[dict], ways: tuple[str, ...]) -> pd.DataFrame:
    """A row for each move, indexed by its kind, and a column for each outcome of each way."""
    moves = [move for game in games for move in game["moves"]]
    return pd.DataFrame(
        [np.ravel(outcomes) for _, *outcomes in moves],
        index=[kind for kind, *_ in moves],
        columns=pd.MultiIndex.from_product([ways, OUTCOMES]),
    )


def print_falls(moves: pd.DataFrame) -> None:
    falls = moves.xs("fell", axis=1, level=1).groupby(level=0)
    print(falls.sum().astype(int).assign(moves=falls.size()))


def compare(moves: pd.DataFrame, way: str, judge: str) -> None:
    one, other = moves[way], moves[judge]
    print(f"\n{way} against {judge}, in which {other.fell.sum():.0f} fell")
    print("  fell:", disagreement(one.fell, other.fell))
    print("  gave up:", disagreement(one.gave_up, other.gave_up))
    if (probes := moves.index == "probe").any():
        print("  a probe felt loose:", disagreement(one.loose[probes], other.loose[probes]))
    stood = (one.fell + other.fell == 0).to_numpy()
    for name in ("disturbed_mm", "sway_mm"):
        moved, judged = one[name][stood], other[name][stood]
        gaps = (moved - judged).abs()
        print(
            f"  where both stood, {name} is {paired_difference(moved, judged, 2)} more than"
            f" {judged.mean():.2f}, and the two are {gaps.mean():.2f} apart:",
            gaps.groupby(lambda kind: kind.split()[0]).mean().round(2).to_dict(),
        )


def main() -> None:
    options = arguments(__doc__, games=66)
    cases = [{"seed": seed} for seed in range(options.games)]
    games = collect("branched_moves", measure, cases, options)
    moves = table_of(games, WAYS)
    print(f"{len(moves)} moves of {len(games)} games, and how many fell")
    print_falls(moves)
    compare(moves, "shortcuts", "plain")
    compare(moves, "fresh", "plain")


if __name__ == "__main__":
    main()
