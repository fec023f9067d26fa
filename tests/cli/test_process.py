import json
import os
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import stacko
from stacko import cards

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and deletable folders")


def started(*arguments):
    command = [sys.executable, "-u", "-m", "stacko", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, text=True, preexec_fn=heed_hangups, **pipes)


def heed_hangups():
    """If the tests are run under nohup, a child would ignore SIGHUP too, and never end."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def wait_for(process, pattern):
    return next(found for line in process.stdout if (found := re.search(pattern, line)))


def stop(process, name):
    process.send_signal(getattr(signal, name))
    assert "Traceback" not in process.stdout.read()


def test_nothing_that_an_agent_writes_reaches_the_json(folder):
    script = """
import contextlib
from stacko.cli import main
for line in ("run --workers 1 --games 1 --out x.sqlite", "run --dry-run --games 1", "play"):
    with contextlib.suppress(SystemExit):
        main([*line.split(), "ideal", "--json", "--players", "trouble:Shouts,safe"])
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert [bool(json.loads(line)) for line in ran.stdout.splitlines()] == [True] * 3
    assert ran.stderr.count(b"descriptor") == 3


@posix
def test_a_server_that_is_told_to_stop_saves_the_game_in_play(tmp_path):
    path = tmp_path / "game.json"
    with started("play", "ideal", "--web", "--port", 0, "--record", path) as server:
        try:
            url = wait_for(server, r"http://127\.0\.0\.1:\d+/")[0]

            def post(action, **body):
                headers = {"Content-Type": "application/json"}
                request = Request(f"{url}api/{action}", json.dumps(body).encode(), headers)
                with build_opener(ProxyHandler({})).open(request) as answer:
                    return json.load(answer)

            post("move", game=post("look")["game"], move="pull 1a")
        finally:
            stop(server, "SIGTERM")
    assert stacko.load_record(path).moves == ["pull 1a"]


@posix
@pytest.mark.parametrize(
    ("command", "load", "name"),
    [
        (("play", "ideal"), stacko.load_record, "SIGHUP"),
        (("cards", "play"), cards.load_record, "SIGTERM"),
    ],
)
def test_a_terminal_game_that_is_told_to_stop_is_saved(tmp_path, monkeypatch, command, load, name):
    (tmp_path / "slow.py").write_text(
        "import time\nclass Slow:\n"
        "    def act(self, seen):\n        print('thinking')\n        time.sleep(60)\n"
    )
    monkeypatch.chdir(tmp_path)
    arguments = ("--seed", 1, "--players", "careful,slow:Slow,careful", "--record", "game.json")
    with started(*command, *arguments) as game:
        wait_for(game, "thinking")
        stop(game, name)
    assert load("game.json").ending == "unfinished"


@pytest.mark.parametrize("module", ["typer", "pydantic", "numpy"])
def test_ctrl_c_while_a_library_loads_prints_nothing(module):
    """The finder turns the interruption into an ImportError, as a C extension can."""
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Finder:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("could not import module datetime") from None
sys.meta_path.insert(0, Finder())
from stacko.cli import main
main(["play", "ideal"])
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (130, "")
