"""The ideal engine's contact forces, against scipy's solver and the weight of a tall tower."""

import numpy as np
import pytest
from scipy.optimize import nnls

import stacko
from stacko.stability.even_sharing import least_forces


@pytest.mark.parametrize("seed", range(20))
def test_the_forces_are_those_of_dense_least_squares(seed):
    rng, firmness = np.random.default_rng(seed), 1e4
    balance = rng.normal(size=(9, 20))
    wanted = balance @ rng.normal(size=20).clip(min=0)
    matrix = np.vstack([firmness * balance, np.eye(20)])
    expected, _ = nnls(matrix, np.concatenate([firmness * wanted, np.zeros(20)]))
    assert (expected == 0).any()
    assert least_forces(balance, wanted) == pytest.approx(expected, abs=1e-5)


def test_each_joint_of_the_tallest_tower_bears_what_is_above_it():
    settings = {"tower.layers": 100, "rules.matching": False}
    game = stacko.Game(stacko.load_scenario("ideal", settings), seed=1)
    for move in ("pull 40a", "place b"):
        game.step(move)
    contacts = game.contacts()
    borne = contacts.groupby(contacts["upper"].str[:-1].astype(int))["normal_n"].sum()
    above = [sum(at.layer >= layer for at, _ in game.tower.items()) for layer in range(1, 102)]
    assert list(borne / game.scenario.blocks.weight_n) == pytest.approx(above, rel=1e-2)
