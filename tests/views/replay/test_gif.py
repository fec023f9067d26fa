import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

import stacko
from stacko.views import palette
from stacko.views.replay import Replay
from stacko.views.replay.gif import PANEL_SIZE, gif_of
from stacko.views.replay.rasteriser import FAILED, TOUCHED, VIEW


def frames_of(replay):
    gif = Image.open(io.BytesIO(replay.to_gif()))
    frames = []
    for index in (0, gif.n_frames - 1):
        gif.seek(index)
        frames.append(np.asarray(gif.convert("RGB")).astype(int))
    return gif, *frames


def where(picture, colour):
    return np.abs(np.asarray(picture, dtype=int) - ImageColor.getrgb(colour)).max(axis=2) < 25


def test_the_gif_loops_from_a_coloured_tower_to_its_ruins(scripted):
    # The pull leaves five layers on one side block, so they topple and do not just drop.
    tower = "R1 G2 B3\nY4 R2 G1\n" * 2 + "B2 Y2 Y1\nG3 Y3 -"
    gif, first, last = frames_of(Replay(scripted(tower, "pull 1b", engine="pybullet")))
    scenes = [frame[:, PANEL_SIZE[0] :] for frame in (first, last)]
    assert gif.info["loop"] == 0 and gif.n_frames > 20
    for colour in palette.COLOURS.values():
        assert where(scenes[0], colour).sum() > 50
    heights = [np.nonzero(np.ptp(scene, axis=2) > 120)[0].mean() for scene in scenes]
    assert heights[1] > heights[0] + 5  # rows count downwards
    for mark in (TOUCHED, FAILED):
        assert where(scenes[1], mark).any() and not where(scenes[0], mark).any()


def test_the_gif_warns_from_its_first_frame_to_its_last(scripted):
    record = scripted("R1 R2 R3\nG1 G2 G3", "pull 1a")
    for layer, warned in ((record.failed_layer, False), (99, True)):
        _, *frames = frames_of(Replay(replace(record, failed_layer=layer)))
        for frame in frames:
            banner = where(frame[-50:, : PANEL_SIZE[0]], "#FFD21F")
            assert (banner.mean() > 0.5) == warned


def test_a_game_with_no_moves_and_ten_long_names_has_a_gif(scripted):
    record = scripted("R1 R2 R3\nG1 G2 G3", players=["a" * 500 + ":$\\x{\n"] * 10)
    gif, *_ = frames_of(Replay(record))
    assert gif.n_frames == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_gif_holds_rubble_as_far_out_as_the_tower_was_tall(scripted, seed):
    timeline = Replay(scripted("- R1 -\n" + "G1 G2 G3\n" * 24))._timeline
    rng, poses = np.random.default_rng(seed), timeline.start.copy()
    turns, distances = rng.uniform(0, 2 * np.pi, len(poses)), rng.uniform(400, 1500, len(poses))
    poses[:, :3] = np.column_stack([np.cos(turns), np.sin(turns), turns * 0]) * distances[:, None]
    poses[:-12, :3] = 0  # a dozen blocks have skidded, some too far to be followed
    poses[-1, :3] = 25 * 15 * VIEW[0] * (-1) ** seed  # the red one
    gif = Image.open(io.BytesIO(gif_of(timeline._replace(start=poses))))
    scene = np.asarray(gif.convert("RGB"), dtype=int)[:, PANEL_SIZE[0] :]
    vivid = np.ptp(scene, axis=2) > 90
    assert where(scene, palette.COLOURS[stacko.rules.Colour.RED]).any()
    assert not vivid[[0, -1]].any() and not vivid[:, [0, -1]].any()
