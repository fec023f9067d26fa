import dataclasses

import numpy as np
import pytest

from stacko.cards import CardMove, CardRules
from stacko.cards.agents import CarefulCardAgent, RandomCardAgent
from stacko.cards.deck import Piles, parse_cards
from stacko.cards.round import Round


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
