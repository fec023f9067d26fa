import numpy as np
import pytest

from stacko.lab.bench import AT_REST
from stacko.lab.measurements import rest
from stacko.lab.towers import late_tower, tower_of
from stacko.settings import BlockSettings, PhysicsSettings, TableSettings


@pytest.mark.parametrize("direction_deg", [0, 90])
def test_a_tower_stays_on_a_slope_just_inside_its_friction_angle(direction_deg):
    result = rest(
        tower_of(*["abc"] * 3),
        0.5,
        blocks=BlockSettings(friction=0.15),  # which holds up to 8.5 degrees
        table=TableSettings(tilt_deg=8, tilt_direction_deg=direction_deg),
        physics=PhysicsSettings(engine="rapier"),
    )
    assert (result.fell, result.tries) == (False, 1)
    assert result.lean_mm + result.drift_mm < 0.1


def test_a_tower_at_rest_does_not_creep():
    tower = late_tower(np.random.default_rng(30), 30)
    result = rest(tower, 1, physics=PhysicsSettings(engine="rapier"))
    assert result.tries == 1
    assert result.drift_mm < AT_REST.within_mm
