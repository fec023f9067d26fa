"""Played games: agents, what they see, matches and records."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

from stacko import cards
from stacko.cards import CardAgent, CardGame, CardMove, CardRules, CardScenario
from stacko.cards.agents import CarefulCardAgent, RandomCardAgent
from stacko.cards.deck import Piles, parse_cards
from stacko.cards.round import Round
from stacko.errors import AgentError, IllegalMoveError, InputError

SAMPLES = Path(__file__).parent.parent / "samples"
RECORD = SAMPLES / "cards-record-v1.json"


def position(hands, *moves, draw="G2 G4 G5 G6", **rules):
    piles = Piles(parse_cards("R1"), parse_cards(draw), list)
    played = Round([parse_cards(hand) for hand in hands.split("|")], piles, CardRules(**rules))
    for move in moves:
        played.step(CardMove.parse(move))
    return played


def choices(seen, method="act", kind=CarefulCardAgent):
    """All that an agent does in one position, over many tries."""
    agent = kind()
    agent.reset(np.random.default_rng(0))
    return {str(getattr(agent, method)(seen)) for _ in range(100)}


@pytest.mark.parametrize(
    ("hands", "expected"),
    [
        ("W W4 R5|Y1 Y2 Y3", {"play R5"}),
        ("W B5 G2 G3|Y1 Y2 Y3", {"play W green"}),
        ("R5 B1 B2 B3|Y1 Y2 Y3", {"play B1"}),
        ("RD B1 B2 B3|Y1 Y2 Y3|Y4", {"play B1"}),
        ("RD B1 B2 B3|Y1|Y2 Y3 Y4", {"play RD"}),
        ("W4 R5 R6|Y1", {"play R6", "play W4 red"}),
        ("R5 B2|Y1", {"play R5 uno"}),
        ("B5 B2|Y1", {"draw"}),
    ],
)
def test_careful_keeps_wilds_follows_its_colour_attacks_and_sometimes_bluffs(hands, expected):
    assert choices(position(hands).observe()) == expected


def test_careful_sometimes_challenges_but_not_a_card_just_drawn():
    assert choices(position("W4 B2 B3|Y1", "play W4 blue").observe()) == {"accept", "challenge"}
    assert choices(position("B2 B3|Y1", "draw", "play W4 blue", draw="W4").observe()) == {"accept"}


def test_careful_swaps_for_the_smallest_hand_and_keeps_a_small_one():
    seen = position("R7 B2 B3 B4|Y1 Y2 Y3|Y4|Y5 Y6", seven_zero=True).observe()
    assert choices(seen) == {"play R7 swap 3"}
    seen = position("R7 R0 R2|Y1 Y2 Y3 Y4 Y5", seven_zero=True).observe()
    assert choices(seen) == {"play R2"}


@pytest.mark.parametrize("kind", [CarefulCardAgent, RandomCardAgent])
def test_agents_catch_opponents_and_never_a_partner(kind):
    played = position("R5 B2|Y1|Y2|Y3", "play R5", partners=True)
    assert choices(played.observe(2), "react", kind) == {"catch 1", "None"}
    assert choices(played.observe(3), "react", kind) == {"None"}


def test_random_makes_every_play_and_draws_only_when_it_must():
    plays = choices(position("R5 B1 B2|Y1").observe(), kind=RandomCardAgent)
    assert plays == {"play R5", "play B1"}
    assert choices(position("B2|Y1").observe(), kind=RandomCardAgent) == {"draw"}


def test_hidden_cards_make_no_difference_to_what_a_seat_sees():
    moves = ("play W4 blue", "accept", "draw")
    one = position("W4 R5 R6|Y1 Y2|B1", *moves, draw="G1 G2 G3 G4 G5 G6")
    other = position("W4 B5 B6|Y1 Y2|W", *moves, draw="G1 G2 G3 G4 B9 B8")
    assert dataclasses.asdict(one.observe(2)) == dataclasses.asdict(other.observe(2))


def test_an_observation_does_not_change_as_play_goes_on():
    played = position("R5 R6 R7|Y1", "play R5")
    seen = played.observe()
    played.step(CardMove("draw"))
    assert (seen.hand, seen.history) == (("Y1",), [(1, CardMove("play", "R5"))])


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


def test_the_version_1_samples_open():
    record = cards.load_record(RECORD)
    assert any(played.refills for played in record.rounds)
    assert record.to_dict() == json.loads(RECORD.read_text())
    verdict = {"legal": True, "winner": record.winner, "score": record.rounds[-1].score}
    assert cards.check(RECORD) == verdict | {"scores": record.scores}
    scenario = cards.load_scenario(SAMPLES / "cards-scenario-v1.toml")
    assert (scenario.mode, scenario.forget_uno, scenario.rules.partners) == ("match", 0.25, True)


def edited(tmp_path, change):
    data = json.loads(RECORD.read_text())
    change(data)
    (tmp_path / "record.json").write_text(json.dumps(data))
    return tmp_path / "record.json"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(version=2), "upgrade stacko"),
        (lambda data: data.update(format="stacko-record"), "not a card record"),
        (lambda data: data.pop("moves"), "moves is missing"),
        (lambda data: data.update(rounds=[]), "the deal is missing"),
        (lambda data: data["rounds"][0].update(deck="R1"), "not the 108 cards"),
        (lambda data: data["rounds"][0].update(dealer=11), "has no seat"),
        (lambda data: [r.update(refills=["W"]) for r in data["rounds"]], "no recorded refill"),
    ],
)
def test_a_damaged_record_is_bad_input(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        cards.check(edited(tmp_path, change))


def test_an_illegal_move_in_a_record_is_found(tmp_path):
    verdict = cards.check(edited(tmp_path, lambda data: data["moves"].append("draw")))
    assert (verdict["legal"], verdict["move"]) == (False, cards.load_record(RECORD).length + 1)


def test_opening_a_record_imports_no_agent(tmp_path, monkeypatch):
    (tmp_path / "card_trap.py").write_text("raise RuntimeError")
    monkeypatch.syspath_prepend(tmp_path)
    path = edited(tmp_path, lambda data: data["settings"].update(players=["card_trap:Agent"] * 10))
    assert cards.load_record(path).players[0] == "card_trap:Agent"
    assert cards.check(path)["legal"]
