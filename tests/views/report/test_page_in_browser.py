import re
from itertools import combinations

import pytest

import stacko
from stacko import views

TOO_WIDE = """[document.documentElement, ...document.querySelectorAll("table")]
    .filter(element => element.scrollWidth > element.clientWidth + 1).length"""
SCALES = "[...document.images].map(image => image.width / image.naturalWidth)"
LAST = ("random", "careful")
# A figure is an SVG, whose words are outlines with their text in a comment. It is laid out in the
# page, to learn where each line of them lies, as shares of the figure's width and height.
FIGURES = """() => Object.fromEntries([...document.images].map(image => {
    const source = Uint8Array.from(atob(image.src.split(",")[1]), letter => letter.charCodeAt(0));
    const parsed = new DOMParser().parseFromString(new TextDecoder().decode(source), "text/xml");
    const svg = document.body.appendChild(parsed.documentElement);
    const frame = svg.getBoundingClientRect();
    const words = [...svg.querySelectorAll("g[id^=text_]")].map(group => {
        const box = group.getBoundingClientRect();
        const lines = [...group.childNodes].filter(node => node.nodeType === Node.COMMENT_NODE);
        return {
            text: lines.map(line => line.data.trim()).join(" "),
            part: group.parentNode.id.split("_")[0],
            x: [box.left, box.right].map(x => (x - frame.left) / frame.width),
            y: [box.top, box.bottom].map(y => (y - frame.top) / frame.height),
        };
    });
    svg.remove();
    return [image.alt, words];
}))"""


@pytest.fixture
def report_of(open_tab, tmp_path):
    """The page of a run on the ideal engine, and the words in each of its figures, all legible."""

    def open_(scenario, **plan):
        plan["settings"] = {"physics.engine": "ideal", "tower.layers": 4}
        results = stacko.run(scenario, seed=1, workers=1, progress=False, **plan)
        views.write_report(results, tmp_path / "report.html")
        tab = open_tab((tmp_path / "report.html").as_uri(), viewport={"width": 390, "height": 800})
        figures = tab.page.evaluate(FIGURES)
        for caption, words in figures.items():
            for word in words:
                assert all(0 <= edge <= 1 for edge in word["x"] + word["y"]), (caption, word)
            for pair in combinations(words, 2):
                assert not overlap(*pair), (caption, pair)
        assert figures and tab.page.evaluate(TOO_WIDE) == 0 and not tab.errors
        return tab.page, figures

    return open_


def overlap(one, other):
    return all(one[axis][0] < other[axis][1] and other[axis][0] < one[axis][1] for axis in "xy")


def ticks(words, axis):
    """From the left, or from the bottom."""
    found = sorted((word for word in words if word["part"] == f"{axis}tick"), key=lambda w: w[axis])
    return [word["text"] for word in found][:: 1 if axis == "x" else -1]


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


def test_nine_uneven_values_are_legible_in_order_and_named_with_units(report_of):
    tilts, heights = [10, 0, 0.01, 0.02, 0.05, 0.1, 0.2, 2, 1], [15, 9]
    sweep = {"table.tilt_deg": tilts, "blocks.height_mm": heights}
    page, figures = report_of("single-pull", games=2, sweep=sweep)
    in_order = [f"{tilt:g}" for tilt in sorted(tilts)]
    against_tilt = [words for words in figures.values() if ticks(words, "x") == in_order]
    assert len(against_tilt) >= 1 + len(heights)  # the heat map, and a curve for each height
    up = ticks(against_tilt[0], "y")  # the heat map's rows, and its colour bar
    assert [text for text in up if "%" not in text] == ["9", "15"]
    assert not [text for text in up if text.startswith("\u2212")]  # no chance is negative
    drawn = [word["text"] for words in figures.values() for word in words]
    titles = page.locator("h2, figcaption").all_inner_texts()
    assert not [text for text in drawn + titles if re.search("_deg|_mm", text)]
    assert any("(degrees)" in text for text in drawn) and any("(mm)" in text for text in drawn)
    change = page.locator("th:has-text('change in')").first.text_content()
    assert change.endswith("(percentage points)")


def test_a_long_line_up_is_shown_whole(report_of):
    lineups = [["strategist", "random", "careful", "safe"] * 2 + ["safe", last] for last in LAST]
    _, figures = report_of("ideal", games=2, sweep={"players": lineups})
    drawn = {word["text"].replace(" ", "") for words in figures.values() for word in words}
    start = "strategist,random,careful,safe,strategist,random,careful,safe\u00d72,"
    assert {start + last for last in LAST} <= drawn
    assert not [text for text in drawn if "\u2026" in text]
