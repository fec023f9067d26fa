"""Agents that misbehave. The `folder` fixture puts this module in a test's working folder."""

import asyncio
import contextlib
import ctypes
import os
import pathlib
import re
import sys
import time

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
            with contextlib.suppress(Exception):
                sum(range(1000))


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
        if not pathlib.Path("exited").exists():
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
        assert pathlib.Path("trouble.py").exists()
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
        assert pathlib.Path("mended").exists()


class OneThread(Safe):
    def pull(self, observation):
        assert os.environ["OPENBLAS_NUM_THREADS"] == "1"
        return super().pull(observation)
