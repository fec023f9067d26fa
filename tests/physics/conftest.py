import numpy as np
import pytest

from stacko.physics.rigid import RigidEngine
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings


@pytest.fixture
def build():
    """Makes engines, with equal heights and the flick unless told otherwise, and closes them."""
    engines = []

    def make(tower, *, seed=0, blocks=None, hand=None, **physics):
        engine = RigidEngine(
            tower,
            BlockSettings(**{"height_sd_mm": 0, **(blocks or {})}),
            HandSettings(**{"model": "flick", **(hand or {})}),
            PhysicsSettings(**physics),
            *np.random.SeedSequence(seed).spawn(2),
        )
        engines.append(engine)
        return engine

    yield make
    for engine in engines:
        engine.close()


@pytest.fixture(params=[True, False], ids=["shortcuts", "plain"])
def shortcuts(request):
    return request.param
