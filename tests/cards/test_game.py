"""Played games: agents, what they see, matches and records."""

import pytest

from stacko import cards
from stacko.cards import CardAgent, CardGame, CardMove, CardScenario
from stacko.cards.agents import CarefulCardAgent
from stacko.errors import AgentError, IllegalMoveError


def test_a_seed_repeats_a_game_and_other_agents_get_the_same_deals():
    settings = {"mode": "match", "forget_uno": 0.3}
    first = cards.play(seed=7, settings=settings)
    assert cards.play(seed=7, settings=settings) == first
    assert cards.play(seed=8, settings=settings).moves != first.moves
    other = cards.play(seed=7, players=["random"] * 4, settings=settings)
    assert [r.deck for r in other.rounds[:2]] == [r.deck for r in first.rounds[:2]]


@pytest.mark.parametrize("partners", [False, True])
def test_a_match_stops_when_the_first_side_has_500(partners):
    record = cards.play(seed=2, settings={"mode": "match", "rules.partners": partners})
    totals = [0] * 4
    for played in record.rounds:
        assert max(totals) < 500
        for seat in {played.winner - 1, (played.winner + 1) % 4 if partners else played.winner - 1}:
            totals[seat] += played.score
    assert (record.scores, record.ending) == (totals, "target_score")
    assert record.winners == [seat for seat in (1, 2, 3, 4) if totals[seat - 1] >= 500]
    assert len(record.winners) == 1 + partners
    assert sum(played.length for played in record.rounds) == record.length == len(record.moves)


def test_exactly_the_target_score_wins():
    score = cards.play(seed=2).rounds[0].score
    for target, one_round in ((score, True), (score + 1, False)):
        record = cards.play(seed=2, settings={"mode": "match", "target_score": target})
        assert (len(record.rounds) == 1) == one_round


@pytest.mark.parametrize(("rate", "least", "most"), [(0, 0, 0), (0.3, 0.2, 0.4), (1, 1, 1)])
def test_agents_forget_to_call_at_the_set_rate(rate, least, most):
    class Counting(CarefulCardAgent):
        due = 0

        def act(self, observation):
            move = super().act(observation)
            Counting.due += move.uno
            return move

    settings = {"mode": "match", "target_score": 2000, "forget_uno": rate}
    moves = cards.play(seed=1, players=[Counting(), Counting()], settings=settings).moves
    assert Counting.due > 100
    assert least <= 1 - sum(move.endswith(" uno") for move in moves) / Counting.due <= most
    assert any(move.startswith("catch") for move in moves) == (rate > 0)


class Stalls(CardAgent):
    def act(self, observation):
        return observation.legal_moves[-1]


def test_the_move_limit_ends_a_match_that_nobody_tries_to_win():
    settings = {"mode": "match", "limits.moves": 500}
    record = cards.play(seed=1, players=[Stalls(), Stalls()], settings=settings)
    assert (record.ending, record.length, record.winner, record.winners) == ("limit", 500, None, [])
    assert len(record.rounds) > 1


def test_a_game_refuses_moves_after_its_limit():
    game = CardGame(CardScenario(limits={"moves": 1}), 1)
    game.step("prompt 1")
    assert (game.over, game.legal_moves) == (True, ())
    with pytest.raises(IllegalMoveError, match="over"):
        game.step("draw")


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda seen: 1 / 0, "raised ZeroDivisionError in act"),
        (lambda seen: None, "did not return a move"),
        (lambda seen: "dance", "did not return a move"),
        (lambda seen: CardMove("play"), "write 'play CARD"),
        (lambda seen: CardMove("play", "W", "purple"), "purple"),
        (lambda seen: "pass", "illegal move"),
        (lambda seen: "prompt 2", "only a person"),
        (lambda seen: "catch 1", "only another player"),
    ],
)
def test_a_faulty_agent_is_named(act, message):
    agent = CardAgent()
    agent.act = act
    with pytest.raises(AgentError, match=f"in seat 1 .*{message}"):
        cards.play(seed=1, players=[agent, "random"])
