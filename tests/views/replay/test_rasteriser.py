import numpy as np
import pytest
from PIL import ImageColor

import stacko
from stacko.rules.blocks import BOXED_SET
from stacko.views import palette
from stacko.views.replay.rasteriser import VIEW, Rasteriser

SIZE_MM = np.array([75.0, 25.0, 15.0])
WINDOW_MM = np.array([[-60.0, -40.0], [60.0, 40.0]])
UPRIGHT = [0, 0, 0, 1]


def where(picture, colour):
    return np.abs(np.asarray(picture, dtype=int) - ImageColor.getrgb(colour)).max(axis=2) < 25


def blocks_of(text):
    return [block for _, block in stacko.parse_tower(text).items()]


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_block_hides_the_farther(order):
    red, blue = blocks_of("R1 B1 -")
    poses = np.array([[*(100 * VIEW[2]), *UPRIGHT], [0, 0, 0, *UPRIGHT]])
    picture = Rasteriser([red, blue][::order], SIZE_MM, WINDOW_MM, 1).paint(poses[::order])
    assert where(picture, palette.fill(red)).sum() > 300
    assert not where(picture, palette.fill(blue)).any()


def test_no_two_blocks_are_told_apart_by_colour_alone():
    inks = set()
    blocks = set(BOXED_SET)
    for block in blocks:
        picture = Rasteriser([block], SIZE_MM, WINDOW_MM, 1).paint(
            np.array([[0.0, 0, 0, *UPRIGHT]])
        )
        inks.add(where(picture, palette.ink(block)).tobytes())
    assert len(inks) == len(blocks)
