import html
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import stacko
from stacko.errors import InputError
from stacko.experiments.storage.database import reading

AGENTS = '''
import asyncio, ctypes, os, pathlib, re, sys, time
from stacko.agents import Safe

def marked(observation):
    """True in about a third of the games, and in the same ones wherever they are played."""
    block = observation.state.tower.layers[0][1]
    return observation.blocks_moved == 0 and block is not None and block.face in "12"

class Raises(Safe):
    def pull(self, observation):
        if observation.blocks_moved >= 6:
            raise ValueError("<b>no</b>")
        return super().pull(observation)

class Faulty(Safe):
    def pull(self, observation):
        if marked(observation):
            self.fault()
        return super().pull(observation)

class Sleeps(Faulty):
    def fault(self):
        time.sleep(60)

class Spins(Faulty):
    def fault(self):
        while True:
            try:
                sum(range(1000))
            except Exception:
                pass

class StuckInC(Safe):
    def pull(self, observation):
        pathlib.Path("stuck").touch()
        re.match("(a+)+b", "a" * 99)

class Waits(Safe):
    def pull(self, observation):
        # Beside this module, because a Dask worker has a folder of its own.
        pathlib.Path(__file__).with_name(f"waiting-{os.getpid()}").touch()
        time.sleep(600)

class Forks(Safe):
    def pull(self, observation):
        if not os.fork():
            Waits().pull(observation)
            os._exit(0)
        while not list(pathlib.Path().glob("waiting-*")):
            time.sleep(0.01)
        self.fault()

    def fault(self):
        time.sleep(600)

class ForksAndExits(Forks):
    def fault(self):
        os._exit(3)

class Exits(Faulty):
    def fault(self):
        os._exit(3)

class ExitsOnce(Faulty):
    def fault(self):
        if not os.path.exists("exited"):
            pathlib.Path("exited").touch()
            os._exit(3)

class Prints(Safe):
    def reset(self, rng):
        print("hello")
        super().reset(rng)

class Shouts(Safe):
    def reset(self, rng):
        os.write(1, b"descriptor")
        sys.__stdout__.write("buffer")
        if os.name == "posix":
            ctypes.CDLL(None).printf(b"compiled")
        super().reset(rng)

class Wanders(Safe):
    def reset(self, rng):
        assert os.path.exists("trouble.py")
        os.chdir("elsewhere")
        super().reset(rng)

class Cancelled:
    def act(self, observation):
        raise asyncio.CancelledError

class Unborn:
    def __init__(self):
        raise asyncio.CancelledError

class Flaky(Faulty):
    def fault(self):
        assert os.path.exists("mended")

class OneThread(Safe):
    def pull(self, observation):
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        return super().pull(observation)
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which has the module `trouble`."""
    (tmp_path / "trouble.py").write_text(AGENTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


@pytest.fixture
def run():
    """`stacko.run` on the ideal engine, in this process."""

    def quietly(scenario="ideal", **options):
        usual = {"games": 4, "seed": 1, "progress": False}
        return stacko.run(scenario, **usual | {"workers": 1} | options)

    return quietly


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
            time.sleep(0.01)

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


@pytest.fixture
def page(monkeypatch):
    """A report's HTML. Its plots are drawn, but not saved, which is what takes the time."""
    monkeypatch.setattr("stacko.views.report.figures._address", lambda canvas: "")

    def write(results):
        stacko.views.write_report(results, "report.html")
        return html.unescape(Path("report.html").read_text(encoding="utf-8"))

    return write
