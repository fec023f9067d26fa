"""The deck, the notation, the draw for dealer and the opening card."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.cards import Card, CardMove, CardRules
from stacko.cards.deck import CARDS, DECK, parse_cards
from stacko.cards.match import RandomShuffler, deal, draw_for_dealer
from stacko.errors import InputError
from stacko.rules import Colour

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def test_the_deck_is_the_boxed_one():
    faces = "0" + "123456789SRD" * 2
    boxed = [colour + face for colour in "RYGB" for face in faces] + ["W", "W4"] * 4
    assert Counter(DECK) == Counter(boxed)
    assert len(DECK) == 108
    assert sum(card.points for card in DECK) == 4 * (2 * 45 + 6 * 20) + 8 * 50


def test_a_card_keeps_its_identity_through_pickling():
    assert pickle.loads(pickle.dumps(Card("w4"))) is Card("W4")


@pytest.mark.parametrize("token", ["R10", "P5", "R", "W2", "RW", "5R"])
def test_an_unknown_card_is_named(token):
    with pytest.raises(InputError, match=f"unknown card '{token}'"):
        parse_cards(f"R1 {token}")


def test_moves_are_read_as_people_type_them():
    assert CardMove.parse("  Play w4  BLUE Uno! ") == CardMove("play", "W4", Colour.BLUE, uno=True)
    assert CardMove.parse("color Red") == CardMove("colour", colour=Colour.RED)


@pytest.mark.parametrize(
    "text",
    ["", "uno", "play", "play W purple", "play R7 swap", "draw 2", "catch", "catch me", "colour"],
)
def test_a_move_that_cannot_be_read_is_bad_input(text):
    with pytest.raises(InputError, match="cannot read"):
        CardMove.parse(text)


@quick
@given(
    st.sampled_from(list(CARDS.values())),
    st.none() | st.sampled_from(Colour),
    st.none() | st.integers(0, 99),
    st.booleans(),
)
def test_plays_round_trip(card, colour, seat, uno):
    move = CardMove("play", card, colour, seat, uno)
    assert CardMove.parse(str(move)) == move


WORDS = ["play", "catch", "misplay", "colour", "draw", "R7", "W", "red", "swap", "2", "uno"]


@quick
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=5).map(" ".join))
def test_any_text_is_a_move_or_bad_input(text):
    try:
        move = CardMove.parse(text)
    except InputError:
        return
    assert CardMove.parse(str(move)) == move


@pytest.mark.parametrize(
    ("draws", "dealer"),
    [
        (["R3 B9 G5"], 2),
        (["W4 RD G1"], 3),
        (["R8 B2 G8", "Y1 Y4 Y9"], 3),  # seat 2 is out of the second draw
        (["R0 RS W", "R5 B5 Y1", "R2 R1"], 1),
    ],
)
def test_the_highest_number_deals_and_ties_draw_again(draws, dealer):
    decks = map(parse_cards, draws)
    assert draw_for_dealer(3, lambda: next(decks)) == dealer
    assert next(decks, None) is None


class Stacked:
    """Seat 2 deals, and turns up `top`."""

    refill = list

    def __init__(self, top):
        self.top = Card(top)

    def new_deal(self, players):
        deck = list(DECK)
        deck.remove(self.top)
        deck.insert(7 * players, self.top)
        return 2, deck


@pytest.mark.parametrize(
    ("top", "players", "rules", "to_move", "sizes"),
    [
        ("B5", 4, {}, 3, [7, 7, 7, 7]),
        ("BS", 4, {}, 4, [7, 7, 7, 7]),
        ("BR", 4, {}, 2, [7, 7, 7, 7]),
        ("BD", 4, {}, 4, [7, 7, 9, 7]),
        ("BD", 4, {"draw_two_skips": False}, 3, [7, 7, 9, 7]),
        ("W", 4, {}, 3, [7, 7, 7, 7]),
        ("B5", 2, {}, 1, [7, 7]),
        ("BS", 2, {}, 2, [7, 7]),
        ("BR", 2, {}, 2, [7, 7]),
        ("BD", 2, {}, 2, [9, 7]),
    ],
)
def test_the_opening_card_applies_to_the_dealers_left(top, players, rules, to_move, sizes):
    seen = deal(players, CardRules(**rules), Stacked(top)).observe()
    assert (seen.to_move, list(seen.hand_sizes)) == (to_move, sizes)
    assert seen.direction == (-1 if top == "BR" else 1)
    assert (seen.phase, seen.colour) == (("colour", None) if top == "W" else ("turn", "blue"))


@pytest.mark.parametrize("top", ["B0", "B7"])
def test_an_opening_zero_or_seven_moves_no_hands(top):
    hands = deal(3, CardRules(seven_zero=True), Stacked(top)).hands
    assert hands == [list(DECK[start:21:3]) for start in (1, 2, 0)]


def test_an_opening_wild_four_goes_back_and_every_seat_gets_to_deal():
    shuffler = RandomShuffler(np.random.default_rng(0))
    deals = [shuffler.new_deal(10) for _ in range(500)]  # 1 in 27 first turns up a W4
    assert all(deck[70] != "W4" and sorted(deck) == sorted(DECK) for _, deck in deals)
    assert {dealer for dealer, _ in deals} == set(range(1, 11))
