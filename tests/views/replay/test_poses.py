"""How a fingertip is turned and drawn."""

import numpy as np
import pytest

import stacko
from stacko.game.motion import Snapshot
from stacko.views.replay.poses import RINGS, facing_the_blocks, rotated
from stacko.views.replay.rasteriser import Rasteriser

SIZE_MM = np.array([75.0, 25, 15])
UPRIGHT, QUARTER_TURN = [0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]
TIP_MM = [9.0, 18, 9]
BLOCK = np.array([[0.0, 0, 0, *UPRIGHT]])


def tip(x, y=0.0, z=0.0, turn=UPRIGHT):
    return np.array([x, y, z, *turn, *TIP_MM])


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_the_stub_leads_away_from_the_face_that_is_touched(way):
    spot, turn = np.multiply(way, (42, 17)), QUARTER_TURN if way[1] else UPRIGHT
    # A pinch on the sides comes from beyond the block's end.
    path = [tip(*spot + np.array([80, 0]) * abs(way[1]), turn=turn), tip(*spot, turn=turn)]
    for snapshot in facing_the_blocks([Snapshot(0, BLOCK, {7: t}) for t in path], SIZE_MM):
        axes = rotated(snapshot.fingers[7][3:7], np.eye(3))
        assert axes[0] == pytest.approx([*way, 0]) and axes[2] == pytest.approx([0, 0, 1])


def test_a_drawn_finger_reaches_the_face_of_its_box_and_no_farther():
    x, width, opacity = np.array(RINGS).T
    assert (x.min(), width.max()) == (-0.5, 1) and (opacity[x <= 0.5] == 1).all()


def test_the_gif_paints_a_fingertip_at_its_place_and_a_block_hides_it():
    (block,) = (block for _, block in stacko.parse_tower("- B1 -").items())
    rasteriser = Rasteriser([block], SIZE_MM, np.array([[-90.0, -50], [90, 50]]), 2)

    def changed(finger, opacity=1.0):
        pictures = (rasteriser.paint(BLOCK, tips) for tips in ([], [np.append(finger, opacity)]))
        return np.not_equal(*map(np.asarray, pictures)).any(axis=2)

    for finger in (tip(42), tip(0, 17, turn=QUARTER_TURN), tip(-60, z=25)):
        right, down = map(round, rasteriser.pixel_of(finger[:3]))
        assert changed(finger)[down - 4 : down + 4, right - 4 : right + 4].all()
    assert not changed(tip(-25)).any() and not changed(tip(42), 0.0).any()
