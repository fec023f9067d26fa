import pytest

from stacko.experiments import dry_run


def test_a_dry_run_counts_and_writes_nothing(cli, folder):
    before = set(folder.iterdir())
    ran = cli("run", "rule-options", "--games", 7, "--dry-run", "--out", "x.sqlite")
    assert ran.code == 0
    assert "42 games" in ran.out
    assert "Estimated time: about" in ran.out
    assert set(folder.iterdir()) == before


def test_a_dry_run_says_that_its_games_failed(cli):
    ran = cli("run", "ideal", "--players", "trouble:Raises,safe", "--games", 1, "--dry-run")
    assert "1 of the 1 games timed failed" in ran.err
    assert "ValueError" in ran.err


@pytest.mark.parametrize(("limit_s", "fails"), [(0, False), (60, False), (0.1, True)])
def test_a_dry_run_fails_a_slow_game_only_if_the_run_would(cli, monkeypatch, limit_s, fails):
    monkeypatch.setattr(dry_run, "_LONGEST_GAME_S", 0.2)
    line = ("ideal", "--players", "trouble:Waits,safe", "--games", 1, "--time-limit", limit_s)
    ran = cli("run", *line, "--dry-run")
    assert ("failed" in ran.err) == fails
    assert ("Estimated time: over" in ran.out) == (not fails)
