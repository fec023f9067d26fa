"""Whole games of `classic` on the same towers under two settings, for the studies that compare."""

import argparse

import pandas as pd
from study import collect, paired_difference

import stacko

HANDS = {"default hand": 600, "slow hand": 150}


def _play(case: dict) -> dict:
    settings = {
        "hand.max_speed_mm_s": case["speed"],
        "physics.fidelity": case["fidelity"],
        "physics.shortcuts": case["shortcuts"],
    }
    try:
        record = stacko.play("classic", seed=case["seed"], settings=settings)
    except stacko.errors.SolverError:
        return {"blocks": None, "winner": None, "cause": "solver failure"}
    cause = record.cause or record.ending
    return {"blocks": record.blocks_moved, "winner": record.winner, "cause": cause}


def compare(change: dict, options: argparse.Namespace) -> None:
    """Print how games with the default physics differ from those with one change."""
    usual = {"fidelity": "standard", "shortcuts": True}
    cases = [
        {"seed": seed, "speed": speed} | physics
        for speed, games in zip(HANDS.values(), (options.games, options.slow), strict=True)
        for seed in range(games)
        for physics in (usual, usual | change)
    ]
    games = pd.DataFrame(collect("games", _play, cases, options))
    ((key, value),) = change.items()
    pairs = games[games[key] != value].merge(games[games[key] == value], on=["seed", "speed"])
    print(f"{key} = {usual[key]}, then {value}; first less second, with 95% intervals")
    for hand, speed in HANDS.items():
        _summarise(hand, pairs[pairs.speed == speed])
    _summarise("both hands", pairs)


def _summarise(title: str, pairs: pd.DataFrame) -> None:
    ended = pairs.dropna(subset=["blocks_x", "blocks_y"])
    first, second = ended.blocks_x, ended.blocks_y
    print(f"\n{title}: {len(pairs)} games each way")
    print(
        f"  blocks moved: {first.mean():.1f}, {second.mean():.1f};"
        f" {paired_difference(first, second)}; {first.mean() / second.mean() - 1:+.1%}"
    )
    for column in ("cause", "winner"):
        first, second = pairs[f"{column}_x"], pairs[f"{column}_y"]
        for value in sorted(pd.concat([first, second]).dropna().unique()):
            points = paired_difference(100 * (first == value), 100 * (second == value), 0)
            print(
                f"  {column} {value}: {(first == value).sum()}, {(second == value).sum()};"
                f" {points} points"
            )
