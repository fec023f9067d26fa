import pytest

import stacko
from stacko import Move, Position
from stacko.agents import Safe
from stacko.errors import AgentError


class Scripted:
    def __init__(self, answer, reaction=None):
        self.answer, self.reaction = answer, reaction

    def act(self, observation):
        if isinstance(self.answer, BaseException):
            raise self.answer
        return self.answer

    def react(self, observation):
        return self.reaction


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("pull 15a", "illegal move, pull 15a: .*highest complete layer"),
        ("jump", "did not return a move"),
        (None, "did not return a move"),
        (Position(1, 0), "did not return a move"),
        (Move("pull"), "did not return a move"),
        (Move("place", slot=7), "did not return a move"),
        (("pull 1a", "tap"), "in place of a Technique"),
        (ZeroDivisionError("oops"), "raised ZeroDivisionError in act: oops .*line"),
        (SystemExit(0), "raised SystemExit"),
    ],
)
def test_a_faulty_agent_is_named(answer, message):
    with pytest.raises(AgentError, match=f"Scripted in seat 1 .*{message}"):
        stacko.play("ideal", seed=0, players=[Scripted(answer), "safe"])


def test_an_agent_cannot_call_uno_for_another_seat():
    players = [Scripted("straighten two-handed"), Scripted(None, "uno 3 red"), "safe"]
    with pytest.raises(AgentError, match="seat 2 reacted with uno 3 red"):
        stacko.play("ideal", seed=0, players=players)


def test_an_agent_that_dawdles_cannot_stall_a_game():
    class Dawdler(Safe):
        def act(self, observation):
            return "switch" if observation.free_moves_left else super().act(observation)

    settings = {"limits.free_moves": 3, "tower.layers": 4}
    record = stacko.play("ideal", seed=0, players=[Dawdler(), Dawdler()], settings=settings)
    assert record.moves[:3] == ["switch"] * 3
    assert record.ending == "collapse"
