import pytest

from stacko import Game


@pytest.fixture(scope="session")
def replayed():
    """The record of a new game in which a record's moves are made again."""

    def again(record):
        with Game(record.scenario, record.seed) as game:
            for move, technique in record.steps():
                game.step(move, technique)
        return game.record()

    return again
