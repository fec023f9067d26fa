import gc
from dataclasses import replace

import numpy as np

from stacko import Game, Position, parse_tower
from stacko.game import Offset
from stacko.game.observation import visible_shifts
from stacko.physics.ideal import IdealEngine
from stacko.stability import Arrangement


def test_an_observation_leads_to_neither_the_engine_nor_the_seed():
    game = Game("ideal", seed=987654321)
    game.step("probe 1a")
    reached, queue = {}, [game.observation()]
    while queue:
        item = queue.pop()
        if id(item) not in reached and not isinstance(item, type):
            reached[id(item)] = item
            queue += gc.get_referents(item)
    assert any(item is game.tower for item in reached.values())
    hidden = (Game, IdealEngine, Arrangement, np.ndarray, np.random.SeedSequence)
    assert not any(isinstance(item, hidden) or item is game.seed for item in reached.values())


def test_an_eye_sees_only_large_shifts():
    square = Arrangement.nominal(parse_tower("R1 G2 B3\nY4 R2 G1"))
    centres, quaternions = square.centres_mm.copy(), square.quaternions.copy()
    centres[0] += (1.1, -0.1, 0.2)
    centres[1] += (0.1, 0.1, 0.2)
    quaternions[3] = (0, 0, np.sin(np.radians(93.2 / 2)), np.cos(np.radians(93.2 / 2)))
    seen = visible_shifts(replace(square, centres_mm=centres, quaternions=quaternions))
    assert dict(seen) == {Position(1, 0): Offset(1, 0, 0), Position(2, 0): Offset(0, 0, 3)}
