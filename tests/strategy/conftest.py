import pytest

from stacko.agents import fitted_risk


@pytest.fixture(autouse=True)
def round_weights(monkeypatch):
    """Made-up weights, so that a new fit changes no test of how the risk is used."""
    monkeypatch.setattr(fitted_risk, "PATTERN_WEIGHTS", (6, 3, -4, 1, 0, 0, 4, 2, 0, 0))
    monkeypatch.setattr(fitted_risk, "TOPPLE_WEIGHTS", (-6, 2, 1, 2, 0.5, -0.5, 1, -2, 1))
