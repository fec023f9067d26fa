"""Playing on the tower itself, and what that sounds like."""

import numpy as np
import pytest

# Layer 3 runs along x. The page first looks from +x and +y, so 3c is the near side block.
TOWER = "R1 R2 R3\nR4 R1 R2\nR3 G1 B1\nR4 R1 R2\nR3 R4 R1"
TO_X, TO_Y = np.array([-0.94, 0.34]), np.array([0.97, 0.26])  # on the screen

LISTEN = """
window.heard = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...when) {
  const audible = this.buffer.getChannelData(0).some((level) => Math.abs(level) > 0.1);
  if (audible && this.context.state !== "closed") heard.push(this.loop ? "scrape" : "knock");
  start.apply(this, when);
};
"""


def start(serve, open_tab, **options):
    server = serve(["human", "human"], **{"tower.start": TOWER, "rules.matching": False})
    tab = open_tab(server.url, **options)
    tab.idle()
    return tab, lambda: server.lobby._hosted.game.log


def moves(log):
    return [str(entry.move) for entry in log()]


def test_the_direction_and_speed_of_a_drag_choose_the_technique(serve, open_tab):
    tab, log = start(serve, open_tab)
    blue, green = tab.middle_of("blue"), tab.middle_of("green")
    # The end of a block is 25 mm wide, which gives the scale along either axis to a tenth or so.
    px_per_mm = np.ptp(tab.pixels()["green"][:, 0]) / 22
    tab.stop_painting()
    for block, towards, mm_s, expected in (
        (blue, TO_Y, 60, ("pull 3c", "slide", 60, 1)),
        (blue, TO_Y, 900, ("pull 3c", "slide", None, 1)),
        (blue, TO_X, 230, ("pull 3c", "push", 250, 1)),
        (green, -TO_X, 60, ("pull 3b", "push", 60, -1)),
        (green, TO_X, 900, ("pull 3b", "tap", None, 1)),
    ):
        tab.stroke(block, block + 36 * px_per_mm * towards, 36 / mm_s)
        tab.idle()
        (entry,) = log()
        how = entry.technique
        assert (str(entry.move), how.style, how.speed_mm_s, how.direction) == expected
        tab.press("#again")
    assert tab.errors == []


def test_a_drag_that_is_short_taken_back_or_called_off_moves_nothing(serve, open_tab):
    tab, log = start(serve, open_tab)
    page, blue = tab.page, tab.middle_of("blue")
    tab.stroke(blue, seconds=1)  # a long press only chooses
    assert page.inner_text("#chosen") == "B1 at 3c"
    chosen = tab.picture()
    tab.stroke(blue, blue + 12 * TO_Y)
    tab.stroke(blue, blue, via=blue + 80 * TO_Y)
    tab.stroke(blue, blue + np.array([0, -80]))
    tab.stroke(blue, blue + 80 * TO_Y, let_go=False)
    assert page.inner_text("#tip") == "Let go to slide it out"
    assert not np.array_equal(tab.picture(), chosen)
    page.keyboard.press("Escape")
    page.mouse.up()
    tab.idle()
    assert moves(log) == [] and np.array_equal(tab.picture(), chosen)


def test_a_finger_probes_pulls_and_places(serve, open_tab):
    phone = {"viewport": {"width": 390, "height": 664}, "touch": True}
    tab, log = start(serve, open_tab, **phone)
    blue = tab.middle_of("blue")
    tab.stroke(blue, finger=True)
    tab.idle()
    tab.stroke(blue, blue + 70 * TO_Y, finger=True)
    tab.idle()
    pink = tab.pixels()["pink"]
    rightmost, held = pink[pink[:, 0].argmax()], tab.centre("#handle")
    tab.stop_painting()
    tab.stroke(held, held + np.array([0, 70]), finger=True)  # nowhere near a slot
    tab.idle()
    assert moves(log) == ["probe 3c", "pull 3c"]
    # Layer 6 runs along y, so from +x its slot a is the farthest, and shows on the right.
    tab.stroke(held, rightmost - (30, 10), finger=True)
    tab.idle()
    assert moves(log)[2:] == ["place a"] and tab.errors == []


def test_the_lists_keep_to_the_order_in_which_the_tower_is_seen(serve, open_tab):
    tab, log = start(serve, open_tab)
    page = tab.page
    corner = tab.centre("canvas") + np.array([-170, 120])
    half_turn = np.array([page.locator("canvas").bounding_box()["height"] / 2, 0])
    orders = []
    for _ in range(2):
        pixels = tab.pixels()
        seen = sorted(("green", "blue"), key=lambda colour: pixels[colour][:, 0].mean())
        chips = page.locator(".choices button").all_text_contents()
        orders.append([chip for chip in chips if chip[-2] == "3"])
        assert [chip[0] for chip in orders[-1] if chip[0] != "R"] == [c[0].upper() for c in seen]
        tab.stroke(corner, corner + half_turn)
    assert orders[0] == orders[1][::-1] and moves(log) == []
    tab.stop_painting()
    tab.press("#choose-3c", "#pull")
    assert page.locator("#turn button").all_inner_texts() == ["Left, c", "Middle, b", "Right, a"]


@pytest.mark.parametrize("wanted", [True, False])
def test_a_tap_a_scrape_and_the_crash_are_heard_unless_sound_is_off(serve, open_tab, wanted):
    tab, _ = start(serve, open_tab, drawn=False)
    page = tab.page
    if not wanted:
        page.click("#sound")
        page.reload()
    page.evaluate(f"() => {{ {LISTEN} }}")

    def heard_after(*buttons):
        tab.press(*buttons)
        return page.evaluate("heard.splice(0)")

    page.click("#choose-1b")
    sounds = [heard_after(button) for button in ("#probe", "#pull", "#place-b")]
    crash = heard_after("#choose-1a", "#pull")
    assert page.inner_text("#sound") == ("Sound on" if wanted else "Sound off")
    if wanted:
        assert sounds == [["knock"], ["scrape"], ["knock"]] and crash.count("knock") > 10
    else:
        assert sounds == [[], [], []] and crash == []
    assert page.is_visible("#result") and tab.errors == []
