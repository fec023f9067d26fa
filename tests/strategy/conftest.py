import pytest

from stacko.agents import risk


@pytest.fixture(autouse=True)
def round_weights(monkeypatch):
    """Made-up weights, so that a new fit changes no test of how the risk is used."""
    monkeypatch.setattr(risk, "TIGHT_WEIGHTS", (1, -0.5, -0.5, 0.5))
    monkeypatch.setattr(risk, "TOPPLE_WEIGHTS", (-8, 4, 0, 0, 0, -0.5, 2, 2))
