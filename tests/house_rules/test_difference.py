import tomllib
from pathlib import Path

import pytest

from stacko.cases import find_difference, judge_case


@pytest.mark.parametrize(
    ("name", "key", "moves"),
    [
        ("NoBlue", "pullable", 0),
        ("ThreeDown", "in_reach", 0),
        ("FromTheRight", "slots", 1),  # a block must be in hand
        ("FoursOweThree", "owed", 2),  # and here it must be placed
    ],
)
def test_the_case_is_as_short_as_can_be_and_tells_the_rules_apart(family, name, key, moves):
    text = find_difference("standard", family(name), games=40, seed=0)
    case = tomllib.loads(text)
    assert (len(case["moves"]), case["rules"]["house"]) == (moves, f"family:{name}")
    assert len(case["tower"].splitlines()) <= 4
    Path("case.toml").write_text(text)
    assert judge_case("case.toml", family(name)).passed
    assert key in judge_case("case.toml", "standard").differences


@pytest.mark.parametrize("option", ["no_match=lose", "draw_two=colour", "matching=false"])
def test_the_command_compares_options_and_repeats_with_its_seed(family, cli, option):
    command = ["diff", "family:NoBlue", f"family:NoBlue,{option}", "--games", 60, "--seed", 3]
    assert cli(*command, "--to", "case.toml").code == 0
    text = Path("case.toml").read_text()
    assert cli(*command).out == text
    assert judge_case("case.toml", "family:NoBlue").passed
    Path("other.toml").write_text(text.replace(f"\n{option.split('=')[0]} = ", "\n# "))
    assert not judge_case("other.toml", "family:NoBlue").passed


def test_a_rule_for_penalties_alone_is_found(family):
    class FreePenalty(family("HouseRules")):
        def fits(self, state, block):
            return state.penalty_left > 0 or super().fits(state, block)

    moves = tomllib.loads(find_difference("standard", FreePenalty, games=20, seed=0))["moves"]
    assert moves[0].endswith("two-handed") and moves[1].startswith("uno")


def test_rules_that_agree_leave_no_file(family, cli):
    ran = cli("diff", "standard", "draw_two=chain", "--games", 3, "--to", "case.toml")
    assert (ran.code, "agreed throughout 3 games" in ran.err) == (1, True)
    assert not Path("case.toml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no_mach=lose"], "did you mean no_match"),
        (["family:NoBlue,family:Loose"], "one class"),
        (["family:NoBlue", "--players", 1], "2 to 10 players"),
        (["family:NoBlue", "--games", 0], "games must be from 1"),
        (["family:NoBlue", "--to", "family.py"], "is not replaced"),
        (["family:Raises", "--games", 1, "--seed", 0], "too tall"),
    ],
)
def test_bad_input(family, cli, arguments, message):
    ran = cli("diff", "standard", *arguments)
    assert (ran.code, ran.out, message in ran.err) == (2, "", True)
