import pytest

from stacko.lab import (
    closed_forms,
)


def test_the_rocking_period_is_that_of_the_formula_worked_by_hand():
    """4 acosh(2) / sqrt(3 g / 4 R), for half the tipping angle and R = 38.24 mm."""
    assert closed_forms.rocking_period_s(0) == pytest.approx(4 * 1.31696 / 13.871, rel=1e-4)
