import numpy as np
import pytest

import stacko
from stacko.game.playback import with_poses
from stacko.views.replay import Replay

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
