import json

import numpy as np
import pytest

from stacko.errors import InputError
from stacko.game.record_file import record_from_dict
from stacko.views.replay import Replay

NAME = "<img src=x>Ann"
FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


def idle(page):
    page.wait_for_selector("body[aria-busy=false]")


def press(page, *selectors):
    for selector in selectors:
        idle(page)
        page.dispatch_event(selector, "click")
    idle(page)


def click_on(tab, colour):
    """Click the middle of what has this colour in the 3D view."""
    points = tab.pixels()[colour]
    nearest = np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()
    tab.page.mouse.click(*(points[nearest] + 0.5).tolist())
    idle(tab.page)


def test_a_game_on_the_real_physics_is_played_to_its_end(serve, open_tab):
    records = []
    server = serve(["human", "careful"], "pybullet", records.append)
    tab = open_tab(server.url)
    page = tab.page
    idle(page)
    click_on(tab, "purple")
    assert page.inner_text("#chosen") == "W at 3b"
    page.click("#probe")
    idle(page)
    assert "Resistance" in page.inner_text("#feel")

    page.select_option("#speed", "2.5")
    press(page, "#pull")
    page.reload()
    idle(page)
    assert page.inner_text("#turn h2") == "Player 1, place it on top"
    click_on(tab, "pink")
    press(page, "#colour-green")

    while not page.is_visible("#result"):
        if page.locator("#pull").count():
            press(page, ".choices button:last-child", "#pull")
        else:
            press(page, "#turn button >> nth=0")
    (record,) = records
    assert record.moves[:2] == ["probe 3b", "pull 3b"] and record.moves[3] == "colour green"
    assert record.ending == "collapse" and record.poses and Replay(record).warning is None
    winner = {1: "Player 1 wins!", 2: "careful wins!", None: "Nobody wins"}[record.winner]
    assert page.inner_text("#winner") == winner
    saved = json.loads(page.evaluate("fetch('record.json').then((answer) => answer.text())"))
    assert record_from_dict(saved).moves == record.moves

    page.reload()
    idle(page)
    assert page.is_visible("#fall") and page.inner_text("#winner") == winner

    page.click("#again")
    idle(page)
    assert page.inner_text("#moved") == "Blocks moved: 0" and not page.is_visible("#result")
    assert tab.errors == []
    assert all(url.startswith((server.url, "data:")) for url in tab.requests)


def test_two_people_foul_call_uno_and_are_told_why_a_move_is_refused(serve, open_tab):
    tab = open_tab(serve(["human", "careful"]).url)
    page = tab.page
    press(page, "#open-setup")
    page.select_option("[aria-label='Seat 2']", "human")
    page.fill("[aria-label='Name of seat 1']", NAME)
    page.click("text=Start a new game")
    page.wait_for_selector(f"h2:text('{NAME}, pull a block')")
    assert page.locator("img").count() == 0

    free = tab.picture()
    press(page, "#straighten", "#switch", "#twoHands", "#straighten")
    assert page.inner_text("#call h2") == f"{NAME} used both hands!"
    press(page, "#uno-2-blue")
    assert page.inner_text("#turn h2") == f"{NAME}, pull 3 blocks"
    legal = [text.strip() for text in page.locator(".choices button").all_inner_texts()]
    assert legal == ["W 3b", "B2 3a", "B1 1a"]
    dimmed = tab.picture().sum(axis=2) < 0.8 * free.sum(axis=2)
    assert dimmed.sum() > 2000
    assert tab.errors == []

    click_on(tab, "red")
    assert page.is_disabled("#pull") and page.inner_text("#chosen").endswith("not allowed")
    assert "a penalty block must be blue" in page.inner_text("#advice")
    assert len(tab.pixels()["pink"]) == 0  # as a legal choice would be
    press(page, "#choose-1a")
    assert page.is_enabled("#pull")


def test_a_newcomer_is_told_the_goal_who_is_who_and_what_has_happened(serve, open_tab):
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nRS R2 R3"
    settings = {"tower.start": tower, "limits.free_moves": 1}
    page = open_tab(serve(["human", "safe", "human"], **settings).url).page
    idle(page)
    assert "Whoever makes the tower fall loses" in page.inner_text("#caption")
    assert page.locator("#seats .role").all_inner_texts() == ["person", "computer", "person"]
    press(page, "#open-help")
    assert "The computer plays safe." in page.inner_text("#help")

    press(page, "#close-help", "#choose-1a", "#probe")
    assert page.is_disabled("#probe") and "used up your probes" in page.inner_text("#advice")
    for key in ("#pull", "#place-b"):
        page.press(key, "Enter")
        idle(page)
        assert page.evaluate("document.activeElement.matches('#turn h2')")
    press(page, "#choose-2a", "#probe")
    page.reload()
    idle(page)
    assert page.inner_text("#note") == "Skip: safe misses a turn"
    assert page.locator("#log li").all_inner_texts()[1:] == [
        "Player 1 places R⊘ at 5b",
        "Skip: safe misses a turn",
    ]


def test_on_a_phone_nothing_moves_under_the_finger_and_a_reload_forgets_nothing(serve, open_tab):
    server = serve(["human", "human"], "pybullet")
    page = open_tab(server.url, viewport={"width": 390, "height": 664}).page
    press(page, "#open-setup")
    page.fill("[aria-label='Name of seat 1']", "W" * 23 + FAMILY * 2)
    page.click("text=Start a new game")
    page.wait_for_selector(f"h2:text('W{FAMILY}, pull a block')")
    for part in ("html", "aside"):
        assert page.eval_on_selector(part, "(part) => part.scrollWidth") == 390

    page.select_option("#pull-speed", "steady")
    page.select_option("#style", "swing")
    page.reload()
    idle(page)
    assert (page.input_value("#pull-speed"), page.input_value("#style")) == ("steady", "swing")

    places = [page.locator(part).bounding_box() for part in ("#pull", "#switch")]
    press(page, "#choose-4a", "#probe")
    assert [page.locator(part).bounding_box() for part in ("#pull", "#switch")] == places
    press(page, "#twoHands", "#pull")
    assert server.lobby._hosted.game.log[-1].technique.speed_mm_s == 250
    call, panel = (page.locator(part).bounding_box() for part in ("#call", "aside"))
    assert call["y"] + call["height"] <= panel["y"]
    press(page, "#pass", "#place-b")
    assert page.input_value("#pull-speed") == ""  # that was the other person's choice


def test_the_second_half_of_a_double_tap_does_not_press_a_new_button(serve, open_tab):
    page = open_tab(serve(["human", "human"]).url).page
    press(page, "#choose-1a")
    # An event keeps the time at which it was made, however long the move then takes.
    page.evaluate("taps = [1, 2].map(() => new MouseEvent('click', {bubbles: true, detail: 1}))")
    for button in ("#pull", "#place-b"):
        page.eval_on_selector(button, "(button) => button.dispatchEvent(taps.shift())")
        idle(page)
    assert page.inner_text("#turn h2") == "Player 1, place it on top"


@pytest.mark.parametrize(("width", "height"), [(360, 560), (640, 320)])
def test_on_a_phone_the_tower_and_the_result_both_have_room(serve, open_tab, width, height):
    server = serve(["human", "human"], **{"rules.matching": False})
    page = open_tab(server.url, viewport={"width": width, "height": height}).page
    press(page, "#choose-1b", "#pull", "#place-b")
    page.locator("#open-setup").scroll_into_view_if_needed()
    press(page, "#choose-1a", "#pull")
    tower, result = (page.locator(part).bounding_box() for part in ("canvas", "#winner"))
    assert min(tower["width"], tower["height"]) >= 300
    assert 0 <= result["y"] <= height - result["height"]
    assert result["y"] >= tower["height"] or result["x"] + result["width"] <= tower["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.inner_text("#caption") == "Player 2 slides B1 out of 1a"
    press(page, "#explain")
    assert page.inner_text("#explanation h3").startswith("Player 2 was clumsy")


def test_a_game_that_ends_on_an_agents_move_and_cannot_be_saved_says_so(serve, open_tab):
    def fail(record):
        raise InputError("game.json: the disk is full")

    page = open_tab(serve(["safe", "safe"], on_record=fail, **{"limits.max_blocks": 1}).url).page
    page.wait_for_selector("#result:visible")
    assert page.inner_text("#refusal") == "game.json: the disk is full"
