"""Do the pulls of tight blocks depend on the step, on the engine, or on a constant that is no key?

Each safe pull of a tight block in a default game is made again from the same poses, and with the
same errors of the hand unless they are called fresh:

- reference: at half the step, with no shortcuts.
- short edge: the same, with contacts that hold 0.2 mm past an edge in place of 0.8 mm. At the
  standard step, a quick block would outrun those.
- rapier: on the other simulator.
- constants: with each of the hand's fixed constants changed by up to a half, all at once.
- fresh: with nothing changed but the errors. This is the yardstick.

It also looks for blocks that lie inside each other, in every other frame until a fall is certain.
"""

import sys
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

import stacko
from stacko.agents import Table
from stacko.physics import Frame
from stacko.physics.sim import bullet
from stacko.physics.sim.geometry import deepest_overlap_mm
from stacko.physics.sim.timestep import MM
from studies.branched_moves import compare, kind_of, outcome, table_of
from studies.cases import arguments, collect

REFERENCE = {"physics.fidelity": "reference", "physics.shortcuts": False}
WAYS = ("default", "reference", "short edge", "rapier", "constants", "fresh")
CONSTANTS = dict.fromkeys(
    """STANDOFF _ARRIVING _EASING _FAINTEST_N _FOLLOW_THROUGH _FORCING _GOING_ROUND_S _HARDER_PINCH
    _KEEP_OFF _REACHING_S _SLIPPED _SPARE_SHARE _SQUEEZE_S _STIFFENING_PER_M _THICKNESS
    _PAD_RADIUS_MM""".split(),  # noqa: SIM905
    (1 / 1.5, 1.5),
) | {"_PAD_SHARE": (0.6, 1.3), "_PAD_N_S_M": (1 / 1.5, 1), "_SKIN_G": (1, 1.5)}  # within stability
SHALLOW_MM = 0.2  # a smaller overlap is not worked out


class Overlaps:
    def __init__(self, game: stacko.Game) -> None:
        self.deepest_mm, self._frames = 0.0, 0
        self._sizes, self._seen = game.arrangement().sizes_mm * MM, game.frame().centres_mm

    def __call__(self, frame: Frame) -> None:
        self._frames += 1
        moved = np.flatnonzero(np.abs(frame.centres_mm - self._seen).max(axis=1) > 0.02)
        if len(moved) and self._frames % 2:
            self._seen[moved] = frame.centres_mm[moved]
            poses = np.hstack([frame.centres_mm * MM, frame.quaternions])
            depth = deepest_overlap_mm(poses, self._sizes, moved.tolist(), SHALLOW_MM)
            self.deepest_mm = max(self.deepest_mm, depth)


def other_constants(rng: np.random.Generator) -> ExitStack:
    patches = ExitStack()
    hand = [m for name, m in sys.modules.items() if name.startswith("stacko.physics.hand.")]
    for name, limits in CONSTANTS.items():
        factor = float(np.exp(rng.uniform(*np.log(limits))))
        homes = [module for module in hand if hasattr(module, name)]
        assert homes, name
        for module in homes:
            patches.enter_context(patch.object(module, name, factor * getattr(module, name)))
    return patches


def made_again(before: stacko.Game, entry, rng: np.random.Generator) -> list:
    def make(game: stacko.Game, **changes) -> list[float]:
        return outcome(game.copy(**changes).step(entry.asked, entry.technique))

    finer = before.copy(settings=REFERENCE)
    found = [outcome(entry), make(finer)]
    with patch.object(bullet, "_LONG_MEMORY", bullet._LONG_MEMORY / 4):
        found.append(make(finer))
    found.append(make(before, settings={"physics.engine": "rapier"}))
    with other_constants(rng):
        found.append(make(before))
    return [*found, make(before, seed=int(rng.integers(2**31)))]


def measure(case: dict) -> dict:
    rng, moves = np.random.default_rng([case["seed"], 3]), []
    with stacko.Game("classic", case["seed"]) as game:
        game.watch(overlaps := Overlaps(game))
        table = Table(game)
        while not game.over:
            before, entry = game.copy(), table.move()
            if (kind := kind_of(entry, before) or "").startswith("tight"):
                moves.append([kind, *made_again(before, entry, rng)])
    return {"moves": moves, "overlap_mm": round(overlaps.deepest_mm, 2)}


def main() -> None:
    options = arguments(__doc__, games=24)
    cases = [{"seed": 100 + number} for number in range(options.games)]
    games = collect("tight_pulls", measure, cases, options)
    moves, deepest_mm = table_of(games, WAYS), max(game["overlap_mm"] for game in games)
    print(f"{len(moves)} pulls of {len(games)} games; the deepest overlap was {deepest_mm} mm")
    compare(moves, "default", "reference")
    compare(moves, "short edge", "reference")
    for way in ("rapier", "constants", "fresh"):
        compare(moves, way, "default")


if __name__ == "__main__":
    main()
