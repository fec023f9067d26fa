import re

from stacko.rules import parse_tower
from stacko.views.terminal.tower import tower_text


def test_a_tall_tower_folds_into_columns():
    lines = tower_text(parse_tower("R1 - W\n" * 5), max_rows=3).plain.splitlines()
    assert [re.findall(r"\b\d\b", line) for line in lines] == [["3"], ["2", "5"], ["1", "4"], []]
