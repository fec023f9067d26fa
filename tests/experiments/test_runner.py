import random
import signal
import sys
import time
from pathlib import Path

import pytest

import stacko
from stacko.errors import InputError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")
GAMES = 30
PLAN = ("ideal", "--games", GAMES, "--seed", 1, "--sweep", "rules.matching=true,false")


@pytest.fixture(scope="module")
def unbroken():
    sweep = {"rules.matching": [True, False]}
    return stacko.run("ideal", games=GAMES, seed=1, sweep=sweep, workers=1, progress=False)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    # By default it spends the test's time on watching itself.
    idle = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
    with (
        pytest.importorskip("dask").config.set(idle),
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as local,
    ):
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


@pytest.mark.parametrize("back_end", [1, 2, "dask"], indirect=True)
def test_a_run_killed_at_random_resumes_to_the_same_games(start, cli, unbroken, back_end):
    flags = [text for key, value in back_end.items() if value for text in (f"--{key}", value)]
    line, chance, stored = (*PLAN, "--out", "x.sqlite", *flags), random.Random(5), 0
    # The file is written alike by all, so only the cheapest is killed again once it has resumed.
    for _ in range(2 if back_end["workers"] == 1 else 1):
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
    assert 0 < len(stacko.load("x.sqlite").games) < 2 * GAMES
    assert cli("run", *line).code == 0
    assert_same("x.sqlite", unbroken)


def test_a_game_on_a_cluster_ends_with_its_run(start, run, cluster, see_waiters_ended):
    address = cluster.scheduler_address
    players = ("--players", "trouble:Waits,safe", "--time-limit", 0)
    command = start("ideal", *players, "--games", 1, "--out", "x.sqlite", "--scheduler", address)
    command.wait_for(lambda: any(Path().glob("waiting-*")))
    command.kill()
    see_waiters_ended()
    assert run(games=1, scheduler=address, workers=None).moves.equals(run(games=1).moves)


@pytest.mark.parametrize("back_end", [1, 2, "dask"], indirect=True)
def test_an_agent_that_hangs_is_cancelled_or_wanders_spoils_no_other_game(
    run, folder, marked, one_worker, back_end
):
    Path("elsewhere").mkdir()
    agents = ["Cancelled", "Sleeps", *["Wanders"] * ("scheduler" not in back_end)]
    sweep = {"players": [[f"trouble:{agent}", "safe"] for agent in agents]}
    results = run(sweep=sweep, games=3, time_limit_s=0.5, out="x.sqlite", **back_end)
    cancelled, sleeps, *wanders = (games for _, games in results.games.groupby("point"))
    assert list(cancelled["ending"]) == ["agent_error"] * 3
    assert cancelled["error"].str.contains("CancelledError").all()
    lengths = list(run(players="safe,safe", games=3).games["blocks_moved"])
    assert list(sleeps["ending"] == "timeout") == list(sleeps["blocks_moved"].isna()) == marked
    kept = [length for length, hung in zip(lengths, marked, strict=True) if not hung]
    assert list(sleeps["blocks_moved"].dropna()) == kept
    for games in wanders:
        assert (list(games["ending"]), list(games["blocks_moved"])) == (["collapse"] * 3, lengths)
    assert (Path.cwd(), results.path) == (folder, folder / "x.sqlite")
    with pytest.raises(InputError, match="could not be created"):
        run(players="trouble:Unborn,safe", **back_end)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_cancelled_card_agent_fails_its_game_and_no_more(run, one_worker, workers):
    games = run("cards", players=["trouble:Cancelled"] * 2, games=2, workers=workers).games
    assert list(games["ending"]) == ["agent_error"] * 2
    assert "CancelledError" in games["error"][0]


@pytest.mark.parametrize("back_end", [1, 2], indirect=True)
def test_failed_games_are_played_again_only_on_request(run, one_worker, back_end, marked):
    options = {"players": "trouble:Flaky,safe", "games": 3, "out": "x.sqlite", **back_end}
    expected = run(players="safe,safe", games=3)
    assert list(run(**options).games["ending"] == "agent_error") == marked
    Path("mended").touch()
    assert list(run(**options).games["ending"] == "agent_error") == marked
    results = run(**options, retry_failed=True)
    assert results.games["error"].isna().all()
    assert results.moves.equals(expected.moves)


def test_a_game_that_fails_again_keeps_one_set_of_moves(run):
    options = {"players": "trouble:Raises,safe", "out": "x.sqlite"}
    moves = run(**options).moves
    assert run(**options, retry_failed=True).moves.equals(moves)


def test_single_pulls_on_a_cluster_stop_at_the_same_precision(run, cluster):
    settings = {"physics.engine": "ideal", "tower.layers": 4, "pull.blocks_moved": 1}
    plan = {"settings": settings, "games": 200, "precision": 0.1}
    there = run("single-pull", **plan, scheduler=cluster.scheduler_address, workers=None)
    assert there.planned < 200
    assert there.games.equals(run("single-pull", **plan).games)


def test_a_sampled_run_is_the_same_wherever_it_is_extended(run, cluster):
    """A cluster plays in the same worker processes as the pool does."""
    plan = {"sample": {"tower.layers": [3, 6], "blocks.gap_mm": [0.5, 2]}}
    run(**plan, games=7, out="x.sqlite")
    there = run(**plan, games=8, out="x.sqlite", scheduler=cluster.scheduler_address, workers=None)
    assert there.games.equals(run(**plan, games=8).games)
