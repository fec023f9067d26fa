import socket

import pytest

import stacko
from stacko.web.server import GameServer

WEB = ("play", "ideal", "--web", "--port", 0)


@pytest.fixture
def visit(monkeypatch):
    """In place of serving until Ctrl-C, makes some requests. Returns what the server was."""
    servers = []

    def arrange(*requests):
        def serve_forever(server):
            servers.append((server.server_address[0], server.lobby.handle("look", {})))
            for action, details in requests:
                view = server.lobby.handle("look", {})
                server.lobby.handle(action, {"game": view["game"], "moves": 0, **details})
            raise KeyboardInterrupt

        monkeypatch.setattr(GameServer, "serve_forever", serve_forever)
        return servers

    return arrange


@pytest.mark.parametrize(
    ("options", "players"),
    [
        ([], "human"),
        (["--players", "safe,human"], "safe"),
        (["--players", "safe,safe"], "safe"),
        (["--set", "players=random,safe"], "random"),
        (["--set", "players=3"], "human"),
    ],
)
def test_it_listens_on_loopback_and_gives_a_person_a_seat(cli, visit, options, players):
    servers = visit()
    ran = cli(*WEB, *options)
    ((host, view),) = servers
    assert ran.code == 0 and "Play at http://127.0.0.1:" in ran.err and host == "127.0.0.1"
    assert view["seats"][0]["player"] == players


def test_each_game_is_saved_in_a_file_of_its_own(cli, visit, tmp_path):
    (tmp_path / "game-2.json").write_text("mine")
    visit(("move", {"move": "pull 1a"}), ("new", {}), ("move", {"move": "pull 2c"}))
    assert cli(*WEB, "--seed", 5, "--record", tmp_path / "game.json").code == 0
    first, second = (stacko.load_record(tmp_path / name) for name in ("game.json", "game-3.json"))
    assert (first.seed, first.moves, second.moves) == (5, ["pull 1a"], ["pull 2c"])
    assert (tmp_path / "game-2.json").read_text() == "mine"


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = cli("play", "ideal", "--web", "--port", port)
    assert ran.code == 2 and f"port {port} is in use" in ran.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--web", "--port", 70000], "from 0 (any free one) to 65535"),
        (["--web", "--port", 0, "--host", ""], "the host is empty"),
        (["--web", "--port", 0, "--json"], "--record"),
        (["--web", "--port", 0, "--players", "human,nobody"], "nobody"),
        (["--port", 0], "go with --web"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    ran = cli("play", "ideal", *options)
    assert ran.code == 2 and message in ran.err


def test_the_games_of_an_earlier_server_are_kept(cli, visit, tmp_path):
    visit(("move", {"move": "pull 1a"}))
    for seed in (5, 6):
        assert cli(*WEB, "--seed", seed, "--record", tmp_path / "game.json").code == 0
    seeds = [stacko.load_record(tmp_path / name).seed for name in ("game.json", "game-2.json")]
    assert seeds == [5, 6]
