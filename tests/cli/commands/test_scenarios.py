import re


def test_scenarios_are_listed(cli):
    assert re.search("^classic +Four careful", cli("scenarios").out, re.MULTILINE)
    assert "did you mean classic" in cli("scenarios", "clasic").err
