"""Leave a tower alone, and see whether it stays put."""

from dataclasses import replace
from typing import NamedTuple

from stacko.inputs.arguments import checked
from stacko.lab.bench import Bench, require_within
from stacko.lab.progress import Say, progress_line
from stacko.physics.sim.settling import LOOK_S, farthest_mm
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import (
    MM,
    Solver,
)
from stacko.rules import Tower
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings
from stacko.stability import Arrangement, stands

_LONGEST_S = 600
_MORE_ITERATIONS = 80


class RestResult(NamedTuple):
    """What `rest` measured."""

    fell: bool
    drift_mm: float  # the farthest that any block moved after settling, or until the fall
    lean_mm: float  # the farthest that any block moved sideways while settling
    fell_after_s: float | None  # from when the tower was let go
    rate_hz: int  # the step rate that gave this result
    tries: int  # 1 unless a more exact solver was needed


@checked
def rest(
    tower: Tower | Arrangement,
    seconds: float = 10.0,
    *,
    blocks: BlockSettings | None = None,
    physics: PhysicsSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
    progress: bool = True,
) -> RestResult:
    """Build a tower, let it settle, and then watch it untouched for `seconds`.

    If it will not settle, or falls though statics says that it stands, the solver may be to
    blame. The test then starts again with more iterations, and then at half the step too.

    Args:
        tower: A tower to build square, or an `Arrangement` of true poses.
        seconds: Simulated time, up to 600.
        blocks: The blocks' sizes, mass and friction. Only with a `Tower`.
        physics: The engine, which must be a simulator, and its fidelity.
        seed: Draws each block's size and mass, for a `Tower`.
        table: The table's own tilt. Only with a `Tower`.
        progress: Whether a long trial says on stderr how far it has got.

    Raises:
        InputError: An argument is out of range.
    """
    require_within("seconds, the time to simulate,", seconds, 0.001, _LONGEST_S)
    bench = Bench(tower, blocks, physics, seed, None, table)
    solvers = _ever_more_exact(bench)
    statics = (
        tower
        if isinstance(tower, Arrangement)
        else Arrangement.nominal(tower, blocks, bench.start.table)
    )
    for tries, solver in enumerate(solvers, start=1):
        last = tries == len(solvers)
        with progress_line(progress) as say, bench.settled(solver, say=say) as (stack, outcome):
            if outcome == "restless" and not last:
                continue
            result = _watch(stack, bench, 0.0 if outcome == "fell" else seconds, tries, say)
        if not (result.fell and stands(statics)):
            break
    return result


def _ever_more_exact(bench: Bench) -> list[Solver]:
    """Friction is solved afresh at each step, so too few iterations can let a loose block walk."""
    first = bench.solver.without_sway()
    second = replace(first, iterations=_MORE_ITERATIONS)
    return [first, second, replace(second, rate_hz=2 * first.rate_hz, fineness=2 * first.fineness)]


def _watch(stack: Stack, bench: Bench, seconds: float, tries: int, say: Say) -> RestResult:
    scene, built = stack.scene, bench.start.centres_mm * MM
    settled = stack.centres()
    drift = farthest_mm(settled, built) if stack.has_fallen() else 0.0
    left = round(seconds / scene.dt)
    while left and not stack.has_fallen():
        steps = min(scene.steps_in(LOOK_S), left)
        say(f"At rest: {seconds - left * scene.dt:.1f} of {seconds:g} s")
        scene.run(steps)
        left -= steps
        drift = max(drift, farthest_mm(stack.centres(), settled))
    fell = stack.has_fallen()
    lean = farthest_mm(settled[:, :2], built[:, :2])
    fell_after_s = scene.time_s if fell else None
    return RestResult(fell, drift, lean, fell_after_s, scene.solver.rate_hz, tries)
