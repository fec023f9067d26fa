"""Single pulls by the human hand, branched from the positions of `careful` games.

At every fourth block of a game, a few safe blocks are drawn evenly, whatever their labels. Each is
probed, pulled without giving up, and placed, on its own copy. The other blocks of its layer are
probed on another copy. advice_calibration.py fits the stated risk to these pulls, and checks it.

Two more games are branched half as often, and their pulls are made by slower hands in turn.
"""

from itertools import cycle

import numpy as np
from study import arguments, collect

import stacko
from stacko.agents.skills import balanced_placing, technique_for
from stacko.agents.table import Table
from stacko.physics.hand.human import HumanHand
from stacko.rules import Move, RuleOptions, State

EVERY, PULLS = 4, 8
FIT, CHECK = range(19), range(1000, 1016)  # seeds: the games share no blocks and no errors
SLOW_FIT, SLOW_MM_S = (100, 101), (300, 150)


def measure(case):
    seed, moments = case["seed"], []
    rng, speeds = np.random.default_rng([seed, 1]), case.get("speeds", [None])
    with stacko.Game("classic", seed) as game:
        table, due = Table(game), seed % EVERY
        while not game.over:
            if game.blocks_moved == due and game.state.phase == "pull":
                moments.append(branch(game, rng, cycle(speeds)))
                due += EVERY * len(speeds)
            table.advance()
    return {"moments": moments}


def branch(game, rng, speeds):
    safe = State.start(game.tower, 2).safe_pulls
    chosen = [safe[index] for index in rng.permutation(len(safe))[:PULLS]]
    return {
        "tower": str(game.tower),
        "shifted": [[*at, *offset] for at, offset in game.observation().shifted],
        "pulls": [try_pull(game, at, rng, next(speeds)) for at in chosen],
    }


def any_block(game, rng):
    copy = game.copy(seed=int(rng.integers(2**31)))
    copy._state = State.start(game.tower, 2, RuleOptions(matching=False))
    return copy


def try_pull(game, at, rng, speed):
    with any_block(game, rng) as copy:
        if speed:  # the tower is still one that the usual hand has played on
            slow, engine = copy.scenario.with_settings({"hand.max_speed_mm_s": speed}), copy._engine
            engine._hand = HumanHand(slow.hand, slow.blocks, engine._hand.rng)
        feel = copy.step(Move.probe(at)).feel
        if not copy.over:
            copy.step(Move.pull(at), technique_for(at, feel, copy.scenario))
        if not copy.over:
            copy.step(balanced_placing(copy.observation()))
        cause = copy.record().cause
    beside = {}
    with any_block(game, rng) as copy:
        for other in copy.state.reachable:
            if other.layer == at.layer and other != at and not copy.over:
                beside[other.slot] = copy.step(Move.probe(other)).feel.loose
    felt = [feel.loose, *(round(value, 3) for value in feel[1:])]
    return {"at": list(at), "feel": felt, "beside": beside, "cause": cause} | (
        {"speed": speed} if speed else {}
    )


def games(seeds, options):
    slow = {"speeds": list(SLOW_MM_S)}
    cases = [{"seed": seed} | (slow if seed in SLOW_FIT else {}) for seed in seeds]
    return collect("branched_pulls", measure, cases, options)


if __name__ == "__main__":
    games([*FIT, *SLOW_FIT, *CHECK], arguments(__doc__))
