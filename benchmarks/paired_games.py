"""Whole games of `classic` on the same towers, with the default settings and with one change.

Name the changes to study, or none for all. A game that two studies share is played once.
"""

import argparse
import resource
import time

import pandas as pd
from scipy import stats
from study import collect, options_parser, paired_difference, share

import stacko

BY_HAND = ("dragged", "placement", "probe", "straighten")
CHANGES = {  # the number of games, and the settings
    "default": (200, {}),
    "no-shortcuts": (25, {"physics.shortcuts": False}),  # a CPU minute each
    "short": (85, {"tower.layers": 9}),
    "short-no-shortcuts": (85, {"tower.layers": 9, "physics.shortcuts": False}),
    "rapier": (100, {"physics.engine": "rapier"}),
    "short-rapier": (85, {"tower.layers": 9, "physics.engine": "rapier"}),
    "overdamped": (20, {"blocks.damping_ms": 50}),
    "random": (60, {"players": ["random"] * 4}),
    "friction-0.15": (60, {"blocks.friction": 0.15}),
    "friction-0.6": (60, {"blocks.friction": 0.6}),
    "half-delays": (60, {"hand.reflex_s": 0.0375, "hand.reaction_s": 0.105}),
    "equal-heights": (12, {"blocks.height_sd_mm": 0}),
    "heights-0.2": (20, {"blocks.height_sd_mm": 0.2}),
    "tremor-0.5": (20, {"hand.tremor_mm": 0.5}),
}


def play(case: dict) -> dict:
    start = time.process_time()
    try:
        record = stacko.play("classic", seed=case["seed"], settings=case["settings"])
    except stacko.errors.SolverError:
        return {"cause": "solver failure"}
    pulls = [entry for entry in record.log if entry.move.kind == "pull" and entry.margin_mm]
    return {
        "blocks": record.blocks_moved,
        "winner": record.winner,
        "cause": record.cause or record.ending,
        "restless": sum(entry.restless for entry in record.log),
        "sway_mm": round(float(pd.Series([entry.sway_mm for entry in pulls]).median()), 3)
        if pulls
        else None,
        "no_sway": sum(entry.sway_mm == 0 for entry in pulls),
        "peak_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, 1),
        "cpu_s": round(time.process_time() - start, 2),
    }


def games_of(name: str, options: argparse.Namespace) -> pd.DataFrame:
    count, settings = CHANGES[name]
    cases = [{"seed": seed, "settings": settings} for seed in range(options.games or count)]
    return pd.DataFrame(collect(f"games-{name}", play, cases, options))


def describe(name: str, games: pd.DataFrame) -> None:
    print(f"\n{name}: {len(games)} games, {games.cpu_s.mean():.1f} CPU s each")
    print(f"  blocks moved: mean {games.blocks.mean():.1f}, median {games.blocks.median()}")
    print(f"  ended by the hand: {share(games.cause.isin(BY_HAND).sum(), len(games))}")
    print(f"  causes: {games.cause.value_counts().to_dict()}")
    print(
        f"  restless moves: {games.restless.sum():.0f}; pulls with no sway:"
        f" {games.no_sway.sum():.0f}; median sway of a pull: {games.sway_mm.median():.2f} mm"
    )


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
        elif (base := "short" if name.startswith("short-") else "default") in played:
            compare(f"less {base}", games, played[base])
    if {"friction-0.15", "friction-0.6"} <= played.keys():
        print()
        compare("friction 0.15 less 0.6", played["friction-0.15"], played["friction-0.6"])


if __name__ == "__main__":
    main()
