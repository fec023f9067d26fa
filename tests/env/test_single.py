"""The Gymnasium environment, and a policy's way from there to a seat at the table."""

import importlib
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv

import stacko
from stacko.agents import Safe
from stacko.env import ACTIONS, PolicyAgent, env, gym_env
from stacko.errors import AgentError, InputError, StackoError

TWO_BLOCKS = {"limits.max_blocks": 2}


def fixed_policy(observation):
    """Any legal action, fouls and calls included, as a function of every value observed."""
    legal = np.flatnonzero(observation["action_mask"])
    weights = np.arange(len(observation["observation"]))
    return legal[int(observation["observation"].astype(float) @ weights) % len(legal)]


class Fouler(Safe):
    def pull(self, observation):
        return super().pull(observation)._replace(two_handed=True)


@pytest.fixture
def example(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    monkeypatch.chdir(tmp_path)
    yield importlib.import_module("examples.train_policy")
    del sys.modules["examples.train_policy"], sys.modules["examples"]


def test_gymnasiums_own_check():
    check_env(gym_env(), skip_render_check=True)


def test_games_with_and_without_a_winner_can_end_together_in_a_vector():
    # The learner's lowest block is fatal. Only in seat 2 has anybody placed a block before it.
    settings = {"tower.start": "R1 R1 R1\nR1 R1 R1\n- R1 -"}
    vector = SyncVectorEnv([partial(gym_env, ["safe"], seat=n, settings=settings) for n in (2, 1)])
    vector.reset(seed=0)
    _, rewards, terminated, _, info = vector.step([ACTIONS.index("pull 1b")] * 2)
    assert (rewards.tolist(), terminated.tolist()) == ([-1, -1], [True, True])
    assert (info["winner"].tolist(), info["toppler"].tolist()) == ([1, 0], [2, 1])


@pytest.mark.parametrize(
    "settings",
    [
        {"physics.engine": "ideal"},
        {"physics.engine": "pybullet", "tower.layers": 3, "limits.free_moves": 2, **TWO_BLOCKS},
    ],
    ids=["ideal", "pybullet"],
)
def test_a_seated_policy_plays_the_game_that_it_would_in_the_environment(settings):
    def opening_with_a_foul():
        opening = [ACTIONS.index("uno red"), ACTIONS.index("straighten two-handed")]
        return lambda observation: opening.pop() if opening else fixed_policy(observation)

    table, policy = env(3, settings=settings), opening_with_a_foul()
    table.reset(seed=2)
    while not table.game.over:
        table.step(policy(table.last()[0]))
    table.close()
    policy = opening_with_a_foul()
    record = stacko.play(seed=2, players=[PolicyAgent(policy) for _ in range(3)], settings=settings)
    assert record.log == table.game.record().log
    assert any(entry.move.kind == "uno" for entry in record.log)


@pytest.mark.parametrize("seed", range(6))
def test_the_single_seat_plays_the_game_that_it_would_at_a_table(seed):
    single = gym_env([Fouler(), "safe"], seat=2, on_illegal="raise")
    observation, info = single.reset(seed=seed)
    over = False
    while not over:
        assert (single.action_masks() == observation["action_mask"]).all()
        observation, reward, over, _, info = single.step(fixed_policy(observation))
    record = stacko.play("ideal", seed=seed, players=[Fouler(), PolicyAgent(fixed_policy), "safe"])
    assert single.game.record().log == record.log
    assert reward == (record.winner == 2) - (record.toppler == 2)
    assert (info["seat"], info["winner"]) == (2, record.winner)
    with pytest.raises(StackoError, match="reset"):
        single.step(0)


def test_the_seat_is_drawn_and_always_has_a_move():
    single = gym_env(["random"] * 3, settings={"tower.layers": 3})
    starts = [single.reset(seed=seed) for seed in range(30)]
    assert {info["seat"] for _, info in starts} == {1, 2, 3, 4}
    assert all(observation["action_mask"].any() for observation, _ in starts)


def test_a_seat_that_is_never_reached_is_an_error():
    with pytest.raises(InputError, match="before the learner had a move"):
        gym_env(["safe"], seat=2, settings={"tower.start": "R1 R1 R1\n- R1 -"}).reset(seed=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seat": 5}, "1 to 4"),
        ({"opponents": []}, "2 to 10"),
        ({"opponents": "saef"}, "safe"),
        ({"opponents": 3}, "a list"),
        ({"opponents": Safe()}, "a list"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        gym_env(**options)


def test_a_policy_that_ignores_its_mask_is_named():
    stubborn = PolicyAgent(lambda _: ACTIONS.index("place a"))
    with pytest.raises(AgentError, match=r"seat 1.*place a.*not in the mask"):
        stacko.play("ideal", seed=0, players=[stubborn, "safe"])


def test_the_example_learns_and_takes_a_seat_on_the_physics(example, cli, capsys, with_loose):
    example.main(["--games", "100"])
    capsys.readouterr()
    # Knowing nothing, it would pass over a safe block in nearly every game.
    records = [stacko.play("ideal", seed=n, players=[example.Learned(), "safe"]) for n in range(10)]
    assert {record.cause for record in records} == {"no_safe_block"}
    # The only safe blocks are loose.
    settings = with_loose("R1 R2 R3\nR1 R2 -\nR1 R2 -", "1a", "2a") | TWO_BLOCKS
    measured = settings.pop("blocks.measured")
    pandas.DataFrame(measured).to_csv("set.csv", index=False)
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    flags += ["--set=blocks.measured=set.csv", "--set=hand.max_speed_mm_s=150"]
    ran = cli(
        "play", "--players", "examples.train_policy:Learned,careful", *flags, "--seed=1", "--json"
    )
    assert json.loads(ran.out)["blocks_moved"] > 1
    assert json.loads(ran.out)["sim_seconds"] > 0
