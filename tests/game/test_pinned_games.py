"""Games as the first release played them, to show that a refactoring has changed nothing.

These are the only expected values that come from the program itself. A change that is meant to
alter a game must update them, and say why. PyBullet's poses differ in their last bits between
builds and machines, so only its moves are pinned.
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


@pytest.mark.parametrize(("seed", "moves"), [(1, "d2b1a1528c"), (2, "2c9a0f3897")])
def test_card_games(seed, moves):
    assert digest(cards.play(seed=seed, players=["careful", "random", "random"]).moves) == moves
