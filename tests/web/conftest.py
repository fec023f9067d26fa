import contextlib
import threading

import pytest

import stacko
from stacko.web.server import GameServer

TOWER = """
R1 G2 B3
Y4 R2 G1
B2 W  Y1
G3 Y3 R3
B1 G4 R4
"""


@pytest.fixture
def serve():
    """Starts a server on a free loopback port, by default with the tower above."""
    with contextlib.ExitStack() as stack:

        def start(players, engine="ideal", on_record=None, seed=0, **settings):
            settings = {"tower.start": TOWER, "physics.engine": engine, **settings}
            scenario = stacko.load_scenario("classic", {"players": players, **settings})
            server = stack.enter_context(GameServer(scenario, seed, "127.0.0.1", 0, on_record))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def loose(with_loose):
    """The tower above, for tests that must pull a block from it on a simulator."""
    return with_loose(TOWER, "1a", "3b", "4a")
