import numpy as np
import pytest

from stacko.physics.rigid import RigidEngine
from stacko.settings import LEVEL, BlockSettings, HandSettings, PhysicsSettings


@pytest.fixture
def build():
    """Makes engines, with equal heights and the flick unless told otherwise, and closes them."""
    engines = []

    def make(tower, *, seed=0, table=LEVEL, blocks=None, hand=None, **physics):
        engine = RigidEngine(
            tower,
            BlockSettings(**{"height_sd_mm": 0, **(blocks or {})}),
            HandSettings(**{"model": "flick", **(hand or {})}),
            PhysicsSettings(**physics),
            *np.random.SeedSequence(seed).spawn(2),
            table,
        )
        engines.append(engine)
        return engine

    yield make
    for engine in engines:
        engine.close()


@pytest.fixture(params=[True, False], ids=["shortcuts", "plain"])
def shortcuts(request):
    return request.param


FLAWLESS = {"aim_deg": 0, "place_mm": 0, "touch_mm": 0, "tremor_mm": 0, "force_sense": 0}


@pytest.fixture
def human(build):
    """A person's hand, with its delays, and by default with none of its errors."""

    def make(tower, *, flawless=True, hand=None, **rest):
        hand = {"model": "human", **(FLAWLESS if flawless else {}), **(hand or {})}
        return build(tower, hand=hand, **rest)

    return make


@pytest.fixture
def lowered():
    """Settings for blocks of which the named ones are 0.2 mm lower than the rest, and so loose."""

    def blocks(tower, *names):
        positions = [str(at) for at, _ in tower.items()]
        heights = [14.8 if at in names else 15 for at in positions]
        return {"measured": {"height_mm": heights, "position": positions}}

    return blocks
