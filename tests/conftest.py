import io
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from stacko.cli import main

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
