import json
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import stacko
from stacko.agents import Safe
from stacko.errors import InputError, SolverError
from stacko.experiments.execution import dask_cluster
from stacko.physics.ideal import IdealEngine

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")

GAMES = 60
PLAN = ("ideal", "--games", GAMES, "--seed", 1, "--sweep", "rules.matching=true,false")


@pytest.fixture(scope="module")
def unbroken():
    sweep = {"rules.matching": [True, False]}
    return stacko.run("ideal", games=GAMES, seed=1, sweep=sweep, workers=1, progress=False)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield local


@pytest.fixture
def back_end(request):
    if request.param == "dask":
        return {"scheduler": request.getfixturevalue("cluster").scheduler_address, "workers": None}
    return {"workers": request.param}


def assert_same(path, expected):
    results = stacko.load(path)
    assert list(results.games["game"]) == list(range(results.planned))
    assert results.games[: 2 * GAMES].equals(expected.games)
    assert results.moves[results.moves["game"] < 2 * GAMES].equals(expected.moves)


def marked(results):
    """The games in which the agents of `trouble` misbehave, if they sit first."""
    towers = (results.record(game).tower for game in results.games["game"])
    found = [tower.layers[0][1].face in "12" for tower in towers]
    assert 0 < sum(found) < len(found)
    return found


@pytest.mark.parametrize("back_end", [1, 2, "dask"], indirect=True)
def test_a_run_killed_at_random_resumes_to_the_same_games(start, cli, unbroken, back_end):
    flags = [text for key, value in back_end.items() if value for text in (f"--{key}", value)]
    line, chance, stored = (*PLAN, "--out", "x.sqlite", *flags), random.Random(5), 0
    for _ in range(2):
        command = start(*line, "--games", 10**6)  # so that it cannot end before it is killed
        command.wait_for_games("x.sqlite", stored + 1)
        time.sleep(chance.uniform(0, 0.03))
        workers = command.kill()
        assert bool(workers) == (back_end["workers"] == 2)
        stored = len(stacko.load("x.sqlite").games)
    assert cli("run", *line).code == 0
    assert_same("x.sqlite", unbroken)
    assert [path.name for path in Path().glob("x.*")] == ["x.sqlite"]


@posix_only
def test_a_live_run_can_be_read_refuses_a_second_writer_and_stops_on_ctrl_c(start, cli):
    line = ("ideal", "--games", 10**6, "--out", "x.sqlite", "--workers", 2)
    command = start(*line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    command.wait_for_games("x.sqlite", 5)
    command.process.send_signal(signal.SIGSTOP)  # it keeps its locks, and leaves us the cores
    Path("link.sqlite").symlink_to("x.sqlite")
    second = cli("run", "ideal", "--out", "link.sqlite")
    command.process.send_signal(signal.SIGCONT)
    assert second.code == 2
    assert "another run is writing" in second.err
    assert cli("export", "x.sqlite", "--to", "x.csv").code == 0
    command.process.send_signal(signal.SIGINT)
    assert command.process.wait(60) == 130
    assert "the same command resumes" in command.log.read_text()
    assert "Traceback" not in command.log.read_text()


@posix_only
def test_a_full_disk_loses_nothing(start, cli, unbroken):
    import resource

    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    line = (*PLAN, "--out", "x.sqlite", "--workers", 1)
    command = start(*line, preexec_fn=shrink_disk)
    assert command.process.wait(60) == 1
    assert "make room on the disk" in command.log.read_text()
    assert 0 < len(stacko.load("x.sqlite").games) < GAMES
    assert cli("run", *line).code == 0
    assert_same("x.sqlite", unbroken)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can end such a worker")
def test_a_worker_stuck_in_c_dies_with_its_run(start):
    players = ("--players", "trouble:StuckInC,safe")
    command = start("ideal", *players, "--games", 1, "--out", "x.sqlite", "--workers", 2)
    command.wait_for(Path("stuck").exists)
    assert len(command.kill()) == 1


def test_a_game_on_a_cluster_ends_with_its_run(start, run, cluster, see_waiters_ended):
    address = cluster.scheduler_address
    players = ("--players", "trouble:Waits,safe", "--time-limit", 0)
    command = start("ideal", *players, "--games", 1, "--out", "x.sqlite", "--scheduler", address)
    command.wait_for(lambda: any(Path().glob("waiting-*")))
    command.kill()
    see_waiters_ended()
    assert run(scheduler=address, workers=None).moves.equals(run().moves)


@posix_only
@pytest.mark.parametrize(
    ("agent", "limit_s", "ending"), [("Forks", 1.5, "timeout"), ("ForksAndExits", 30, "crash")]
)
def test_an_agents_own_processes_end_with_its_game(run, see_waiters_ended, agent, limit_s, ending):
    games = run(players=f"trouble:{agent},safe", games=1, workers=2, time_limit_s=limit_s).games
    assert list(games["ending"]) == [ending]
    see_waiters_ended()


@pytest.mark.parametrize("back_end", [1, 2, "dask"], indirect=True)
def test_a_game_that_hangs_is_stored_as_a_timeout(run, back_end):
    expected = run(players="safe,safe", games=3)
    games = run(players="trouble:Sleeps,safe", games=3, time_limit_s=0.5, **back_end).games
    hung = games["ending"] == "timeout"
    assert list(hung) == marked(expected)
    assert games["blocks_moved"][hung].isna().all()
    assert games["blocks_moved"][~hung].equals(expected.games["blocks_moved"][~hung])


@pytest.mark.parametrize("where", ["as on Windows", "in a thread"])
def test_the_time_limit_needs_no_posix_signal(run, monkeypatch, where):
    monkeypatch.delattr(signal, "pthread_kill", raising=False)
    options = {"players": "trouble:Spins,safe", "games": 3, "time_limit_s": 0.3}
    handler = signal.getsignal(signal.SIGINT)
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(run, **options).result() if "thread" in where else run(**options)
    assert list(results.games["ending"] == "timeout") == marked(run(players="safe,safe", games=3))
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_worker_that_dies_is_replaced_and_its_game_played_again(run):
    before = psutil.Process().children()
    results = run(players="trouble:ExitsOnce,safe", workers=2)
    assert Path("exited").exists()
    assert results.moves.equals(run(players="safe,safe").moves)
    assert psutil.Process().children() == before


def test_a_game_that_always_kills_its_worker_is_stored_as_a_crash(run):
    games = run(players="trouble:Exits,safe", games=3, workers=2).games
    assert list(games["ending"] == "crash") == marked(run(players="safe,safe", games=3))


def test_workers_take_local_classes_survive_prints_and_use_one_thread(run, monkeypatch):
    class Local(Safe):
        pass

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    results = run(players=[Local, "trouble:Prints", "trouble:OneThread", "safe"], workers=2)
    assert results.moves.equals(run().moves)


def test_an_agent_that_raises_is_stored_with_its_moves(cli):
    players = ("--players", "trouble:Raises,trouble:Prints", "--sweep", "limits.max_blocks=3,99")
    ran = cli("run", "ideal", *players, "--games", 2, "--out", "x.sqlite", "--workers", 1, "--json")
    assert ran.code == 0
    assert json.loads(ran.out)["endings"] == {"limit": 2, "agent_error": 2}
    assert "2 of the games ended in agent_error" in ran.err
    results = stacko.load("x.sqlite")
    assert "ValueError" in results.games["error"][1]
    assert results.record(1).ending == "unfinished"
    assert results.record(1).blocks_moved >= 6


def test_a_solver_failure_is_no_collapse(cli, monkeypatch):
    def blow_up(*arguments):
        raise SolverError("the step blew up")

    monkeypatch.setattr(IdealEngine, "place", blow_up)
    ran = cli("run", "ideal", "--games", 2, "--out", "x.sqlite", "--workers", 1)
    assert ran.code == 1
    assert "every game failed" in ran.err
    games = stacko.load("x.sqlite").games
    assert list(games["ending"]) == ["solver_error"] * 2
    assert games["toppler"].isna().all()


def test_a_scheduler_that_is_not_there_is_bad_input(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_cluster, "_CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            run(scheduler=address, workers=None, out="x.sqlite")
    assert not Path("x.sqlite").exists()


@pytest.mark.parametrize("back_end", [1, 2, "dask"], indirect=True)
def test_a_cancelled_agent_fails_its_game_and_no_more(run, back_end):
    for scenario in ("ideal", "cards"):
        players = "trouble:Cancelled,trouble:Cancelled"
        games = run(scenario, players=players, games=2, **back_end).games
        assert list(games["ending"]) == ["agent_error"] * 2
        assert "CancelledError" in games["error"][0]
    with pytest.raises(InputError, match="could not be created"):
        run(players="trouble:Unborn,safe", **back_end)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_agent_that_changes_folder_moves_neither_the_run_nor_the_next_game(run, folder, workers):
    Path("elsewhere").mkdir()
    results = run(players="trouble:Wanders,safe", out="x.sqlite", workers=workers)
    assert list(results.games["ending"]) == ["collapse"] * 4
    assert (Path.cwd(), results.path) == (folder, folder / "x.sqlite")


def test_an_agent_that_changes_folder_does_not_move_a_record(cli, folder):
    Path("elsewhere").mkdir()
    assert cli("play", "ideal", "--players", "trouble:Wanders,safe", "--record", "x.json").code == 0
    assert (folder / "x.json").exists()


@pytest.mark.parametrize(
    "line", ["run --workers 1 --games 1 --out x.sqlite", "run --dry-run --games 1", "play"]
)
def test_nothing_that_an_agent_writes_reaches_the_json(line):
    command = [sys.executable, "-m", "stacko", *line.split(), "ideal", "--json"]
    ran = subprocess.run([*command, "--players", "trouble:Shouts,safe"], capture_output=True)
    assert json.loads(ran.stdout)
    assert b"descriptor" in ran.stderr


@pytest.mark.parametrize("back_end", [1, 2], indirect=True)
def test_failed_games_are_played_again_only_on_request(run, back_end):
    options = {"players": "trouble:Flaky,safe", "games": 3, "out": "x.sqlite", **back_end}
    expected = run(players="safe,safe", games=3)
    assert list(run(**options).games["ending"] == "agent_error") == marked(expected)
    Path("mended").touch()
    assert list(run(**options).games["ending"] == "agent_error") == marked(expected)
    results = run(**options, retry_failed=True)
    assert results.games["error"].isna().all()
    assert results.moves.equals(expected.moves)


def test_a_game_that_fails_again_keeps_one_set_of_moves(run):
    options = {"players": "trouble:Raises,safe", "out": "x.sqlite"}
    moves = run(**options).moves
    assert run(**options, retry_failed=True).moves.equals(moves)


def test_a_file_copied_without_its_log_has_games_and_says_what_is_missing(start, cli):
    command = start("ideal", "--games", 10**6, "--out", "x.sqlite", "--workers", 1)
    command.wait_for_games("x.sqlite", 3)
    command.kill()
    shutil.copy("x.sqlite", "copy.sqlite")
    for _ in range(2):  # the first reading leaves an empty log
        assert "copy.sqlite-wal" in cli("export", "copy.sqlite", "--to", "copy.csv").err
    assert Path("copy.csv").read_text().count("\n") >= 2  # the header and a game
    whole = cli("export", "x.sqlite", "--to", "x.csv").err
    assert "of 1,000,000" in whole
    assert "-wal" not in whole


def test_single_pulls_on_a_cluster_stop_at_the_same_precision(run, cluster):
    settings = {"physics.engine": "ideal", "pull.blocks_moved": 9}
    plan = {"settings": settings, "games": 200, "precision": 0.1}
    there = run("single-pull", **plan, scheduler=cluster.scheduler_address, workers=None)
    assert there.planned < 200
    assert there.games.equals(run("single-pull", **plan).games)


@pytest.mark.parametrize("back_end", [2, "dask"], indirect=True)
def test_a_sampled_run_is_the_same_wherever_it_is_extended(run, back_end):
    plan = {"sample": {"tower.layers": [3, 6], "blocks.gap_mm": [0.5, 2]}}
    run(**plan, games=3, out="x.sqlite")
    assert run(**plan, **back_end, games=8, out="x.sqlite").games.equals(run(**plan, games=8).games)
