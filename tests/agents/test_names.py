import threading

import pytest

import stacko
from stacko import Technique, cards
from stacko.agents import BaseAgent, Safe
from stacko.cards.agents import RandomCardAgent
from stacko.env import gym_env
from stacko.errors import InputError


def test_an_object_plays_as_its_name_does_and_a_technique_is_recorded():
    class Tapper(BaseAgent):
        def pull(self, observation):
            return f"pull {observation.state.pullable[0]}", Technique("tap")

    by_name = stacko.play("ideal", seed=2, players=["safe", "safe"])
    assert stacko.play("ideal", seed=2, players=[Safe(), "safe"]) == by_name
    assert stacko.play("ideal", players=[Tapper(), "safe"]).log[0].technique.style == "tap"


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("carful", "did you mean careful"),
        ("no_such_module:Bot", "cannot import no_such_module"),
        ("stacko.agents:Saef", "did you mean Safe"),
        ("collections:Counter", "no act"),
        (Safe, "give an instance"),
    ],
)
def test_what_is_not_an_agent_is_bad_input(player, message):
    with pytest.raises(InputError, match=message):
        stacko.play("ideal", players=[player, "safe"])


@pytest.mark.parametrize(
    ("play", "scenario", "agent", "name"),
    [(stacko.play, "ideal", Safe, "safe"), (cards.play, "cards", RandomCardAgent, "random")],
)
def test_it_plays_as_separate_agents_do_in_a_game_and_in_a_run(play, scenario, agent, name):
    results = stacko.run(scenario, players=[agent()] * 2, games=1, seed=1, workers=1)
    stored = results.record(0)
    assert play(scenario, players=[agent()] * 2, seed=stored.seed).moves == stored.moves
    assert play(scenario, players=[name] * 2, seed=stored.seed).moves == stored.moves


def test_it_may_hold_what_cannot_be_copied():
    agent = Safe()
    agent.lock = threading.Lock()
    expected = stacko.play("ideal", players=["safe"] * 2, seed=1)
    assert stacko.play("ideal", players=[agent] * 2, seed=1).moves == expected.moves


def test_it_plays_as_separate_opponents_do_in_the_environment():
    def opening(opponents):
        single = gym_env(opponents, seat=4)
        single.reset(seed=1)
        return single.game.record().moves

    assert opening([Safe()] * 3) == opening(["safe"] * 3)
