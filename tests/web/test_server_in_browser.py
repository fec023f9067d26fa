import json
import re

import pytest

from stacko.errors import InputError
from stacko.game.falls import fall_of
from stacko.game.record import record_from_dict
from stacko.views.replay import Replay

NAME = "<img src=x>Ann"
UNITS = r"\d (N|mm)\b"
FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


def test_a_game_on_the_real_physics_is_played_to_its_end(serve, open_tab, loose):
    records = []
    server = serve(["human", "safe"], "pybullet", records.append, **loose)
    tab = open_tab(server.url, audited=True)
    page = tab.page
    tab.idle()
    tab.stroke(tab.middle_of("purple"))
    tab.idle()
    feel = server.lobby._hosted.game.log[0].feel
    assert page.inner_text("#chosen") == f"W at 3b · {'loose' if feel.loose else 'tight'}"
    assert not re.search(UNITS, page.inner_text("body"))
    tab.press("#figures summary")
    (shown_n,) = re.findall(r"([\d.]+) N", page.inner_text("#figures"))
    assert float(shown_n) == pytest.approx(feel.resistance_n, abs=0.006)

    tab.stop_painting()
    page.select_option("#speed", "2.5")
    tab.press("#pull")
    page.select_option("#speed", "Infinity")
    page.reload()
    tab.idle()
    assert page.inner_text("#turn h2") == "Player 1, place it on top"
    tab.stroke(tab.middle_of("pink"))
    tab.stop_painting()
    tab.press("#colour-green")

    while not page.is_visible("#result"):
        if page.locator("#pull").count():
            tab.press(".choices button:last-child", "#pull")
        else:
            tab.press("#turn button >> nth=0")
    (record,) = records
    assert not re.search(UNITS, page.inner_text("#log"))
    assert record.moves[:2] == ["probe 3b", "pull 3b"] and record.moves[3] == "colour green"
    assert record.ending == "collapse" and record.poses and Replay(record).warning is None
    assert fall_of(record).what.capitalize() in page.inner_text("#why")
    winner = {1: "Player 1 wins!", 2: "Otter wins!", None: "Nobody wins"}[record.winner]
    assert page.inner_text("#winner") == winner
    saved = json.loads(page.evaluate("fetch('record.json').then((answer) => answer.text())"))
    assert record_from_dict(saved).moves == record.moves

    page.reload()
    tab.idle()
    assert page.is_visible("#fall") and page.inner_text("#winner") == winner

    page.press("#again", "Enter")
    tab.idle()
    assert page.evaluate("document.activeElement.matches('#turn h2')")
    assert page.inner_text("#moved") == "Blocks moved: 0" and not page.is_visible("#result")
    assert tab.errors == []
    assert all(url.startswith((server.url, "data:")) for url in tab.requests)


def test_two_people_foul_call_uno_and_are_told_why_a_move_is_refused(serve, open_tab):
    tab = open_tab(serve(["human", "careful"]).url)
    page = tab.page
    tab.press("#open-setup")
    page.select_option("[aria-label='Seat 2']", "human")
    page.fill("[aria-label='Name of seat 1']", NAME)
    page.click("text=Start a new game")
    page.wait_for_selector(f"h2:text('{NAME}, pull a block')")
    assert page.locator("img").count() == 0

    free = tab.picture()
    tab.press("#straighten", "#switch", "#twoHands", "#straighten")
    assert page.inner_text("#call h2") == f"{NAME} used both hands!"
    tab.press("#uno-2-blue")
    assert page.inner_text("#turn h2") == f"{NAME}, pull 3 blocks"
    assert page.locator(".choices button").all_text_contents() == ["B2 3a", "W 3b", "B1 1a"]
    dimmed = tab.picture().sum(axis=2) < 0.8 * free.sum(axis=2)
    assert dimmed.sum() > 2000
    assert tab.errors == []

    tab.stroke(tab.middle_of("red"))
    assert page.is_disabled("#pull") and page.inner_text("#chosen").endswith("not allowed")
    assert "a penalty block must be blue" in page.inner_text("#advice")
    assert len(tab.pixels()["pink"]) == 0  # as a legal choice would be
    tab.press("#choose-1a")
    assert page.is_enabled("#pull")


def test_a_newcomer_is_told_the_goal_who_is_who_and_what_has_happened(serve, open_tab):
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nRS R2 R3"
    settings = {"tower.start": tower, "limits.free_moves": 1}
    tab = open_tab(serve(["human", "safe", "human"], **settings).url, drawn=False)
    page = tab.page
    tab.idle()
    assert "Whoever makes the tower fall loses" in page.inner_text("#caption")
    assert page.locator("#seats .role").all_inner_texts() == ["person", "casual", "person"]
    tab.press("#open-help")
    assert "Otter is a computer (casual) that leaves each layer" in page.inner_text("#help")

    tab.press("#close-help", "#choose-1a", "#probe")
    assert page.is_disabled("#probe") and "used up your probes" in page.inner_text("#advice")
    for key in ("#pull", "#place-b"):
        page.press(key, "Enter")
        tab.idle()
        assert page.evaluate("document.activeElement.matches('#turn h2')")
    tab.press("#choose-2a", "#probe")
    page.reload()
    tab.idle()
    assert page.inner_text("#note") == "Skip: Otter misses a turn"
    assert page.locator("#log li").all_inner_texts()[1:] == [
        "Player 1 places R⊘ at 5b",
        "Skip: Otter misses a turn",
    ]


def test_on_a_phone_nothing_moves_under_the_finger_and_a_reload_forgets_nothing(
    serve, open_tab, loose
):
    server = serve(["human", "human"], "pybullet", **loose)
    tab = open_tab(server.url, drawn=False, viewport={"width": 390, "height": 664})
    page = tab.page
    tab.press("#open-setup")
    page.fill("[aria-label='Name of seat 1']", "W" * 23 + FAMILY * 2)
    page.click("text=Start a new game")
    page.wait_for_selector(f"h2:text('W{FAMILY}, pull a block')")
    for part in ("html", "aside"):
        assert page.eval_on_selector(part, "(part) => part.scrollWidth") == 390

    page.select_option("#pull-speed", "steady")
    tab.press("#open-more")
    page.select_option("#style", "swing")
    page.reload()
    tab.idle()
    assert (page.input_value("#pull-speed"), page.input_value("#style")) == ("steady", "swing")

    places = [page.locator(part).bounding_box() for part in ("#pull", "#probe")]
    tab.press("#choose-4a", "#probe")
    assert [page.locator(part).bounding_box() for part in ("#pull", "#probe")] == places
    tab.press("#twoHands", "#pull")
    assert server.lobby._hosted.game.log[-1].technique.speed_mm_s == 250
    call, panel = (page.locator(part).bounding_box() for part in ("#call", "aside"))
    assert call["y"] + call["height"] <= panel["y"]
    tab.press("#pass", "#place-b")
    assert page.input_value("#pull-speed") == ""  # that was the other person's choice


def test_the_second_half_of_a_double_tap_does_not_press_a_new_button(serve, open_tab):
    tab = open_tab(serve(["human", "human"]).url, drawn=False)
    page = tab.page
    tab.press("#choose-1a")
    # An event keeps the time at which it was made, however long the move then takes.
    page.evaluate("taps = [1, 2].map(() => new MouseEvent('click', {bubbles: true, detail: 1}))")
    for button in ("#pull", "#place-b"):
        page.eval_on_selector(button, "(button) => button.dispatchEvent(taps.shift())")
        tab.idle()
    assert page.inner_text("#turn h2") == "Player 1, place it on top"


@pytest.mark.parametrize(("width", "height"), [(360, 560), (640, 320)])
def test_on_a_phone_the_tower_and_the_result_both_have_room(serve, open_tab, width, height):
    server = serve(["human", "human"], **{"rules.matching": False})
    tab = open_tab(server.url, drawn=False, viewport={"width": width, "height": height})
    page = tab.page
    tab.press("#choose-1b", "#pull", "#place-b")
    page.locator("#open-setup").scroll_into_view_if_needed()
    tab.press("#choose-1a", "#pull")
    tower, result = (page.locator(part).bounding_box() for part in ("canvas", "#winner"))
    assert min(tower["width"], tower["height"]) >= 300
    assert 0 <= result["y"] <= height - result["height"]
    assert result["y"] >= tower["height"] or result["x"] + result["width"] <= tower["x"]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.inner_text("#caption") == "Player 2 slides B1 out of 1a"
    tab.press("#explain")
    assert "Player 2 was clumsy" in page.inner_text("#explanation:has(h3)")


def test_a_game_that_ends_on_an_agents_move_and_cannot_be_saved_says_so(serve, open_tab):
    def fail(record):
        raise InputError("game.json: the disk is full")

    tab = open_tab(
        serve(["safe", "safe"], on_record=fail, **{"limits.max_blocks": 1}).url, drawn=False
    )
    page = tab.page
    page.wait_for_selector("#result:visible")
    assert page.inner_text("#refusal") == "game.json: the disk is full"


def test_computers_have_names_of_their_own_and_say_how_well_they_play(serve, open_tab):
    server = serve(["human", "careful", "careful", "random", "strategist"])
    tab = open_tab(server.url, drawn=False, viewport={"width": 1000, "height": 600})
    page = tab.page
    tab.press("#open-setup")
    page.fill("[aria-label='Name of seat 1']", "otter")
    page.click("text=Start a new game")
    page.wait_for_selector("h2:text('otter, pull a block'):focus")
    names = page.locator("#seats .name").all_inner_texts()
    assert len({name.lower() for name in names}) == 5 and "careful" not in names
    assert page.locator("#seats .role").all_inner_texts() == [
        "you",
        *(f"computer, {level}" for level in ("skilled", "skilled", "beginner", "expert")),
    ]


def test_a_banner_goes_once_it_is_served_and_an_idle_action_block_is_explained(serve, open_tab):
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nRS R2 R3\nRD R4 R1"
    tab = open_tab(serve(["human", "human", "safe"], **{"tower.start": tower}).url, drawn=False)
    page = tab.page
    tab.press("#choose-1a", "#pull", "#place-b")
    assert page.inner_text("#note") == "Draw Two: Player 2 owes two blocks"
    tab.press("#choose-2a", "#pull", "#place-a")
    idle = "The Skip does nothing: only the last block of a turn acts"
    assert page.inner_text("#note") == page.inner_text("#log li:last-child") == idle

    # Now it is a computer that serves the Draw Two, and no person moves in between.
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nRD R2 R3"
    page.goto(serve(["human", "safe"], **{"tower.start": tower}).url)
    tab.press("#choose-1a", "#pull", "#place-b")
    assert page.inner_text("#moved") == "Blocks moved: 3" and page.inner_text("#note") == ""


def test_a_two_handed_placing_can_be_called_and_its_action_block_then_does_nothing(serve, open_tab):
    tower = "R1 R2 R3\nR4 R1 R2\nR3 R4 R1\nRS R2 R3"
    tab = open_tab(serve(["human"] * 3, **{"tower.start": tower}).url, drawn=False)
    page = tab.page
    tab.press("#choose-1a", "#pull", "#twoHands", "#place-b")
    assert page.inner_text("#call h2") == "Player 1 used both hands!"
    assert page.locator("#caller option").all_inner_texts() == ["Player 2", "Player 3"]
    tab.press("#uno-2-red")
    assert page.inner_text("#turn h2") == "Player 1, pull 2 blocks"
    assert page.inner_text("#note").startswith("The Skip does nothing")

    tab.press("#again", "#choose-1a", "#pull", "#twoHands", "#place-b", "#pass")
    assert page.inner_text("#turn h2") == "Player 3, pull a block"


def test_one_block_knocked_off_is_not_called_a_fall_of_the_tower(serve, open_tab, monkeypatch):
    monkeypatch.setattr("stacko.physics.ideal.IdealEngine.blocks_fallen", lambda _: 1)
    server = serve(["human", "human"], **{"tower.start": "R1 R2 R3\n- G1 -"})
    tab = open_tab(server.url, drawn=False)
    tab.press("#choose-1b", "#pull")
    assert "One block was knocked off" in tab.page.inner_text("#why")
    assert tab.page.inner_text("#log li:last-child") == "One block was knocked off!"
    assert not re.search("tower f[ae]ll", tab.page.inner_text("body"))


def in_reach(page, selector):
    """Whether a finger can press it, with no scrolling."""
    return page.eval_on_selector(
        selector,
        """(part) => {
            const { left, right, top, bottom, width, height } = part.getBoundingClientRect();
            const corners = [[left + 4, top + 4], [right - 4, bottom - 4]];
            const clear = corners.every((at) => part.contains(document.elementFromPoint(...at)));
            return clear && Math.min(width, height) >= 36;
        }""",
    )


def test_a_whole_turn_and_a_call_fit_a_phone(serve, open_tab):
    tab = open_tab(serve(["human"] * 10).url, drawn=False, viewport={"width": 390, "height": 664})
    page = tab.page
    tab.idle()
    chips = [f"#choose-{layer}{slot}" for layer in range(1, 5) for slot in "abc"]
    for wanted, pressed in (
        ([*chips, "#probe", "#pull", "#open-more"], ["#choose-3b", "#open-more"]),
        (["label:has(#twoHands)", "#straighten", "#switch", "#pull"], ["#twoHands", "#pull"]),
        (["#call h2 ~ label", "#uno-2-red", "#uno-2-blue", "#pass"], []),
    ):
        assert [part for part in wanted if not in_reach(page, part)] == []
        tab.press(*pressed)
    assert page.eval_on_selector("#call", "(call) => call.scrollHeight <= call.clientHeight")
    page.select_option("#caller", "10")
    tab.press("#uno-10-green")
    assert in_reach(page, "#place-a") and in_reach(page, "#place-c")
    tab.press("#place-b")
    assert in_reach(page, "#colour-red") and in_reach(page, "#colour-blue")
    assert "Player 10 shouts UNO" in page.inner_text("#log")


SMALL = {"tower.start": "R1 R2 R3\nG1 G2 G3\n- B1 -", "rules.matching": False}


def test_a_loss_leads_with_its_cause_and_folds_the_figures(serve, open_tab):
    server = serve(["human", "human"], **SMALL)
    tab = open_tab(server.url, drawn=False, viewport={"width": 390, "height": 760})
    page = tab.page
    tab.press("#choose-1b", "#pull")
    cause = "That was the last block of its layer, so nothing was left to hold the rest up."
    assert page.inner_text("#why").startswith(cause)
    tab.press("#explain")
    assert page.inner_text("#explanation h3") == cause
    assert page.locator("#explanation > p").first.inner_text().startswith("Next time, leave each")
    assert " mm" not in page.inner_text("#result")
    page.click("#explanation summary")
    assert " mm" in page.inner_text("#result")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not tab.errors


def test_each_seat_is_given_a_hand_and_keeps_it(serve, open_tab):
    settings = SMALL | {"hands.shaky.tremor_mm": 0.3}
    server = serve(["human@child", "safe"], engine="pybullet", **settings)
    tab = open_tab(server.url, drawn=False, viewport={"width": 1000, "height": 700})
    page = tab.page
    tab.press("#open-setup")
    assert page.input_value("[aria-label='Hand of seat 1']") == "child"
    page.select_option("[aria-label='Hand of seat 2']", "shaky")
    page.click("text=Start a new game")
    page.wait_for_selector("#seats .role:has-text('shaky')")
    roles = page.locator("#seats .role").all_inner_texts()
    assert roles == ["you (child)", "computer, casual (shaky)"]
    page.check("text=Always rest a finger on the layer above")
    tab.press("#choose-2a", "#pull")
    game = server.lobby._hosted.game
    assert game.scenario.players == ("human@child", "safe@shaky")
    assert game.log[0].technique.brace and not tab.errors


def test_a_tight_block_is_called_tight_with_no_number(serve, open_tab):
    # The only block of its layer carries the six above it, whatever their heights.
    tab = open_tab(serve(["human", "human"], engine="pybullet", **SMALL).url, drawn=False)
    tab.press("#choose-1b", "#probe")
    assert tab.page.inner_text("#chosen") == "B1 at 1b \u00b7 tight"
    assert not re.search(r"\d N\b", tab.page.inner_text("body")) and not tab.errors
