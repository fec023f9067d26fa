"""Are the blocks of the same material on each engine? How far a tower sinks, and how it sways."""

from contextlib import closing

import numpy as np
from scipy.optimize import curve_fit

from stacko.lab.bench import load_gently
from stacko.lab.closed_forms import EQUAL_BLOCKS, game_solver
from stacko.lab.towers import late_tower
from stacko.physics.abilities import ENGINES
from stacko.physics.sim.scene import Scene
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.settings import PhysicsSettings
from stacko.stability import Arrangement

MICRON = MM / 1000
LOOK_S, LOOKS = 0.004, 200


def sway(scene: Scene) -> tuple[float, float]:
    """The period and the rate of decay of the top block's motion, after a nudge of 0.01 g."""
    scene.set_gravity((0.01 * GRAVITY, 0, -GRAVITY))
    scene.run(scene.steps_in(0.04))
    scene.set_gravity((0, 0, -GRAVITY))
    path = np.zeros(LOOKS)
    for look in range(LOOKS):
        scene.run(scene.steps_in(LOOK_S))
        path[look] = scene.poses()[-1, 0] / MICRON
    path -= path.mean()
    rates = 2 * np.pi * np.fft.rfftfreq(4096, LOOK_S)
    guess = rates[(abs(np.fft.rfft(path, 4096)) * (rates > 15)).argmax()]

    def ringing(t, rate, decay, a, b, offset, creep):
        swing = a * np.cos(rate * t) + b * np.sin(rate * t)
        return np.exp(-decay * t) * swing + offset + creep * t

    fit, _ = curve_fit(ringing, np.arange(LOOKS) * LOOK_S, path, [guess, 3, path[0], 0, 0, 0])
    return 2 * np.pi / fit[0], fit[1]


def main() -> None:
    for moves in (20, 30):
        tower = late_tower(np.random.default_rng(moves), moves)
        start = Arrangement.nominal(tower, EQUAL_BLOCKS)
        for name in (name for name, engine in ENGINES.items() if engine.simulates):
            solver = game_solver(tower, PhysicsSettings(engine=name))
            with closing(Stack(start, solver.without_sway()).scene) as scene:
                load_gently(scene)
                scene.run(scene.steps_in(0.5))
                scene.use(solver)
                scene.run(scene.steps_in(0.3))
                sunk = (start.centres_mm[-1, 2] * MM - scene.poses()[-1, 2]) / MICRON
                period_s, decay = sway(scene)
            print(
                f"after {moves} moves, {name}: sinks {sunk:.0f} µm, "
                f"period {period_s:.3f} s, decay {decay:.1f} a second"
            )


if __name__ == "__main__":
    main()
