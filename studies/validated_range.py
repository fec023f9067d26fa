"""Do the shortcuts, or the step, change a move anywhere in the validated range?

Each case has its own settings, spread over that range, and a tower after up to 30 safe moves.
One safe block, a centre as often as a side, is probed, forced out as `careful` would, and placed.
Each of those moves is made again from the same poses:

- plain: with no shortcuts, and the same errors of the hand.
- reference: the same, at half the step.
- fresh: with nothing changed but the errors. This is the yardstick.
"""

import numpy as np
from scipy.stats import qmc

import stacko
from stacko.agents import Table
from stacko.agents.skills import balanced_placing, technique_for
from stacko.errors import InputError
from stacko.physics.validated import _RANGES
from stacko.rules import Move
from studies.branched_moves import compare, kind_of, outcome, print_falls, table_of
from studies.cases import arguments, collect

WAYS = ("default", "plain", "reference", "fresh")
RANGES = _RANGES | {
    "blocks.give_um": (0.25, 4),
    "blocks.damping_ms": (2, 100),
    "table.friction": (0.15, 0.6),
    "table.tilt_deg": (0, 0.5),
}
BY_RATIO = ("hand.max_speed_mm_s", "blocks.give_um", "blocks.damping_ms")
MOST_MOVES, DAMPED_MS = 30, 30
ANY_BLOCK = {"rules.matching": False}


def settings_of(seed: int) -> dict[str, float]:
    shares = qmc.Sobol(len(RANGES), seed=0).random_base2(seed.bit_length())[seed]
    drawn = {
        key: float(low * (high / low) ** share if key in BY_RATIO else low + (high - low) * share)
        for (key, (low, high)), share in zip(RANGES.items(), shares, strict=True)
    }
    drawn["blocks.width_mm"] = drawn["blocks.length_mm"] / 3
    # A hand too weak to force a pull is refused.
    weight_n = 45 * drawn["blocks.mass_g"] / 1000 * 9.81
    least_n = 1.11 * max(drawn["blocks.friction"], drawn["table.friction"]) * weight_n
    return drawn | {"hand.max_force_n": max(drawn["hand.max_force_n"], least_n)}


def tower_after(blocks: int, seed: int) -> str:
    """Or the last at which a safe block was left."""
    with stacko.Game(stacko.load_scenario("ideal").with_settings(ANY_BLOCK), seed) as game:
        table = Table(game)
        while game.blocks_moved <= blocks and not game.over:
            if game.state.phase == "pull" and game.state.safe_pulls:
                tower = str(game.tower)
            table.advance()
    return tower


def four_ways(game: stacko.Game, move: Move, technique, rng: np.random.Generator) -> list:
    before = game.copy()
    plain = before.copy(settings={"physics.shortcuts": False})
    twins = (
        plain,
        plain.copy(settings={"physics.fidelity": "reference"}),
        before.copy(seed=int(rng.integers(2**31))),
    )
    entries = [each.step(move, technique) for each in (game, *twins)]
    return [kind_of(entries[0], before), *map(outcome, entries)]


def measure(case: dict) -> dict:
    seed = case["seed"]
    rng = np.random.default_rng([seed, 4])
    start = {"tower.start": tower_after(int(rng.integers(MOST_MOVES + 1)), seed)}
    scenario = stacko.load_scenario("classic").with_settings(settings_of(seed) | ANY_BLOCK | start)
    try:
        game = stacko.Game(scenario, seed)
    except InputError as error:  # the tower does not stand
        return {"moves": [], "refused": str(error)}
    with game:
        safe, centre = game.state.safe_pulls, rng.random() < 0.5
        kind = [at for at in safe if (at.slot == 1) == centre] or safe
        at = kind[rng.integers(len(kind))]
        moves = [four_ways(game, Move.probe(at), None, rng)]
        if not game.over:
            technique = technique_for(at, game.log[-1].feel, game.scenario)
            moves.append(four_ways(game, Move.pull(at), technique, rng))
        if not game.over:
            moves.append(four_ways(game, balanced_placing(game.observation()), None, rng))
    return {"moves": moves}


def main() -> None:
    options = arguments(__doc__, cases=256)
    cases = [{"seed": seed} for seed in range(options.cases)]
    found = collect("validated_range", measure, cases, options)
    moves, refused = table_of(found, WAYS), sum("refused" in case for case in found)
    print(f"{len(moves)} moves of {len(found)} cases, of which {refused} could not start")
    print_falls(moves)
    compare(moves, "default", "plain")
    compare(moves, "default", "reference")
    compare(moves, "fresh", "default")
    damped = [case for case in found if settings_of(case["seed"])["blocks.damping_ms"] > DAMPED_MS]
    print(f"\nThe {len(damped)} cases with over {DAMPED_MS} ms of damping")
    compare(table_of(damped, WAYS), "default", "plain")
    compare(table_of(damped, WAYS), "fresh", "default")


if __name__ == "__main__":
    main()
