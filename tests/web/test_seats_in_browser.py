"""Each seat's hand, what it feels, and why a game was lost, in a real browser."""

import re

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
