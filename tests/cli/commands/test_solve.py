import json

import pytest


def test_the_second_player_wins_the_boxed_tower(cli):
    code, out, _ = cli("solve", "--layers", 15, "--json")
    answer = json.loads(out)
    assert (code, answer["first_player_wins"], answer["winner"]) == (0, False, 2)
    assert (answer["winning_pulls"], len(answer["safe_pulls"])) == ([], 42)


def test_a_typed_tower(cli, tmp_path):
    path = tmp_path / "tower.txt"
    path.write_text("R1 x B3\nY4 W -\n")
    code, out, _ = cli("solve", path)
    assert (code, out) == (0, "The first player wins with perfect play.\nWinning pulls: 1a\n")


@pytest.mark.parametrize("arguments", [[], ["tower.txt", "--layers", 3]])
def test_it_takes_a_tower_or_a_number(cli, arguments):
    code, out, err = cli("solve", *arguments)
    assert (code, out) == (2, "")
    assert "either a tower file or --layers" in err
