import numpy as np

import stacko
from stacko.advice import simulate_pulls
from stacko.advice.simulation import as_felt, standing_game
from stacko.rules import Position, parse_tower


def test_the_seed_of_a_simulated_tower_survives_a_double():
    tower, seeds = parse_tower("Y1 Y1 Y1\nG3 G3 G3"), np.random.default_rng(1)
    with standing_game(tower, stacko.Scenario(), seeds) as game:
        assert game.seed < 2**53


def test_each_simulated_pull_has_the_tower_to_itself():
    tower, fatal, safe = parse_tower("Y1 Y1 Y1\nR1 R2 -\nG3 G3 G3"), Position(2, 1), Position(2, 0)
    results = simulate_pulls(tower, [fatal, safe], 1, seed=1, felt={safe: "loose"})
    assert (results[fatal].falls, results[safe].falls) == (1, 0)


def test_a_simulated_tower_has_its_load_on_the_blocks_that_felt_tight():
    tower, seeds = parse_tower("Y1 Y1 Y1\nG3 G3 G3\nR1 R2 R3\nB1 B2 B3"), np.random.default_rng(1)
    for centre_is_loose in (True, False):
        loose = {Position(1, 1): centre_is_loose, Position(2, 0): not centre_is_loose}
        with as_felt(standing_game(tower, stacko.Scenario(), seeds), loose, seeds) as game:
            loads = game.contacts().groupby("lower").normal_n.sum()
        assert {at: loads.get(str(at), 0) < 0.05 for at in loose} == loose  # half a block's weight
