from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import stacko
from stacko.game.playback import with_poses
from stacko.views.replay import Replay

SAMPLE = Path(__file__).parents[2] / "samples" / "record-with-poses-v2.json"
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def record():
    settings = {"tower.layers": 8, "physics.engine": "ideal"}
    return stacko.play(seed=1, players=["careful", "random"], settings=settings)


def test_a_replay_opens_from_disk_with_no_network(open_tab, record, tmp_path):
    Replay(record).save(tmp_path / "game.html")
    tab = open_tab((tmp_path / "game.html").as_uri(), audited=True)
    page, pixels = tab.page, tab.pixels()
    for colour in ("red", "yellow", "green", "blue"):
        assert len(pixels[colour]) > 200, colour
    assert page.inner_text("#count") == f"move 0 of {len(record.log)}"

    start = tab.picture()
    page.mouse.move(480, 200)
    page.mouse.down()
    page.mouse.move(560, 200)
    page.mouse.up()
    turned = tab.picture()
    assert (turned != start).any(axis=2).mean() > 0.03
    unzoomed = len(tab.pixels()["red"])
    page.evaluate("() => { wheeled = new Promise((done) => addEventListener('wheel', done)); }")
    page.mouse.wheel(0, -600)
    page.evaluate("async () => { await wheeled; }")
    assert len(tab.pixels()["red"]) > 1.2 * unzoomed

    page.click("#forward")
    assert record.log[0].move.kind == "probe"
    assert page.inner_text("#caption").startswith("careful probes")
    assert page.inner_text("#seats [aria-current] .number") == "1"
    assert not page.is_visible("#result")

    page.fill("#scrubber", page.get_attribute("#scrubber", "max"))
    winner = record.players[record.winner - 1] + " wins!" if record.winner else "Nobody wins"
    assert page.inner_text("#winner") == winner
    assert not np.array_equal(tab.picture(), turned) and not page.is_visible("#warning")
    assert tab.errors == []
    assert [url for url in tab.requests if not url.startswith("data:")] == [page.url]


def cyan_in(tab):
    """Brighter than an edge between a green block and a blue one."""
    red, green, blue = np.moveaxis(tab.picture(), 2, 0)
    return ((red < 100) & (green > 200) & (blue > 200)).sum()


def test_the_fall_is_marked_and_can_be_paused_and_stepped(open_tab, tmp_path):
    Replay(stacko.load_record(SAMPLE), last=1).save(tmp_path / "game.html")
    tab = open_tab((tmp_path / "game.html").as_uri())
    page = tab.page
    assert cyan_in(tab) == 0
    page.click("#load")
    pixels = tab.pixels()
    assert page.is_visible("#load-key") and len(pixels["blue"]) == len(pixels["green"]) == 0
    page.click("#load")

    page.select_option("#speed", "0.1")
    page.click("#fall")
    page.keyboard.press("Space")
    assert (page.inner_text("#play"), page.input_value("#speed")) == ("Play", "0.1")
    before_ms = int(page.input_value("#scrubber"))
    page.keyboard.press("ArrowRight")
    move = page.inner_text("#caption")  # only now, since the pause may have come before any frame
    assert 0 < int(page.input_value("#scrubber")) - before_ms <= 125
    assert cyan_in(tab) > 20 and len(tab.pixels()["pink"]) > 20

    page.fill("#scrubber", page.get_attribute("#scrubber", "max"))
    assert "out of" in move and page.inner_text("#caption") == move
    assert page.is_visible("#result") and tab.errors == []


def test_a_replay_plays_itself_and_shows_warnings_and_names_as_text(open_tab, scripted, tmp_path):
    record = scripted("R1 R2 R3\n- G1 -", "pull 1b")
    scenario = record.scenario.with_settings({"name": MARKUP, "players": [MARKUP, "$title"]})
    Replay(replace(record, scenario=scenario, failed_layer=99), last=0).save(tmp_path / "a.html")
    tab = open_tab((tmp_path / "a.html").as_uri(), drawn=False, animated=True)
    page = tab.page
    page.select_option("#speed", "8")
    page.wait_for_selector("#result:visible")
    assert "could not be reproduced" in page.inner_text("#warning")
    assert page.locator("#seats .name").all_inner_texts() == [MARKUP, "$title"]
    assert MARKUP in page.title() and page.locator("img").count() == 0 and tab.errors == []


def test_a_replay_runs_inside_a_notebook_frame(open_tab, tmp_path):
    record = stacko.load_record(SAMPLE)
    output = '<meta charset="utf-8">' + Replay(record, last=0)._repr_html_()
    (tmp_path / "output.html").write_text(output, encoding="utf-8")
    tab = open_tab((tmp_path / "output.html").as_uri())
    frame = tab.page.frame_locator("iframe")
    frame.locator("canvas[aria-busy=false]").wait_for()
    assert frame.locator("#seats .name").all_inner_texts() == list(record.players)
    assert tab.errors == []


def test_on_a_phone_a_replay_has_its_move_number(open_tab, tmp_path):
    record = stacko.load_record(SAMPLE)
    Replay(record, last=0).save(tmp_path / "game.html")
    phone = {"width": 390, "height": 664}
    page = open_tab((tmp_path / "game.html").as_uri(), drawn=False, viewport=phone).page
    count = page.wait_for_selector(f"#count:text('of {len(record.log)}')").bounding_box()
    assert count["x"] + count["width"] <= 390 and count["y"] + count["height"] <= 664


def test_the_load_is_white_on_loose_blocks_alone_and_a_misled_probe_is_told(open_tab, tmp_path):
    # Each block of layer 2 has a third of the one block above it: a large share of very little.
    settings = {"tower.start": "- R1 -\nG1 G2 G3\nB1 B2 B3", "physics.engine": "ideal"}
    with stacko.Game(stacko.load_scenario("classic", settings), 0) as game:
        game.step("probe 1b")  # perfect hands feel every block as loose
        Replay(game.record()).save(tmp_path / "game.html")
    tab = open_tab((tmp_path / "game.html").as_uri(), smooth=True)
    page = tab.page
    page.click("#forward")
    assert page.inner_text("#caption").endswith(": loose") and page.inner_text("#note") == ""
    page.click("#load")
    # Four blocks lie on the three of layer 1.
    assert page.inner_text("#note") == "It only felt loose: it carries 1.3 times its own weight"
    assert "loose" not in page.inner_text("#load-key")
    red, _, blue = np.moveaxis(tab.picture().astype(int), 2, 0)
    orange, white = (np.nonzero(it)[0] for it in (red - blue > 100, (red == blue) & (red > 200)))
    # One layer of the three is coloured, and it is the lowest.
    assert 0 < len(orange) < len(white) and np.median(orange) > np.median(white)


def test_a_single_pull_that_stood_says_so_with_the_seed_of_its_run(open_tab, cli, tmp_path):
    file, path = tmp_path / "run.sqlite", tmp_path / "pull.html"
    # Perfect hands cannot fell a full tower with one pull.
    settings = {"physics.engine": "ideal", "tower.layers": 4}
    stacko.run("single-pull", out=file, games=2, seed=5, settings=settings, workers=1)
    assert cli("replay", file, "--game", 1, "--to", path).code == 0
    tab = open_tab(path.as_uri(), drawn=False)
    page = tab.page
    page.wait_for_selector("#subtitle:has-text('seed')")
    page.fill("#scrubber", page.get_attribute("#scrubber", "max"))
    assert page.inner_text("#winner") == "It stood" and "stood" in page.inner_text("#why")
    assert page.inner_text("#subtitle").endswith("seed 5")
    assert "not finished" not in page.inner_text("body") and tab.errors == []


# The tip of each finger on the stage, as the box round the part of its mesh that is no stub.
TIPS_AT = """async (ms) => {
  const { Stage } = await import("stacko/stage");
  const { Box3, Vector3 } = await import("three");
  const show = Stage.prototype.show;
  let scene;
  Stage.prototype.show = function (shown) {
    show.call(this, shown);
    scene = this.scene;
  };
  const scrubber = document.getElementById("scrubber");
  scrubber.value = ms;
  scrubber.dispatchEvent(new Event("input"));
  scene.updateMatrixWorld();
  const fingers = scene.children.filter((mesh) => mesh.visible && mesh.material?.vertexColors);
  return fingers.map((mesh) => {
    const { position } = mesh.geometry.attributes;
    const box = new Box3();
    for (let at = 0; at < position.count; at++) {
      const point = new Vector3().fromBufferAttribute(position, at);
      if (point.x <= 0.5) box.expandByPoint(mesh.localToWorld(point));
    }
    return [...box.getCenter(new Vector3()), ...box.getSize(new Vector3())];
  });
}"""


def test_the_page_puts_its_fingertips_on_the_ends_of_the_block_in_hand(open_tab, tmp_path):
    positions = ["1a", "1b", "1c", "2a", "2b", "2c"]
    settings = {
        "tower.start": "R1 R2 R3\nR4 G1 G2",
        "blocks.measured": {"height_mm": [14.7] + [15] * 5, "position": positions},  # 1a is loose
        "hand.model": "flick",
    }
    with stacko.Game(stacko.load_scenario("classic", settings), seed=0) as game:
        game.step("pull 1a", stacko.Technique("slide", speed_mm_s=100))
        frame = game.frame()
    Replay(with_poses(game.record())).save(tmp_path / "game.html")
    tab = open_tab((tmp_path / "game.html").as_uri(), drawn=False)
    tab.page.wait_for_selector("#count:not(:empty)", state="attached")
    tips = np.array(sorted(tab.page.evaluate(TIPS_AT, 10**6)))
    assert tips[:, :3] == pytest.approx(np.array(sorted(frame.fingers_mm.tolist())), abs=0.3)
    # The block lies along x, to within a few degrees.
    assert tips[:, 3:] == pytest.approx(np.array([frame.finger_size_mm] * 2), abs=1)
    assert tab.page.evaluate(TIPS_AT, 0) == [] and tab.errors == []
