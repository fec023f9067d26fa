"""Single pulls, branched from the positions of `careful` games.

At every fifth block of a game, three safe centre blocks and three side ones are drawn, whatever
their labels. Each is probed, pulled as `careful` would without giving up, and placed, on its own
copy. The other blocks of its layer are probed on another. stated_risk.py fits the stated
risk to these pulls, and checks it. Two more games have their pulls made by slower hands in turn.

In some games each tight block is also pulled with the same errors in the other two of three ways:
by itself, with a spare finger on the layer above, and with a second hand there. This prints what
those gain.
"""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd

import stacko
from stacko.agents.skills import balanced_placing, technique_for
from stacko.agents.table import Table
from stacko.rules import Move, RuleOptions, State
from studies.cases import arguments, collect
from studies.comparing import paired_difference, share

EVERY, PULLS = 5, 3
FIT, CHECK = range(12), range(1000, 1008)  # seeds: the games share no blocks and no errors
SLOW_FIT, SLOW_MM_S = (100, 101), (300, 150)
STEADIED = range(8)
WAYS = {"alone": (False, False), "braced": (True, False), "two hands": (False, True)}


def measure(case):
    seed, moments = case["seed"], []
    rng, speeds = np.random.default_rng([seed, 1]), cycle(case.get("speeds", [None]))
    with stacko.Game("classic", seed) as game:
        table, due = Table(game), seed % EVERY
        while not game.over:
            if game.blocks_moved == due and game.state.phase == "pull":
                moments.append(branch(game, rng, speeds, seed in STEADIED))
                due += EVERY
            table.advance()
    return {"moments": moments}


def branch(game, rng, speeds, steadied):
    safe = State.start(game.tower, 2).safe_pulls
    drawn = [safe[index] for index in rng.permutation(len(safe))]
    centres, sides = ([at for at in drawn if (at.slot == 1) == kind] for kind in (True, False))
    chosen = centres[:PULLS] + sides[:PULLS]
    return {
        "tower": str(game.tower),
        "pulls": [try_pull(game, at, rng, next(speeds), steadied) for at in chosen],
    }


def any_block(game, rng, speed=None):
    settings = {"hand.max_speed_mm_s": speed} if speed else None
    copy = game.copy(seed=int(rng.integers(2**31)), settings=settings)
    copy._progress.state = State.start(game.tower, 2, RuleOptions(matching=False))
    return copy


def try_pull(game, at, rng, speed, steadied):
    copy, result = any_block(game, rng, speed), {"at": list(at)}
    result["loose"] = (feel := copy.step(Move.probe(at)).feel).loose
    if not copy.over:
        technique = technique_for(at, feel, copy.scenario)
        others = {
            name: outcome(copy.copy().step(Move.pull(at, two_handed=two), way))
            for name, (brace, two) in WAYS.items()
            for way in [replace(technique, brace=brace)]
            if steadied and not feel.loose and (two or way != technique)
        }
        own = outcome(copy.step(Move.pull(at), technique))
        if others:
            result["ways"] = dict.fromkeys(WAYS, own) | others
    if not copy.over:
        copy.step(balanced_placing(copy.observation()))
    result["fell"], result["beside"] = copy.over, {}
    copy = any_block(game, rng)
    for other in copy.state.reachable:
        if other.layer == at.layer and other != at and not copy.over:
            result["beside"][other.slot] = copy.step(Move.probe(other)).feel.loose
    return result | ({"speed": speed} if speed else {})


def outcome(entry):
    return [entry.fell, round(entry.disturbed_mm, 1)]


def games(seeds, options):
    slow = {"speeds": list(SLOW_MM_S)}
    cases = [{"seed": seed} | (slow if seed in SLOW_FIT else {}) for seed in seeds]
    return collect("branched_pulls", measure, cases, options)


def report_steadying(found):
    pulls = [p for game in found for moment in game["moments"] for p in moment["pulls"]]
    for kind, centre in (("centre", True), ("side", False)):
        tight = [p["ways"] for p in pulls if "ways" in p and (p["at"][1] == 1) == centre]
        fell, moved = (
            pd.DataFrame([{k: v[i] for k, v in w.items()} for w in tight]) for i in (0, 1)
        )
        print(f"\nTight {kind} blocks")
        for way in fell:
            print(
                f"  {way}: fell {share(fell[way].sum(), len(fell))}, less alone"
                f" {paired_difference(100 * fell[way], 100 * fell.alone)} points;"
                f" median disturbance where it stood {moved[way][~fell[way]].median():.1f} mm"
            )
        more = paired_difference(100 * fell["two hands"], 100 * fell.braced)
        print(f"  two hands less braced: {more} points")


def main():
    report_steadying(games([*FIT, *SLOW_FIT, *CHECK], arguments(__doc__)))


if __name__ == "__main__":
    main()
