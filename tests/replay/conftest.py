import pytest

import stacko

SHORT = {"tower.layers": 5}


@pytest.fixture(scope="session")
def simulated():
    """A short PyBullet game that ends in a collapse, as careful players' games do."""
    record = stacko.play(seed=1, players=["careful", "cheat"], settings=SHORT)
    assert record.ending == "collapse"
    return record


@pytest.fixture(scope="session")
def ideal():
    settings = {**SHORT, "physics.engine": "ideal"}
    return stacko.play(seed=2, players=["safe"] * 3, settings=settings)


@pytest.fixture
def scripted():
    """Plays the given moves on a typed tower, and returns the record."""

    def play(tower, *moves, engine="ideal", **settings):
        settings = {"tower.start": tower, "physics.engine": engine, "players": 2, **settings}
        with stacko.Game(stacko.load_scenario("classic", settings), seed=0) as game:
            for move in moves:
                game.step(*move) if isinstance(move, tuple) else game.step(move)
        return game.record()

    return play
