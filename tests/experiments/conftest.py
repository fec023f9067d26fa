import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments import runner
from stacko.experiments.execution.workers import play_in_pool
from stacko.experiments.storage.database import reading


@pytest.fixture(autouse=True)
def in_its_own_folder(folder):
    pass


@pytest.fixture
def one_worker(monkeypatch):
    """`workers=2` starts only one process, where it is the process that matters."""
    monkeypatch.setattr(runner, "play_in_pool", lambda job, games, _: play_in_pool(job, games, 1))


@pytest.fixture(scope="session")
def marked():
    """For each of the first three trials of seed 1, whether a `Faulty` agent in seat 1 fails."""
    results = stacko.run("ideal", games=3, seed=1, workers=1, progress=False)
    found = [results.record(game).tower.layers[0][1].face in "12" for game in range(3)]
    assert any(found) and not all(found)
    return found


@pytest.fixture(scope="session")
def games_of():
    """A table of games, which by default are collapses with a seed each."""

    def table_of(**columns):
        table = pd.DataFrame(columns)
        usual = {"seed": range(len(table)), "ending": "collapse", "cause": "dragged"}
        return table.assign(**{name: value for name, value in usual.items() if name not in table})

    return table_of


class Command:
    """A `stacko run` in a process of its own."""

    def __init__(self, *arguments, **options):
        line = [sys.executable, "-m", "stacko", "run", *map(str, arguments)]
        self.log = Path(f"log-{time.monotonic_ns()}")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(line, stdout=log, stderr=log, **options)

    def wait_for(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.025)

    def wait_for_games(self, path, count):
        def stored():
            try:
                with reading(Path(path)) as connection:
                    return connection.execute("SELECT count(*) FROM games").fetchone()[0]
            except InputError:
                return 0

        self.wait_for(lambda: stored() >= count)

    def kill(self):
        """Kill the run alone, with no warning. Its workers must follow."""
        workers = psutil.Process(self.process.pid).children(recursive=True)
        self.process.kill()
        self.process.wait()
        _see_ended(workers)
        return workers


def _see_ended(workers):
    deadline = time.monotonic() + 20
    while survivors := list(filter(_alive, workers)):
        if time.monotonic() > deadline:
            for survivor in survivors:
                survivor.kill()
            pytest.fail("a worker outlived its run")
        time.sleep(0.02)


@pytest.fixture
def see_waiters_ended():
    """Checks that `Waits` did wait, and that each process in which it did so comes to an end."""

    def check():
        pids = [int(path.name.partition("-")[2]) for path in Path().glob("waiting-*")]
        assert pids
        for pid in pids:
            with suppress(psutil.NoSuchProcess):
                _see_ended([psutil.Process(pid)])

    return check


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def start():
    started = []

    def launch(*arguments, **options):
        started.append(Command(*arguments, **options))
        return started[-1]

    yield launch
    for command in started:
        command.process.kill()
        command.process.wait()
