import html
import io
import shutil
import sqlite3
import sys
import time
from contextlib import ExitStack, closing
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import stacko
from stacko.agents import fitted_risk
from stacko.cli import main
from stacko.inputs.plugins import load_class
from stacko.rules import parse_tower

settings.register_profile("stacko", derandomize=True, deadline=None, database=None)
settings.load_profile("stacko")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `stacko` command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def with_loose():
    """The settings of a typed tower in which these blocks are too thin to bear any load.

    A test that needs a pull to succeed takes one of them, so that it does not rest on a seed.
    """

    def settings_of(tower, *loose):
        positions = [str(position) for position, _ in parse_tower(tower).items()]
        heights = [14.7 if position in loose else 15.0 for position in positions]
        measured = {"position": positions, "height_mm": heights}
        return {"tower.start": tower, "blocks.measured": measured}

    return settings_of


@pytest.fixture
def family(tmp_path, monkeypatch):
    """Works in a folder that has `family.py`, and gives its house rules by name."""
    shutil.copy(Path(__file__).parent / "rules" / "family.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda name: load_class(f"family:{name}")
    sys.modules.pop("family", None)


@pytest.fixture(scope="session")
def scripted(with_loose):
    """Plays the given moves on a typed tower, and returns the record."""

    def play(tower, *moves, engine="ideal", loose=(), **settings):
        settings |= with_loose(tower, *loose) if loose else {}
        settings = {"tower.start": tower, "physics.engine": engine, "players": 2, **settings}
        with stacko.Game(stacko.load_scenario("classic", settings), seed=0) as game:
            for move in moves:
                game.step(*move) if isinstance(move, tuple) else game.step(move)
        return game.record()

    return play


@pytest.fixture(scope="session")
def ideal_record():
    settings = {"tower.layers": 5, "physics.engine": "ideal"}
    return stacko.play(seed=2, players=["safe"] * 3, settings=settings)


@pytest.fixture(scope="session")
def simulated_record(scripted):
    """A short PyBullet game. Its last pull leaves a layer only one side block."""
    slide = stacko.Technique("slide", speed_mm_s=100)
    moves = ["probe 2a", ("pull 2a two-handed", slide), "place b", "pull 2b"]
    record = scripted("R1 R2 R3\nR4 R1 R2\nR3 R4 R1", *moves, engine="pybullet", loose=["2a"])
    assert record.ending == "collapse"
    return record


@pytest.fixture(scope="session")
def saved_record(simulated_record, tmp_path_factory):
    """The same game, read from a file. It has its poses, so showing it simulates nothing."""
    path = tmp_path_factory.mktemp("poses") / "game.json"
    simulated_record.save(path)
    return stacko.load_record(path)


@pytest.fixture
def round_weights(monkeypatch):
    """Made-up weights, so that a new fit changes no test of how the risk is used."""
    monkeypatch.setattr(fitted_risk, "PATTERN_WEIGHTS", (6, 3, -4, 1, 0, 0, 4, 2, 0, 0))
    monkeypatch.setattr(fitted_risk, "TOPPLE_WEIGHTS", (-6, 2, 1, 2, 0.5, -0.5, 1, -2, 1))


# Experiments.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The test works in a folder of its own, which has the module `trouble`."""
    shutil.copy(Path(__file__).parent / "experiments/trouble.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


@pytest.fixture
def run(folder):
    """`stacko.run` on the ideal engine, in this process."""

    def quietly(scenario="ideal", **options):
        usual = {"games": 4, "seed": 1, "workers": 1, "progress": False}
        return stacko.run(scenario, **usual | options)

    return quietly


@pytest.fixture
def report(folder, monkeypatch):
    """A report's HTML. Its plots are drawn, but not saved, which is what takes the time.

    Of the sections that its kind of experiment adds, it has all, or `only` those given.
    """
    from stacko.views.report.layouts import LAYOUTS

    monkeypatch.setattr("stacko.views.report.figures._address", lambda canvas: "")

    def write(results, only=None):
        with monkeypatch.context() as patch:
            for game, layout in LAYOUTS.items() if only is not None else ():
                kept = [section for section in layout.sections if section.__name__ in only]
                assert game != "stacko" or len(kept) == len(only)
                patch.setitem(LAYOUTS, game, layout._replace(sections=kept))
            stacko.views.write_report(results, "report.html")
        return html.unescape(Path("report.html").read_text(encoding="utf-8"))

    return write


@pytest.fixture(scope="session")
def execute():
    """Runs SQL on an experiment file, to give it games that no run would."""

    def on(path, script):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)

    return on


@pytest.fixture(scope="session")
def scipys_wilson():
    from scipy.stats import binomtest

    return lambda count, total: tuple(binomtest(count, total).proportion_ci(method="wilson"))


# The browser.


CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Only the tower needs the emulated GPU, which is slow at putting the rest of a page together.
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--disable-accelerated-2d-canvas",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return kind === "2d" ? getContext.call(this, kind) : null;
};
"""
NO_SMOOTHING = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, options) {
  return getContext.call(this, kind, { ...options, antialias: false });
};
"""


@pytest.fixture(scope="session")
def window():
    """One for all tests, as a window costs more than a test. A page stores things in its tab."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH; on Debian: apt-get install chromium")
    api = pytest.importorskip("playwright.sync_api", reason='pip install ".[dev]" for Playwright')
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        context = chromium.new_context()
        context.new_page()  # a window closes with its last tab
        yield context
        chromium.close()


class Tab:
    """A page that notes its errors."""

    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def idle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, *selectors):
        for selector in selectors:
            self.idle()
            self.page.dispatch_event(selector, "click")
        self.idle()

    def stroke(self, start, end=None, seconds=0.05, *, finger=False, via=None, let_go=True):
        """A tap or a drag. Each event carries its own time, so a busy machine changes nothing."""
        session = self.page.context.new_cdp_session(self.page)
        corners = [start, *([] if via is None else [via]), *([] if end is None else [end])]
        moves = max(3, ceil(seconds / 0.08))  # the page takes a gap of 0.1 s for a rest
        path = [point for leg in pairwise(corners) for point in np.linspace(*leg, moves + 1)[1:]]
        steps = [(0, start), *((1, point) for point in path), (2, corners[-1])]
        times = time.time() - np.append(np.linspace(seconds, 0, len(path) + 1), 0)
        for (phase, (x, y)), timestamp in zip(steps[: None if let_go else -1], times, strict=False):
            at = {"x": float(x), "y": float(y)}
            if finger:
                kind = ("touchStart", "touchMove", "touchEnd")[phase]
                event = {"type": kind, "touchPoints": [at] if phase < 2 else []}
            else:
                kind = ("mousePressed", "mouseMoved", "mouseReleased")[phase]
                event = {"type": kind, "button": "left", "buttons": int(phase < 2), **at}
            method = f"Input.dispatch{'Touch' if finger else 'Mouse'}Event"
            session.send(method, event | {"timestamp": timestamp})

    def stop_painting(self):
        """Once a test knows where things are, the page can go on without the cost of pixels."""
        self.page.evaluate("() => { WebGL2RenderingContext.prototype.drawElements = () => {}; }")
        self.page.evaluate("() => { WebGL2RenderingContext.prototype.drawArrays = () => {}; }")

    def middle_of(self, colour):
        """A point in the middle of what has this colour in the 3D view."""
        points = self.pixels()[colour]
        return points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()] + 0.5

    def centre(self, selector):
        box = self.page.locator(selector).bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def picture(self):
        """The 3D view, without the words that lie over it."""
        canvas = self.page.wait_for_selector("canvas[aria-busy=false]")
        hidden = "main > :not(canvas) { visibility: hidden }"
        clip = self.page.screenshot(clip=canvas.bounding_box(), style=hidden)
        return np.asarray(Image.open(io.BytesIO(clip)).convert("RGB"))

    def pixels(self):
        """For each colour, the x and y on the page of the pixels that have it."""
        hsv = Image.fromarray(self.picture()).convert("HSV")
        hue, saturation, value = np.moveaxis(np.asarray(hsv, dtype=int), 2, 0)
        box = self.page.locator("canvas").bounding_box()
        hues = {"red": 4, "yellow": 34, "green": 109, "blue": 155, "purple": 196, "pink": 216}
        vivid = (saturation > 120) & (value > 50)
        return {
            name: np.argwhere(vivid & (np.abs(hue - own) < 8))[:, ::-1] + (box["x"], box["y"])
            for name, own in hues.items()
        }


@pytest.fixture
def open_tab(window):
    """Small, and neither animated nor smooth unless asked for, since software WebGL is slow.

    A test that never looks at the tower saves more with `drawn=False`, which takes WebGL away.
    A file opens with the network off. An `audited` tab lists its `requests`.
    """
    with ExitStack() as stack:

        def open_(
            url,
            *,
            drawn=True,
            smooth=False,
            viewport=None,
            animated=False,
            touch=False,
            audited=False,
        ):
            context = window
            if touch:
                context = stack.enter_context(window.browser.new_context(has_touch=True))
            context.set_offline(url.startswith("file:"))
            page = stack.enter_context(context.new_page())
            page.set_viewport_size(viewport or {"width": 720, "height": 440})
            page.emulate_media(reduced_motion="no-preference" if animated else "reduce")
            if not smooth:
                page.add_init_script(NO_SMOOTHING if drawn else NO_WEBGL)
            tab = Tab(page)
            if audited:
                page.on("request", lambda request: tab.requests.append(request.url))
            page.goto(url)
            return tab

        yield open_
