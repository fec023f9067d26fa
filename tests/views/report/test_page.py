import base64
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from stacko import views
from stacko.agents import Safe
from stacko.experiments import load
from stacko.views.report.page import description

NASTY = "_<script>alert(1)</script>$\\oops{$[/b]"
SAMPLES = Path(__file__).parents[2] / "samples"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.links, self.places = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name == "src"]
        self.links += [value for name, value in attributes if name == "href"]
        self.places += [f"#{value}" for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


def saved(results):
    views.write_report(results, "report.html")
    return Page(Path("report.html").read_text(encoding="utf-8"))


def test_a_report_is_offline_counts_failures_and_keeps_names_as_text(run):
    results = run(
        games=6,
        lineups=[[NASTY, "safe"], ["trouble:Raises", "safe"]],
        agents={NASTY: Safe},
        settings={"name": NASTY, "description": "<i>mine</i>"},
    )
    page = saved(results)
    assert not page.tags & {"script", "i", "b", "link"}
    assert len(page.sources) == 8
    assert page.links == page.places
    for source in page.sources:
        picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
        assert b"<svg" in picture
        assert not re.search(rb"<script", re.sub(rb"(?s)<!--.*?-->", b"", picture))
    for words in (NASTY, "12 of 24 games failed", "<b>no</b>", results.command, "blocks.friction"):
        assert words in page.text
    inline = Page(results._repr_html_())
    assert NASTY in inline.text
    assert "script" not in inline.tags


def test_cards_run_and_report_length_and_wins(cli, report):
    line = "run cards --players careful,random --rotate --games 5 --out x.sqlite --workers 1"
    ran = cli(*line.split())
    assert re.search(r"careful \d+\.\d% \(", ran.out)
    text = report("x.sqlite")
    assert all(words in text for words in ("mean moves", "Wins by seat", "Wins by agent"))
    assert "of collapse" not in text


@pytest.mark.parametrize("kept", [0, 1])
def test_a_run_that_has_hardly_begun_has_a_report(run, kept, execute, report):
    results = run(sweep={"tower.layers": [4, 5]})
    execute(results.path, f"DELETE FROM games WHERE game >= {kept}")
    assert f"unfinished: {kept} of 8 games" in report(results)


def test_a_report_says_what_was_played_whatever_the_description(run, report):
    settings = {"physics.engine": "ideal", "tower.layers": 4}
    text = report(run("classic", games=2, players="safe,safe", settings=settings))
    assert "Four careful players" not in text
    assert "classic, with changes" in text
    assert "Players: safe, safe." in text
    assert "Set the number of layers to 4." in text
    assert "The ideal engine" in text
    assert "Wins by agent" not in text
    assert "too few games" in text


def test_a_run_in_which_every_game_failed_has_a_report(run):
    page = saved(run(players="trouble:Raises,safe"))
    assert "4 of 4 games failed" in page.text
    assert "ValueError" in page.text
    assert not page.sources


def test_run_and_report_flag_settings_that_were_not_validated(cli, report):
    settings = ("--set", "blocks.friction=0.75", "--set", "tower.layers=3")
    players = ("--players", "trouble:Raises,random", "--set", "limits.max_blocks=1")
    ran = cli(
        "run", "classic", *settings, *players, "--games", 1, "--out", "x.sqlite", "--workers", 1
    )
    assert "blocks.friction = 0.75 is outside the range" in ran.err
    assert "blocks.friction = 0.75 is outside the range" in report("x.sqlite", only=[])


def test_a_description_is_shown_only_with_the_settings_that_it_describes(run, cli):
    def shown(*scenario, **options):
        return description(run(*scenario, games=1, **options)._header)

    assert shown().startswith("Four safe players")
    assert shown(players="random,random") == shown(sweep={"tower.layers": [3, 4]}) == ""
    assert shown(settings={"tower.layers": 3, "description": "Short"}) == "Short"
    Path("mine.toml").write_text(cli("scenarios", "ideal").out.replace('"safe"', '"random"'))
    assert shown("mine.toml") == ""


@pytest.mark.parametrize("name", ["v1", "cards-v1", "jenga-v1"])
def test_files_of_version_1_have_reports(report, name):
    text = report(load(SAMPLES / f"experiment-{name}.sqlite"))
    assert "Mean length of a game" in text
    assert ("Measured on a wooden Jenga set" in text) == (name == "jenga-v1")
