import numpy as np
import pytest

from studies.spring_tower import loads


@pytest.mark.parametrize(
    ("centre_mm", "expected"), [(15, [2, 2, 2]), (14.9, [3, 0, 3]), (15.1, [0, 6, 0])]
)
def test_the_tallest_blocks_carry_the_two_layers_above(centre_mm, expected):
    thickness = np.full((3, 3, 6), 15.0)
    thickness[0, 1] = centre_mm
    assert loads(thickness, 1000)[0] == pytest.approx(expected, abs=0.01)
