import pytest

from stacko.advice import advise, joined_game
from stacko.rules import RuleOptions, State, parse_tower

pytestmark = pytest.mark.usefixtures("round_weights")


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("draw_two", ["chain", "colour", "any"])
@pytest.mark.parametrize("last", ["RD", "RS", "RR", "R1"])
def test_a_joined_game_is_the_played_one(players, draw_two, last):
    rules = RuleOptions(draw_two=draw_two)
    played = State.start(parse_tower(f"Y3 Y3 Y3\n{last} B3 R2\nGD YS BR\nRS G1 B2"), players, rules)
    played = played.apply("pull 3a").apply("place b")
    joined = joined_game(played.tower, players=players, last=last, rules=rules)
    assert (joined.to_move, joined.owed, joined.pullable) == (1, played.owed, played.pullable)
    scores = [[pull.score for pull in advise(state).pulls] for state in (joined, played)]
    assert scores[0] == pytest.approx(scores[1])
