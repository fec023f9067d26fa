import numpy as np

from stacko.game.motion import Snapshot
from stacko.views.replay.live import PlayerView, only_the_reach

SIZE_MM = np.array([75.0, 25, 15])
UPRIGHT = [0, 0, 0, 1]
TIP_MM = [9.0, 18, 9]
BLOCK = np.array([[0.0, 0, 0, *UPRIGHT]])


def tip(x, z=0.0):
    return np.array([x, 0, z, *UPRIGHT, *TIP_MM])


def test_a_fingertip_tells_nothing_of_a_blocks_true_height():
    def seen(true_mm):
        poses = BLOCK + np.eye(7)[2] * true_mm
        snapshot = Snapshot(0.0, poses, {0: tip(42, z=true_mm)})
        return PlayerView(snapshot, [10], 15.0).see(snapshot).fingers[0][2]

    assert seen(141.0) == seen(144.0) == 9.5 * 15


def test_anothers_probe_looks_the_same_however_far_the_block_gives():
    def shown(gives_mm, beats):
        path = [82, 62, 43, *[42 - gives_mm] * beats, 62, 82]
        probe = [
            Snapshot(n / 10, BLOCK + np.eye(7)[0] * min(x - 42, 0), {0: tip(x)}, 0.1 * (x <= 42))
            for n, x in enumerate(path)
        ]
        reach = only_the_reach([*probe, Snapshot(9.0, BLOCK)], 0, SIZE_MM)
        return [
            (s.time_s, s.poses[0, 0], s.felt_n, [f[0] for f in s.fingers.values()]) for s in reach
        ]

    assert shown(3, 5) == shown(0, 1)
    assert [at for *_, at in shown(3, 5)] == [[82], [62], [43], [43], [62], [82], []]
