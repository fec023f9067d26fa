import hashlib

from stacko.env import (
    ACTIONS,
    CELL_FEATURES,
    GAME_FEATURES,
    VERSION,
    action_to_move,
    env,
    move_to_action,
)


def test_the_spaces_are_those_of_version_1():
    """If this fails, saved policies would misread the game: make a new version."""
    assert (VERSION, len(ACTIONS), len(CELL_FEATURES), len(GAME_FEATURES)) == (1, 735, 22, 88)
    names = "\n".join((*ACTIONS, *CELL_FEATURES, *GAME_FEATURES))
    assert hashlib.sha256(names.encode()).hexdigest()[:12] == "e90bc3ff2a59"
    first, other = env(), env(10, "pybullet", scenario="die", settings={"tower.layers": 20})
    assert first.observation_space("seat_1") == other.observation_space("seat_10")
    assert first.action_space("seat_1") == other.action_space("seat_10")


def test_every_action_is_one_move_and_back():
    moves = [action_to_move(action, seat=2) for action in range(len(ACTIONS))]
    assert [move_to_action(move) for move in moves] == list(range(len(ACTIONS)))
    assert (move_to_action("pull 3b"), move_to_action("uno 2 red")) == (7, 730)
