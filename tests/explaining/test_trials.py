import stacko
from stacko import Technique
from stacko.explaining import Tried
from stacko.explaining.trials import other_ways
from stacko.game.observation import Touch
from stacko.physics import Feel


def test_a_block_is_an_evident_choice_only_once_it_has_been_felt():
    scenario = stacko.load_scenario("classic", {"tower.layers": 4, "rules.matching": False})
    with stacko.Game(scenario, seed=1) as game:
        seen = game.observation()
    last, other = Tried(stacko.Move.parse("pull 2a"), Technique()), stacko.Move.parse("pull 2c")

    def is_evident(seen):
        return next(way.evident for way in other_ways(seen, last) if way.move == other)

    touch = Touch(Feel(True, 0.03, 2.0, 0.0), 0, False)
    assert not is_evident(seen)
    assert is_evident(seen._replace(touches=((other.position, touch),)))
