"""A few games of each engine, to show that a refactoring has changed nothing.

These are the only expected values that come from the program itself. A change that is meant to
alter a game must update them, and say why. A simulator's poses differ in their last bits between
builds and machines, and that grows with each move. So its games are short, and have no pose hash.
"""

import hashlib

import pytest

import stacko
from stacko import cards

FIRST_RELEASE = {"version": 1}


def digest(moves):
    return hashlib.sha256(repr(moves).encode()).hexdigest()[:10]


@pytest.mark.parametrize(
    ("scenario", "seed", "players", "moves", "poses"),
    [
        ("ideal", 1, None, "c883cb5910", "79fab230cd0358c0"),
        ("ideal", 2, ["strategist", "cheat", "random"], "1610d8ad4a", "9307730ee2ba7cc0"),
        ("die", 3, ["strategist", "safe"], "e7ba4b809c", "cd94402912ac013f"),
    ],
)
def test_ideal_games(scenario, seed, players, moves, poses):
    settings = FIRST_RELEASE | {"physics.engine": "ideal"}
    record = stacko.play(scenario, seed=seed, players=players, settings=settings)
    assert (digest(record.moves), record.pose_hash) == (moves, poses)


@pytest.mark.parametrize(("seed", "moves"), [(1, "d189c99627"), (2, "5d6ad21b61")])
def test_the_first_three_blocks_on_pybullet(seed, moves):
    record = stacko.play(seed=seed, settings=FIRST_RELEASE | {"limits.max_blocks": 3})
    assert digest(record.moves) == moves


@pytest.mark.parametrize(
    ("engine", "hand", "margin_mm", "force_n"),
    [
        ("pybullet", "human", 12.496, 0.1164),
        ("pybullet", "flick", 12.492, 0.0758),
        ("rapier", "human", 11.827, 0.0847),
        ("rapier", "flick", 12.039, 0.0539),
    ],
)
def test_the_first_block_on_each_simulator(engine, hand, margin_mm, force_n):
    """Changing the friction by 1e-7, as a stand-in for rounding, moves these a tenth as far."""
    moves = {
        "pybullet": ["probe 3a", "probe 3c", "probe 2a", "pull 2a", "place b"],
        "rapier": ["probe 3a", "pull 3a", "place c"],
    }
    short = {"tower.layers": 4, "limits.max_blocks": 1}
    record = stacko.play(seed=1, settings=short | {"physics.engine": engine, "hand.model": hand})
    assert record.moves == moves[engine]
    assert record.log[-1].margin_mm == pytest.approx(margin_mm, abs=0.02)
    assert record.log[-1].force_n == pytest.approx(force_n, abs=0.002)


@pytest.mark.parametrize(("seed", "moves"), [(1, "d2b1a1528c"), (2, "2c9a0f3897")])
def test_card_games(seed, moves):
    assert digest(cards.play(seed=seed, players=["careful", "random", "random"]).moves) == moves
