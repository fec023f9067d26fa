import base64
import re
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

from stacko import views
from stacko.agents import Safe
from stacko.experiments import statistics
from stacko.views.terminal import run_summary

NASTY = "_<script>alert(1)</script>$\\oops{$[/b]"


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


def report_of(results):
    views.write_report(results, "report.html")
    return Page(Path("report.html").read_text(encoding="utf-8"))


def test_a_report_is_offline_counts_failures_and_keeps_names_as_text(run):
    results = run(
        games=6,
        lineups=[[NASTY, "safe"], ["trouble:Raises", "safe"]],
        agents={NASTY: Safe},
        settings={"name": NASTY, "description": "<i>mine</i>"},
    )
    page = report_of(results)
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


def test_cards_run_and_report_length_and_wins(cli):
    line = "run cards --players careful,random --rotate --games 5 --out x.sqlite --workers 1"
    ran = cli(*line.split())
    assert re.search(r"careful \d+\.\d% \(", ran.out)
    assert cli("report", "x.sqlite", "--to", "x.html").code == 0
    text = Page(Path("x.html").read_text(encoding="utf-8")).text
    assert all(words in text for words in ("mean moves", "Wins by seat", "Wins by agent"))
    assert "of collapse" not in text


@pytest.mark.parametrize("kept", [0, 1])
def test_a_run_that_has_hardly_begun_has_a_report(run, kept):
    results = run(sweep={"tower.layers": [4, 5]})
    with closing(sqlite3.connect(results.path)) as connection, connection:
        connection.execute("DELETE FROM games WHERE game >= ?", [kept])
    assert f"unfinished: {kept} of 8 games" in report_of(results).text


def test_a_report_says_what_was_played_whatever_the_description(run):
    settings = {"physics.engine": "ideal", "tower.layers": 4}
    text = report_of(run("classic", games=2, players="safe,safe", settings=settings)).text
    assert "Four careful players" not in text
    assert "classic, with changes" in text
    assert "Players: safe, safe." in text
    assert "Set the number of layers to 4." in text
    assert "The ideal engine" in text
    assert "Wins by agent" not in text
    assert "too few games" in text


def test_a_run_in_which_every_game_failed_has_a_report(run):
    page = report_of(run(players="trouble:Raises,safe"))
    assert "4 of 4 games failed" in page.text
    assert "ValueError" in page.text
    assert not page.sources


def test_a_pooled_hazard_is_drawn_over_the_moves_that_it_pools():
    games = pd.DataFrame({"seed": range(10), "blocks_moved": [2] * 5 + [6] * 5})
    games = games.assign(ending="collapse", cause="placement")
    (line,) = views.plot_hazard(games, width=3, ax=Figure().subplots()).lines
    assert line.get_xydata().tolist() == [[0.5, 0.2], [3.5, 0.2], [3.5, 1 / 3], [6.5, 1 / 3]]


def test_the_band_of_a_long_game_has_few_points():
    games = pd.DataFrame({"seed": [0, 1], "length": [10, 5000], "ending": ["went_out", "limit"]})
    (band,) = views.plot_survival(games, ax=Figure().subplots()).collections
    xs = band.get_paths()[0].vertices[:, 0]
    assert set(xs) == {0, 1, 10, 5000}


def test_a_narrow_terminal_keeps_each_interval_on_one_line(run, capsys, monkeypatch):
    monkeypatch.setattr(run_summary, "_WIDTH_IN_A_LOG", 80)
    run_summary.print_summary(run("rule-options", games=2))
    lines = capsys.readouterr().out.splitlines()[:-1]
    assert max(map(len, lines)) <= 80
    assert len(re.findall(r"\(\S+ to \S+\)", "\n".join(lines))) == 6 * 2


def test_a_swept_value_of_none_is_labelled_so(run):
    results = run(games=1, sweep={"tower.set": [None, ["R1", "G2"] * 3]})
    assert list(results.games["tower.set"]) == ["none", "R1,G2,R1,G2,R1,G2"]


def test_run_and_report_flag_settings_that_were_not_validated(cli):
    settings = ("--set", "blocks.friction=0.75", "--set", "tower.layers=3")
    players = ("--players", "trouble:Raises,random", "--set", "limits.max_blocks=1")
    ran = cli(
        "run", "classic", *settings, *players, "--games", 1, "--out", "x.sqlite", "--workers", 1
    )
    assert "blocks.friction = 0.75 is outside the range" in ran.err
    assert "blocks.friction = 0.75 is outside the range" in report_of("x.sqlite").text


def test_plots_draw_the_statistics_on_the_axes_given(run):
    results = run(games=8, sweep={"tower.layers": [9, 4]})
    left, right = Figure().subplots(1, 2)
    assert views.plot_survival(results, ax=left) is left
    assert [text.get_text() for text in left.get_legend().get_texts()] == ["9", "4"]
    drawn = [y for line in left.lines for y in line.get_ydata()]
    assert drawn == list(statistics.survival(results)["survival"])
    line = views.plot_sweep(results.games, "tower.layers", ax=right).lines[0]
    means = results.games.groupby("tower.layers")["blocks_moved"].mean()
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([4, 9], list(means))
