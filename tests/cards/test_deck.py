import pickle
from collections import Counter

import pytest

from stacko.cards import Card
from stacko.cards.deck import DECK, parse_cards
from stacko.errors import InputError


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
