"""Whole games of `classic` on the same towers, with the default settings and with one change.

Name the changes to study, or none for all. A game that two studies share is played once.
"""

import argparse
import resource
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy import stats
from study import collect, options_parser, paired_difference, share

import stacko
from stacko.agents.table import Table
from stacko.physics import Frame
from stacko.physics.sim.overlaps import deepest_overlap_mm
from stacko.physics.sim.timestep import MM

BY_HAND = ("dragged", "placement", "probe", "straighten")
CHANGES = {  # the number of games, and the settings
    "default": (200, {}),
    "random": (100, {"players": ["random"] * 4}),
    "no-shortcuts": (100, {"physics.shortcuts": False}),  # two CPU minutes each
    "rapier": (100, {"physics.engine": "rapier"}),
    "friction-0.15": (60, {"blocks.friction": 0.15}),
    "friction-0.6": (60, {"blocks.friction": 0.6}),
    "half-delays": (60, {"hand.reflex_s": 0.0375, "hand.reaction_s": 0.105}),
    "overdamped": (60, {"blocks.damping_ms": 50}),
}
SHALLOW_MM = 0.2  # a smaller overlap is not worked out


class Overlaps:
    """Watches every other frame, apart from the engine's own guard, until a fall is certain."""

    def __init__(self, game: stacko.Game) -> None:
        self.deepest_mm, self._frames = 0.0, 0
        self._sizes, self._seen = game.arrangement().sizes_mm * MM, game.frame().centres_mm

    def __call__(self, frame: Frame) -> None:
        self._frames += 1
        if self._frames % 2:
            return
        moved = np.flatnonzero(np.abs(frame.centres_mm - self._seen).max(axis=1) > 0.02)
        if len(moved):
            self._seen[moved] = frame.centres_mm[moved]
            poses = np.hstack([frame.centres_mm * MM, frame.quaternions])
            depth = deepest_overlap_mm(poses, self._sizes, moved.tolist(), SHALLOW_MM)
            self.deepest_mm = max(self.deepest_mm, depth)


def pulls_by_feel(record: stacko.Record) -> dict[str, list[int]]:
    """For each kind of safe pull of a block that was just felt: how many, and how many fell."""
    counts, felt = defaultdict(lambda: [0, 0]), {}
    for entry in record.log:
        if entry.move.kind == "place":
            felt = {}
        elif entry.asked and entry.asked.kind == "probe":
            felt[entry.position] = "loose" if entry.feel.loose else "tight"
        elif entry.asked and entry.asked.kind == "pull" and entry.position in felt:
            kind = f"{felt[entry.position]} {'centre' if entry.position.slot == 1 else 'side'}"
            if not entry.fell or record.cause == "dragged":
                counts[kind][0] += 1
                counts[kind][1] += entry.fell
    return dict(counts)


def play(case: dict) -> dict:
    with stacko.Game(stacko.load_scenario("classic", case["settings"]), case["seed"]) as game:
        game.watch(overlaps := Overlaps(game))
        table = Table(game)
        try:
            while not game.over:
                table.advance()
        except stacko.errors.SolverError as error:
            return {"cause": "solver failure", "error": str(error)}
        record = game.record()
    return {
        "blocks": record.blocks_moved,
        "winner": record.winner,
        "cause": record.cause or record.ending,
        "reason": record.reason,
        "fallen": record.blocks_fallen,
        "overlap_mm": round(overlaps.deepest_mm, 2),
        "pulls": pulls_by_feel(record),
        "peak_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, 1),
    }


def games_of(name: str, options: argparse.Namespace) -> pd.DataFrame:
    count, settings = CHANGES[name]
    cases = [{"seed": seed, "settings": settings} for seed in range(options.games or count)]
    return pd.DataFrame(collect(f"games-{name}", play, cases, options))


def describe(name: str, games: pd.DataFrame) -> None:
    print(f"\n{name}: {len(games)} games")
    means = np.random.default_rng(0).choice(games.blocks.dropna(), (10_000, len(games))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5])
    print(
        f"  blocks moved: mean {games.blocks.mean():.1f} ({low:.1f} to {high:.1f}),"
        f" median {games.blocks.median()}"
    )
    print(f"  ended by the hand: {share(games.cause.isin(BY_HAND).sum(), len(games))}")
    for (cause, reason), group in games.fillna({"reason": ""}).groupby(["cause", "reason"]):
        fallen = group.fallen
        print(
            f"  {cause}, {reason}: {share(len(group), len(games))}; blocks fallen: median"
            f" {fallen.median():g}, {fallen.min():g} to {fallen.max():g}, at most two in"
            f" {(fallen <= 2).sum()}"
        )
    print(f"  deepest overlap before a fall: {games.overlap_mm.max()} mm (0 is under {SHALLOW_MM})")
    pulls = [counts for counts in games.pulls if isinstance(counts, dict)]
    for kind in sorted({kind for counts in pulls for kind in counts}):
        made, fell = np.sum([counts.get(kind, (0, 0)) for counts in pulls], axis=0)
        print(f"  pulls of a {kind} block that fell: {share(fell, made)}")


def compare(title: str, first: pd.DataFrame, second: pd.DataFrame) -> None:
    pairs = first.merge(second, on="seed").dropna(subset=["blocks_x", "blocks_y"])
    x, y = pairs.blocks_x, pairs.blocks_y
    by_hand = (100 * pairs[f"cause_{side}"].isin(BY_HAND) for side in "xy")
    print(
        f"  {title}, {len(pairs)} pairs: {x.mean():.1f} against {y.mean():.1f} blocks,"
        f" {paired_difference(x, y)}, {x.mean() / y.mean() - 1:+.1%};"
        f" by the hand {paired_difference(*by_hand, digits=0)} points"
    )


def main() -> None:
    parser = options_parser(__doc__, games=0)
    parser.add_argument("changes", nargs="*", metavar="CHANGE", help=", ".join(CHANGES))
    parser.add_argument("--alone", action="store_true", help="do not play the default games")
    options = parser.parse_args()
    names = options.changes or list(CHANGES)
    names = names if options.alone else list(dict.fromkeys(["default", *names]))
    played = {name: games for name in names if len(games := games_of(name, options))}
    for name, games in played.items():
        describe(name, games)
        if name == "default":
            wins = games.winner.value_counts().sort_index()
            print(f"  wins by seat: {wins.tolist()}, p = {stats.chisquare(wins).pvalue:.2f}")
            peaks = games.peak_mb.iloc[[min(19, len(games) - 1), -1]].tolist()
            print(f"  peak MB after 20 games and after all, if one process played them: {peaks}")
        elif "default" in played:
            compare("less default", games, played["default"])
    if {"friction-0.15", "friction-0.6"} <= played.keys():
        print()
        compare("friction 0.15 less 0.6", played["friction-0.15"], played["friction-0.6"])


if __name__ == "__main__":
    main()
