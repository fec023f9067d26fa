"""A column of single blocks sways as a beam that is clamped at its foot."""

from math import inf, sqrt, tau

from stacko.lab.bench import Bench
from stacko.lab.measurements import EQUAL_BLOCKS
from stacko.lab.ringing import ring_down
from stacko.lab.towers import tower_of
from stacko.physics.sim.timestep import GRAVITY, MM
from stacko.rules import Tower
from stacko.settings import BlockSettings, PhysicsSettings
from stacko.stability import analyse
from stacko.stability.give import give_um

_FIRST_MODE = 1.8751**2  # of Euler and Bernoulli's cantilever
_BUCKLING = 7.837  # Greenhill's: such a beam buckles under an own weight of so many EI / L²


def column_hz(blocks: int) -> float:
    """Each joint, on four springs, stands for one block's height of the beam around it.

    So the beam starts half a block below the table. Its weight lowers the frequency, by
    Southwell's rule.
    """
    give = give_um(tower_of(*"b" * blocks), EQUAL_BLOCKS) / 1000 * MM
    height, width = EQUAL_BLOCKS.height_mm * MM, EQUAL_BLOCKS.width_mm * MM
    bending, length = GRAVITY / give * width**2 * height, (blocks + 0.5) * height
    weight_share = GRAVITY * length**3 / height / (_BUCKLING * bending)
    return _FIRST_MODE * sqrt(bending * height / length**4 * (1 - weight_share)) / tau


def ring_down_hz(
    tower: Tower, blocks: BlockSettings | None, physics: PhysicsSettings, seed: int = 0
) -> float:
    """The frequency that `bump` gives."""
    bench = Bench(tower, blocks, physics, seed, None)
    with bench.standing() as watch:
        return ring_down(watch.stack, analyse(bench.start).tip_angle_deg).frequency_hz or inf
