import numpy as np
import pytest

import stacko
from stacko import advice, cards, lab, solver, stability
from stacko.errors import InputError
from stacko.rules import Move, State, parse_tower, read_tower

TOWER = parse_tower("R1 G2 B3\nR1 G2 B3\nY1 Y2 Y3")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: State.start("R1 G2 B3", 3), "tower must be a Tower, .*parse_tower"),
        (lambda: State.start(TOWER, 2.5), "players must be a whole number, not 2.5"),
        (lambda: State.start(TOWER, 3, "die"), "rules must be a RuleOptions or a class or None"),
        (lambda: State.start(TOWER, 3, {"maching": False}), "did you mean matching"),
        (lambda: State.start(TOWER, 3, last_block="R1"), "last_block must be a Block"),
        (lambda: State.start(TOWER, 3).check(3), "not a move"),
        (lambda: Move.parse(3), "text must be text"),
        (lambda: parse_tower(b"R1 G2 B3"), "text must be text"),
        (lambda: read_tower(3), "path must be text or a path"),
        (lambda: solver.solve("3"), "a Tower or a whole number"),
        (lambda: lab.rest(TOWER, "1"), "seconds must be a number"),
        (lambda: stacko.lab.rest(stacko.Game("ideal")), r"an Arrangement, .*game\.arrangement"),
        (lambda: advice.advise(TOWER), "state must be a State"),
        (lambda: stacko.Game(TOWER), "Game: scenario must be"),
        (lambda: stacko.Game("ideal", np.array(3.5)), "seed must be a whole number"),
        (lambda: stacko.Game("ideal").observation("1"), "no seat '1'"),
        (lambda: stacko.play("ideal", players=3), "players must be a list"),
        (lambda: stacko.play("ideal", settings="a=1"), "settings must be a dict"),
        (lambda: stacko.load_record(None), "path must be text or a path"),
        (lambda: stability.analyse("R1 G2 B3"), "parse_tower"),
        (lambda: stacko.load(3), "path must be text or a path"),
        (lambda: stacko.run("ideal", out=3), "out must be text or a path"),
        (lambda: stacko.run("ideal", sweep={"players": np.array(3)}), "must be a list, not 3"),
        (lambda: cards.CardGame(3), "CardGame: scenario must be"),
        (lambda: stacko.load_scenario("ideal", {"blocks.friction": np.True_}), "must be a number"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_dict_stands_for_a_table_of_settings():
    assert State.start(TOWER, 3, {}) == State.start(TOWER, 3)
    assert State.start(TOWER, np.array(3), {"edition": "die"}).phase == "roll"


@pytest.mark.parametrize("wrap", [np.array, lambda value: np.array(value)[()]])
def test_numpy_scalars_are_settings(wrap):
    plain = {"blocks.friction": 0.4, "players": 3, "rules.matching": False, "name": "mine"}
    wrapped = {key: wrap(value) for key, value in plain.items()}
    given, wanted = (stacko.load_scenario("ideal", settings) for settings in (wrapped, plain))
    assert given.model_dump_json() == wanted.model_dump_json()
