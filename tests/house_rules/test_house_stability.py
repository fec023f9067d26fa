import json
import sys
from pathlib import Path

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


@pytest.mark.parametrize("flag", [("--rules", ""), ("--set", "rules.house=")])
@pytest.mark.parametrize(("rules", "layers"), [("ThreeDown", 2), ("Loose", 5)])
def test_so_it_does_for_a_typed_tower(cli, family, flag, rules, layers):
    Path("tower.txt").write_text("R1 x G2\n" * 5)
    ran = cli("stability", "tower.txt", flag[0], f"{flag[1]}family:{rules}", "--json")
    in_reach = [f"{layer}{slot}" for layer in range(1, layers + 1) for slot in "abc"]
    assert list(json.loads(ran.out)["pull_margins_mm"]) == in_reach
    assert "no difference" not in ran.err
