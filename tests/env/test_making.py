import sys

import pytest

from stacko.env import env, gym_env
from stacko.errors import InputError, MissingExtraError

SMALL = {"tower.layers": 3}


def test_the_defaults_and_what_overrides_them():
    def settled(table):
        table.reset(seed=1)
        table.close()
        return len(table.agents), table.game.scenario.physics.engine, table.game.tower.height

    assert settled(env()) == (4, "ideal", 15)
    assert settled(env(scenario="solo", settings=SMALL)) == (3, "pybullet", 3)
    assert settled(env(2, "ideal", scenario="solo")) == (2, "ideal", 15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 11}, "2 to 10"),
        ({"players": "safe,safe"}, "number of seats"),
        ({"engine": "mujoco"}, "pybullet"),
        ({"settings": {"tower.layers": 21}}, "room for 60 blocks"),
        ({"render_mode": "svg"}, "rgb_array"),
        ({"on_illegal": "ignore"}, "forfeit"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        env(**options)


@pytest.mark.parametrize("make", [env, gym_env])
def test_a_missing_extra_gives_the_install_line(monkeypatch, make):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[env\]"'):
        make()
