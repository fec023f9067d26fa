"""What a game of `classic` costs, in plain steps timed in the same run.

A plain step is one bare `stepSimulation` of a full tower at rest, with the plainest settings that
hold one. It does not use stacko's own world, so that tuning cannot move the yardstick.
"""

import argparse
import resource
import time
from collections import Counter
from contextlib import ExitStack
from math import sqrt
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np

import stacko
from stacko.lab.towers import tower_of
from stacko.physics.rigid import RigidEngine
from stacko.physics.sim import bullet, shortcuts
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.stack import load_tray
from stacko.settings import BlockSettings

pybullet = bullet._bullet


def plain_step_s(seed: int) -> float:
    client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    pybullet.setGravity(0, 0, -981, **client)
    pybullet.setPhysicsEngineParameter(
        contactBreakingThreshold=0.02,  # the default, which a game may have changed for all clients
        fixedTimeStep=0.001,
        numSolverIterations=20,
        warmStartingFactor=0.99,
        contactERP=0.006,
        frictionERP=0.1,
        solverResidualThreshold=0,
        **client,
    )
    tower = load_tray(tower_of(*["abc"] * 15), BlockSettings(), np.random.default_rng(seed))
    blocks = zip(tower.sizes_mm / 20, tower.centres_mm / 10, tower.quaternions, strict=True)
    table = (0, (50, 50, 1), (0, 0, -1), (0, 0, 0, 1))
    for mass, half, centre, turn in [table, *((1, *block) for block in blocks)]:
        shape = pybullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half, **client)
        body = pybullet.createMultiBody(
            mass, shape, -1, centre, turn, useMaximalCoordinates=1, **client
        )
        surface = {"lateralFriction": sqrt(0.3), "frictionAnchor": 1}
        pybullet.changeDynamics(body, -1, linearDamping=0, angularDamping=0, **surface, **client)
    for steps in (1000, 500):  # to settle, and then to time
        start = time.process_time()
        for _ in range(steps):
            pybullet.stepSimulation(client["physicsClientId"])
    seconds = (time.process_time() - start) / steps
    pybullet.disconnect(**client)
    bullet._contact_memory[0] = 0.02
    return seconds


def play(seed: int) -> tuple[float, int]:
    start = time.process_time()
    blocks = stacko.play("classic", seed=seed).blocks_moved
    return time.process_time() - start, blocks


class Stopwatch:
    """Times functions by name. Time in a nested one counts for the inner name alone."""

    def __init__(self) -> None:
        self.seconds, self._running = Counter(), []

    def timed(self, name: str, function):
        def wrapper(*given, **named):
            self._running.append(name)
            start = time.perf_counter()
            try:
                return function(*given, **named)
            finally:
                spent = time.perf_counter() - start
                self.seconds[self._running.pop()] += spent
                if self._running:
                    self.seconds[self._running[-1]] -= spent

        return wrapper


def split(games: int) -> str:
    """A second pass, since the stopwatches cost a little."""
    phases, sides = Stopwatch(), Stopwatch()
    timed_bullet = {
        name: sides.timed("PyBullet", value) if callable(value) else value
        for name, value in vars(pybullet).items()
    }
    with ExitStack() as patches:
        patches.enter_context(patch.object(bullet, "_bullet", SimpleNamespace(**timed_bullet)))
        for owner, name, phase in (
            (RigidEngine, "probe", "probing"),
            (RigidEngine, "pull", "pulling"),
            (RigidEngine, "place", "placing"),
            (shortcuts, "settle", "settling"),
            (Scene, "_build", "building worlds"),
        ):
            patches.enter_context(
                patch.object(owner, name, phases.timed(phase, getattr(owner, name)))
            )
        for seed in range(games):
            sides.timed("Python", phases.timed("the rest", play))(seed)
    return "; ".join(
        ", ".join(
            f"{name} {spent / watch.seconds.total():.0%}"
            for name, spent in watch.seconds.most_common()
        )
        for watch in (sides, phases)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=12)
    parser.add_argument("--split", type=int, default=2, help="games to time by phase")
    options = parser.parse_args()
    stacko.play("classic", seed=0, players=["random"] * 2)  # imports are not a game's cost
    steps, games = [], []
    for seed in range(options.games):  # in turn, so that a busy spell hits both alike
        steps.append(plain_step_s(seed))
        games.append(play(seed))
    step_s, (seconds, blocks) = np.mean(steps), np.sum(games, axis=0)
    print(f"A plain step takes {step_s * 1e6:.0f} us")
    print(
        f"{seconds / blocks / step_s:.0f} plain steps a block, {seconds / len(games):.1f} s a game"
    )
    if options.split:
        print(split(options.split))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
