"""The deck, the notation, the draw for dealer and the opening card."""

import numpy as np
import pytest

from stacko.cards import Card, CardRules
from stacko.cards.deck import DECK, parse_cards
from stacko.cards.match import RandomShuffler, deal, draw_for_dealer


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
