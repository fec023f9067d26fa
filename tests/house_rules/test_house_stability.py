import json
import sys

import pytest

import stacko


@pytest.mark.parametrize(("rules", "layers"), [("ThreeDown", 2), ("Loose", 5)])
@pytest.mark.parametrize("moves", [0, 1])
def test_stability_lists_the_pulls_that_the_house_rules_put_in_reach(
    cli, capsys, family, rules, layers, moves
):
    scenario = stacko.load_scenario("ideal", {"tower.layers": 5})
    with stacko.Game(scenario, 1, rules=family(rules)) as game:
        game.step("pull 1a")
    game.record().save("game.json")
    del sys.modules["family"]  # it prints as it is imported
    capsys.readouterr()
    ran = cli("stability", "game.json", "--rules", f"family:{rules}", "--move", moves, "--json")
    in_reach = [f"{layer}{slot}" for layer in range(1, layers + 1) for slot in "abc"]
    assert list(json.loads(ran.out)["pull_margins_mm"]) == in_reach[moves:]
