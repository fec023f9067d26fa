"""What holds in every round, whatever the players do."""

import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from stacko import cards
from stacko.cards import CardGame, CardMove, CardRules, CardScenario
from stacko.cards.deck import DECK
from stacko.cards.judge import judge_written
from stacko.errors import IllegalMoveError
from stacko.inputs.cases import WrittenGame
from stacko.rules import Colour

# A seed does not shrink to anything simpler, and trying takes minutes.
quick = settings(
    derandomize=True, max_examples=40, deadline=None, database=None, phases=[Phase.generate]
)
seeds = st.integers(0, 2**32)


def verdict_on(record):
    return judge_written(WrittenGame(record.to_dict(), is_record=True), "the record").verdict


@st.composite
def scenarios(draw):
    players = draw(st.lists(st.sampled_from(["random", "careful"]), min_size=2, max_size=10))
    rules = CardRules(
        draw_two_skips=draw(st.booleans()),
        wild_four=draw(st.sampled_from(["colour", "colour_or_face"])),
        partners=len(players) in (4, 6, 8, 10) and draw(st.booleans()),
        seven_zero=draw(st.booleans()),
    )
    return CardScenario(players=players, rules=rules, forget_uno=draw(st.sampled_from([0, 0.5, 1])))


def all_cards(game):
    piles = game.round.piles
    return sorted(
        card for place in (*game.round.hands, piles.draw, piles.discard) for card in place
    )


def any_move(rng, seen):
    """A well-formed move, legal or not."""
    seat, card = rng.randint(0, len(seen.hand_sizes)), rng.choice(seen.hand)
    colour = rng.choice([None, None, *Colour])
    return rng.choice(
        [
            CardMove("play", card, colour, rng.choice([None, None, seat])),
            CardMove("play", rng.choice(DECK)),
            CardMove(rng.choice(["draw", "pass", "accept", "challenge"])),
            CardMove("colour", colour=Colour.RED),
            CardMove(rng.choice(["catch", "prompt"]), seat=seat),
            CardMove("misplay", card),
        ]
    )


@quick
@given(scenarios(), seeds)
def test_no_card_is_made_or_lost_and_the_legal_moves_are_those_listed(scenario, seed):
    game, rng, deck = CardGame(scenario, seed=seed), random.Random(seed), sorted(DECK)
    while not game.ending and game.length < 400:
        seen = game.observation()
        listed = [str(move).removesuffix(" uno") for move in seen.legal_moves]
        move = any_move(rng, seen) if rng.random() < 0.5 else rng.choice(seen.legal_moves)
        is_listed = str(move).removesuffix(" uno") in listed
        try:
            game.step(move)
        except IllegalMoveError:
            assert not is_listed
            assert game.observation() == seen
        else:
            assert is_listed or move.kind in ("catch", "prompt", "misplay")
        assert all_cards(game) == deck
    assert verdict_on(game.record())["legal"]


@quick
@given(scenarios(), seeds)
def test_every_round_ends_and_its_record_gives_the_same_result(scenario, seed):
    record = cards.play(scenario, seed=seed)
    assert record.ending == "went_out"
    score = record.scores[record.winner - 1]
    expected = {"legal": True, "winner": record.winner, "score": score, "scores": record.scores}
    assert verdict_on(record) == expected


@pytest.mark.parametrize("players", [2, 3, 10])
def test_a_round_ends_even_if_nobody_ever_plays(players):
    game = CardGame(CardScenario(players=["random"] * players), seed=1)
    while not game.ending:
        game.step(game.observation().legal_moves[-1])
    assert (game.ending, game.record().winner, sum(game.scores)) == ("blocked", None, 0)
    assert sum(game.observation().hand_sizes) == 107
