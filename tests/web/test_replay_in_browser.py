from dataclasses import replace

import numpy as np
import pytest

import stacko
from stacko.views.replay import Replay

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def record():
    return stacko.play(seed=1, players=["careful", "random"], settings={"tower.layers": 8})


def test_a_replay_opens_from_disk_with_no_network(open_tab, record, tmp_path):
    Replay(record).save(tmp_path / "game.html")
    tab = open_tab((tmp_path / "game.html").as_uri(), offline=True)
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
    page.mouse.wheel(0, -600)
    page.wait_for_timeout(100)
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


def test_a_replay_plays_itself_and_shows_warnings_and_names_as_text(open_tab, record, tmp_path):
    scenario = record.scenario.with_settings({"name": MARKUP, "players": [MARKUP, "$title"]})
    Replay(replace(record, scenario=scenario, failed_layer=99), last=0).save(tmp_path / "a.html")
    tab = open_tab((tmp_path / "a.html").as_uri(), offline=True, reduced_motion="no-preference")
    page = tab.page
    page.select_option("#speed", "8")
    page.wait_for_selector("#result:visible")
    assert "could not be reproduced" in page.inner_text("#warning")
    assert page.locator("#seats .name").all_inner_texts() == [MARKUP, "$title"]
    assert MARKUP in page.title() and page.locator("img").count() == 0 and tab.errors == []


def test_a_replay_runs_inside_a_notebook_frame(open_tab, record, tmp_path):
    output = '<meta charset="utf-8">' + Replay(record, last=0)._repr_html_()
    (tmp_path / "output.html").write_text(output, encoding="utf-8")
    tab = open_tab((tmp_path / "output.html").as_uri(), offline=True)
    frame = tab.page.frame_locator("iframe")
    frame.locator("canvas[aria-busy=false]").wait_for()
    assert frame.locator("#seats .name").all_inner_texts() == list(record.players)
    assert tab.errors == []
