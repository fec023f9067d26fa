import io
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from stacko.cli import main
from stacko.rules import parse_tower

settings.register_profile("stacko", derandomize=True, deadline=None, database=None)
settings.load_profile("stacko")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `stacko` command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def with_loose():
    """The settings of a typed tower in which these blocks are too thin to bear any load.

    A test that needs a pull to succeed takes one of them, so that it does not rest on a seed.
    """

    def settings_of(tower, *loose):
        positions = [str(position) for position, _ in parse_tower(tower).items()]
        heights = [14.7 if position in loose else 15.0 for position in positions]
        measured = {"position": positions, "height_mm": heights}
        return {"tower.start": tower, "blocks.measured": measured}

    return settings_of
