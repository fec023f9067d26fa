import pytest

import stacko

SHORT = {"tower.layers": 5}


def with_loose(tower, *loose):
    """Settings in which these blocks are low and so carry nothing, whatever the seed."""
    positions = [str(position) for position, _ in stacko.parse_tower(tower).items()]
    heights = [14.7 if position in loose else 15.0 for position in positions]
    return {"tower.start": tower, "blocks.measured": {"height_mm": heights, "position": positions}}


def play_script(tower, *moves, engine="ideal", loose=(), **settings):
    settings |= with_loose(tower, *loose) if loose else {}
    settings = {"tower.start": tower, "physics.engine": engine, "players": 2, **settings}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=0) as game:
        for move in moves:
            game.step(*move) if isinstance(move, tuple) else game.step(move)
    return game.record()


@pytest.fixture(scope="session")
def simulated():
    """A short PyBullet game. Its last pull leaves a layer only one side block."""
    slide = stacko.Technique("slide", speed_mm_s=100)
    moves = ["probe 2a", ("pull 2a two-handed", slide), "place b", "pull 2b"]
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1"
    record = play_script(tower, *moves, engine="pybullet", loose=["2a"])
    assert record.ending == "collapse"
    return record


@pytest.fixture(scope="session")
def ideal():
    settings = {**SHORT, "physics.engine": "ideal"}
    return stacko.play(seed=2, players=["safe"] * 3, settings=settings)


@pytest.fixture(scope="session")
def loosened():
    return with_loose


@pytest.fixture
def scripted():
    """Plays the given moves on a typed tower, and returns the record."""
    return play_script
