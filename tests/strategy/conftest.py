import pytest


@pytest.fixture(autouse=True)
def _weights(round_weights):
    """For every test in this folder."""
