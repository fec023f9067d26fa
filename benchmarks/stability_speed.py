"""Time `stacko stability` from process start, and the statics and the solver as a library.

Each figure of statics is the median of several runs. The targets are a second for a tower of 30
layers, a `frequency_hz` that is no slower than `analyse`, and a bump of 45 blocks in 5,000 plain
steps (see game_speed.py) for each simulated second.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np

from benchmarks.game_speed import plain_step_s
from stacko.lab import bump
from stacko.physics.sim.scene import Scene
from stacko.rules import Tower
from stacko.rules.blocks import BOXED_SET
from stacko.solver import solve
from stacko.stability import Arrangement, analyse, margin_mm, stands

YARDSTICK = "import numpy, pydantic.main, rich.console, typer"


def full_tower(layers: int) -> Tower:
    blocks = (BOXED_SET * layers)[: 3 * layers]
    return Tower(tuple(zip(blocks[::3], blocks[1::3], blocks[2::3], strict=True)))


def played_tower(layers: int) -> Tower:
    """The boxed tower, grown by safe pulls of side blocks."""
    tower, rng = full_tower(15), random.Random(1)
    while tower.height < layers:
        sides = [at for at, _ in tower.items() if at.layer <= tower.reach and at.slot != 1]
        pull = rng.choice(sides)
        block, tower = tower[pull], tower.without(pull)
        tower = tower.with_block(tower.landing(rng.choice(tower.open_slots)), block)
    return tower


def untidy(tower: Tower) -> Arrangement:
    """Each block is about half a millimetre out of place, as in a game."""
    square = Arrangement.nominal(tower)
    shifts = np.random.default_rng(1).normal(0, 0.5, square.centres_mm.shape) * [1, 1, 0]
    return replace(square, centres_mm=square.centres_mm + shifts)


def process_seconds(arguments: list[str], runs: int = 5) -> tuple[float, float]:
    """Wall and CPU time."""
    walls, cpus = [], []
    for _ in range(runs):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        walls.append(time.perf_counter() - start)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return median(walls), median(cpus)


def call_ms(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return 1000 * median(times)


def time_commands() -> None:
    wall, yardstick = process_seconds(["-c", YARDSTICK])
    print(f"{'Importing the dependencies':36} {wall:5.2f} s wall {yardstick:5.2f} s CPU")
    towers = {
        "30 layers, from play": played_tower(30),
        "30 full layers": full_tower(30),
        "100 full layers": full_tower(100),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tower.txt")
        for name, tower in towers.items():
            path.write_text(str(tower))
            wall, cpu = process_seconds(["-m", "stacko", "stability", str(path)])
            ratio = f"{cpu / yardstick:.1f} x the imports"
            print(f"{'stability, ' + name:36} {wall:5.2f} s wall {cpu:5.2f} s CPU  {ratio}")


def time_calls() -> None:
    for name, tower in {"full": full_tower(15), "late": played_tower(25)}.items():
        for call, runs in ((margin_mm, 300), (stands, 20), (analyse, 10)):
            took = call_ms(partial(call, untidy(tower)), runs)
            print(f"{f'{call.__name__}, 45 blocks, {name}':36} {took:7.2f} ms CPU")
        poses = untidy(tower)
        for source in (tower, poses):
            analysis = analyse(source)
            took = call_ms(lambda fresh=analysis: replace(fresh).frequency_hz, 10)
            ratio = took / call_ms(partial(analyse, source), 10)
            label = f"frequency_hz, {name}, {'typed' if source is tower else 'poses'}"
            print(f"{label:36} {took:7.2f} ms CPU  {ratio:.2f} x analyse")
    # The solver remembers, so each size can be timed from cold only once, smallest first.
    for layers in (15, 100, 300):
        print(f"{f'solve, {layers} layers':36} {call_ms(partial(solve, layers), 1):7.2f} ms CPU")
    again = call_ms(partial(solve, full_tower(15)), 300)
    print(f"{'solve, 15 layers again':36} {again:7.2f} ms CPU")


def time_bumps() -> None:
    """Settling, the tap and the statics all count, as do the seconds that they simulate."""
    step_s, run, simulated = plain_step_s(0), Scene.run, []

    def counted_run(scene: Scene, steps: int) -> None:
        simulated.append(steps * scene.dt)
        run(scene, steps)

    bump(full_tower(1), 1, progress=False)  # so that no import is timed
    for name, tower in {"full": full_tower(15), "late": played_tower(25)}.items():
        simulated.clear()
        with patch.object(Scene, "run", counted_run):
            start = time.process_time()
            trace_s = bump(tower, 3, progress=False).trace["time_s"].iloc[-1]
            steps = (time.process_time() - start) / step_s
        each = f"{steps / sum(simulated):7.0f} plain steps a simulated second"
        print(f"{f'bump, 45 blocks, {name}':36} {each}; {steps / trace_s:.0f} a second of trace")


if __name__ == "__main__":
    time_commands()
    time_calls()
    time_bumps()
