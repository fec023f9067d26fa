from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import ImageColor

from stacko.rules import Colour
from stacko.rules.blocks import BOXED_SET, UNLABELLED
from stacko.views import palette

# Approximate dichromatic vision, as matrices on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PLAINLY_DIFFERENT = 20  # in CIELAB, where about 2 can just be noticed


def lab(colour, vision):
    rgb = np.array(ImageColor.getrgb(colour)) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    xyz = TO_XYZ @ (vision @ linear).clip(0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 4 / 29)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_the_colours_of_blocks_stay_apart(vision):
    for pair in combinations([*palette.COLOURS.values(), palette.WILD_COLOUR], 2):
        one, other = (lab(colour, np.array(VISIONS[vision])) for colour in pair)
        assert np.linalg.norm(one - other) > PLAINLY_DIFFERENT, pair


def contrast(first, second):
    """The contrast ratio of the Web Content Accessibility Guidelines."""
    rgb = np.array([to_rgb(first), to_rgb(second)])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    luminances = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    return luminances.max() / luminances.min()


def test_every_label_can_be_read_and_names_one_kind_of_block():
    blocks = {*BOXED_SET, UNLABELLED}
    assert all(contrast(palette.fill(block), palette.ink(block)) >= 4.5 for block in blocks)
    assert len({palette.label(block) for block in blocks}) == len(blocks)


def test_hues_that_are_often_confused_differ_in_lightness():
    warm = [palette.COLOURS[colour] for colour in (Colour.RED, Colour.GREEN, Colour.YELLOW)]
    cool = [palette.COLOURS[Colour.BLUE], palette.COLOURS[Colour.GREEN], palette.WILD_COLOUR]
    assert all(contrast(*pair) > 1.5 for group in (warm, cool) for pair in combinations(group, 2))
