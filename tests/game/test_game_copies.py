import copy
import pickle

import pytest

import stacko
from stacko.agents import Table
from stacko.errors import StackoError

SMALL = {"tower.layers": 4}
KINDS = {
    "human": {},
    "no shortcuts": {"physics.shortcuts": False, "tower.layers": 3},
    "ideal": {"physics.engine": "ideal"},
}
SLIDE = stacko.Technique("slide")
WAYS = [stacko.Game.copy, copy.copy, lambda game: pickle.loads(pickle.dumps(game))]


def begun(settings, moves=2):
    game = stacko.Game(stacko.load_scenario("classic", SMALL | settings), seed=1)
    table = Table(game)
    for _ in range(moves):
        if not game.over:
            table.advance()
    return game


def go_on(game):
    table = Table(game)
    for _ in range(2):
        if not game.over:
            table.advance()
    return game.record().to_dict()


@pytest.mark.parametrize("settings", KINDS.values(), ids=KINDS)
def test_every_kind_of_copy_plays_on_exactly_as_an_uncopied_game_does(settings):
    game, expected = begun(settings), go_on(begun(settings))
    game.on_frame = lambda frame: None
    for twin in [way(game) for way in WAYS]:
        assert twin.on_frame is None
        assert go_on(twin) == expected
    assert go_on(game) == expected


def test_a_pull_in_a_copy_leaves_the_original_alone():
    game, uncopied = (begun({}, moves=0) for _ in "ab")
    with copy.deepcopy(game) as twin:
        twin.step("pull 2a")
    assert game.step("probe 2b") == uncopied.step("probe 2b")


def test_a_seed_gives_the_same_tower_and_fresh_errors():
    game = begun({}, moves=0)
    twins = [game.copy(seed=seed) for seed in (5, 5, 6)]
    assert all(twin.record().pose_hash == game.record().pose_hash for twin in twins)
    first, again, other = (twin.step("pull 2a") for twin in twins)
    assert first == again and first.force_n != other.force_n


@pytest.fixture(params=KINDS.values(), ids=KINDS)
def untouched(request, with_loose):
    """The shortest tower that a block can be pulled from, and 1a is loose."""
    settings = request.param | with_loose("R1 R2 R3\nG1 G2 G3", "1a") | {"tower.layers": 15}
    return stacko.Game(stacko.load_scenario("classic", settings), seed=1)


def test_a_copy_in_the_middle_of_a_move_is_refused(untouched):
    def try_to_copy(frame):
        with pytest.raises(StackoError, match="middle of a move"):
            game.copy()
        refused.append(frame)

    game, refused = untouched, []
    game.on_frame = try_to_copy
    game.step("pull 1a", SLIDE)
    game.step("place b")
    assert refused


def test_an_interrupted_move_says_how_to_go_on(untouched):
    def interrupt(frame):
        raise KeyboardInterrupt

    game, uninterrupted = untouched, untouched.copy()
    game.on_frame = interrupt
    with pytest.raises(KeyboardInterrupt):
        game.step("pull 1a", SLIDE)
    game.on_frame = None
    with pytest.raises(StackoError, match=r"interrupted.*game\.record\(\)\.game\(\)"):
        game.step("pull 1a", SLIDE)
    assert game.record().game().step("pull 1a", SLIDE) == uninterrupted.step("pull 1a", SLIDE)
    game.close()


def test_an_environment_is_copied_with_its_game():
    env = stacko.env.gym_env(settings=SMALL)
    env.reset(seed=1)
    action = int(env.unwrapped.action_masks().argmax())
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    assert len({repr(twin.step(action)) for twin in twins}) == 1
