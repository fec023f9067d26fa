import numpy as np

from stacko.game.motion import FingerTracks
from stacko.physics import Frame

UPRIGHT, QUARTER_TURN = [0, 0, 0, 1], [0, 0, 0.5**0.5, 0.5**0.5]
TIP_MM = [9.0, 18, 9]


def tip(x, y=0.0, z=0.0, turn=UPRIGHT):
    return np.array([x, y, z, *turn, *TIP_MM])


def test_a_fingertip_keeps_its_number_as_others_come_and_go():
    def numbers(*tips, block_mm=0.0):
        frame = Frame(0.0, np.array([[0, 0, block_mm]]), np.array([UPRIGHT]), ())
        frame.fingers_mm, frame.finger_quaternions, _ = np.split(
            np.reshape(tips, (-1, 10)), [3, 7], 1
        )
        return list(tracks.follow(frame))

    tracks = FingerTracks()
    assert numbers(tip(42), tip(-42)) == [0, 1]
    assert numbers(tip(42, 25), tip(-40), tip(44)) == [2, 1, 0]
    assert numbers(tip(-40, z=20), tip(44, z=20), block_mm=20) == [1, 0]  # carried quickly
    assert numbers(tip(-40, 25, 20), tip(44, 5, 20, QUARTER_TURN), block_mm=20) == [3, 4]
    assert numbers() == [] and numbers(tip(-40, 25, 20)) == [5]
