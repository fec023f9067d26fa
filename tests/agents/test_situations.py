import pytest

from stacko.agents.situations import situations
from stacko.game import Scenario
from stacko.rules import Position, parse_tower


def test_a_situation_has_the_margin_of_what_is_left():
    # The mass above layer 1 is half a pitch, or 12.75 mm, from the middle for 2 of its 8 blocks.
    tower = parse_tower("R1 R1 R1\nR1 R1 -\nR1 R1 R1\nR1 R1 R1")
    found = dict(situations(tower, Scenario()))
    assert found[Position(1, 0)].margin * 25 == pytest.approx(12.5 - 2 * 12.75 / 8)
    assert found[Position(1, 1)].margin * 25 == pytest.approx(38 - 2 * 12.75 / 8)
    assert found[Position(1, 1)][:3] == (True, False, 8)
    assert found[Position(3, 0)][:3] == (False, True, 3)
