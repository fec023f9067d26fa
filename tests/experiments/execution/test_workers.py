import sys
from pathlib import Path

import psutil
import pytest

from stacko.agents import Safe

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can end such a worker")
def test_a_worker_stuck_in_c_dies_with_its_run(start):
    players = ("--players", "trouble:StuckInC,safe")
    command = start("ideal", *players, "--games", 1, "--out", "x.sqlite", "--workers", 2)
    command.wait_for(Path("stuck").exists)
    assert len(command.kill()) == 1


@posix_only
@pytest.mark.parametrize(
    ("agent", "limit_s", "ending"), [("Forks", 1.5, "timeout"), ("ForksAndExits", 30, "crash")]
)
def test_an_agents_own_processes_end_with_its_game(
    run, monkeypatch, see_waiters_ended, agent, limit_s, ending
):
    monkeypatch.setattr("stacko.experiments.execution.workers._ATTEMPTS", 2)
    games = run(players=f"trouble:{agent},safe", games=1, workers=2, time_limit_s=limit_s).games
    assert list(games["ending"]) == [ending]
    see_waiters_ended()


def test_a_worker_that_dies_is_replaced_and_its_game_played_again(run, one_worker):
    before = psutil.Process().children()
    results = run(players="trouble:ExitsOnce,safe", workers=2)
    assert Path("exited").exists()
    assert results.moves.equals(run(players="safe,safe").moves)
    assert psutil.Process().children() == before


def test_a_game_that_always_kills_its_worker_is_stored_as_a_crash(
    run, monkeypatch, one_worker, marked
):
    monkeypatch.setattr("stacko.experiments.execution.workers._ATTEMPTS", 2)
    games = run(players="trouble:Exits,safe", games=3, workers=2).games
    assert list(games["ending"] == "crash") == marked


def test_workers_take_local_classes_survive_prints_and_use_one_thread(run, monkeypatch, one_worker):
    class Local(Safe):
        pass

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    results = run(players=[Local, "trouble:Prints", "trouble:OneThread", "safe"], workers=2)
    assert results.moves.equals(run().moves)
