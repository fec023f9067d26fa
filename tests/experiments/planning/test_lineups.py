import pytest

from stacko.agents import Random, Safe
from stacko.errors import InputError


def test_agents_from_python_are_copied_for_each_game(run):
    class Tires(Safe):
        pulls = 0

        def pull(self, observation):
            self.pulls += 1
            assert self.pulls <= observation.blocks_moved + 1
            return super().pull(observation)

    results = run(players=["mine", Random], agents={"mine": Tires()})
    assert set(results.games["seating"]) == {"mine,random"}
    assert set(results.games["ending"]) == {"collapse"}


def test_two_unlike_objects_cannot_share_a_name(run):
    class Bold(Safe):
        def __init__(self, nerve):
            self.nerve = nerve

    with pytest.raises(InputError, match="two different agents"):
        run(players=[Bold(1), Bold(2)])
