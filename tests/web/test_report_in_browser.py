import stacko
from stacko import views

TOO_WIDE = """[document.documentElement, ...document.querySelectorAll("table")]
    .filter(element => element.scrollWidth > element.clientWidth + 1).length"""
SCALES = "[...document.images].map(image => image.width / image.naturalWidth)"


def test_a_report_fits_a_phone_and_its_contents_lead_to_their_sections(open_tab, tmp_path):
    sweep = {
        "players": [["careful", "random"] * 5, ["random"] * 2],
        "rules.wild_four": ["colour", "colour_or_face"],
    }
    results = stacko.run(
        "cards",
        games=1,
        seed=1,
        sweep=sweep,
        settings={"limits.moves": 50},
        workers=1,
        progress=False,
    )
    views.write_report(results, tmp_path / "report.html")
    tab = open_tab((tmp_path / "report.html").as_uri(), viewport={"width": 390, "height": 800})
    assert tab.page.evaluate(TOO_WIDE) == 0
    assert min(tab.page.evaluate(SCALES)) > 0.85  # so text of 9 points is over 10 pixels high
    assert ", ".join(["careful", "random"] * 5) in tab.page.locator("#what-was-played").inner_text()
    tab.page.get_by_role("link", name="Survival").click()
    assert abs(tab.page.locator("#survival h2").bounding_box()["y"]) < 50
    assert not tab.errors
