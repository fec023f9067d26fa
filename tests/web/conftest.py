import contextlib
import io
import shutil
import threading
import time
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import stacko
from stacko.web.server import GameServer

CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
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
TOWER = """
R1 G2 B3
Y4 R2 G1
B2 W  Y1
G3 Y3 R3
B1 G4 R4
"""


@pytest.fixture
def serve():
    """Starts a server on a free loopback port, by default with the tower above."""
    with contextlib.ExitStack() as stack:

        def start(players, engine="ideal", on_record=None, seed=0, **settings):
            settings = {"tower.start": TOWER, "physics.engine": engine, **settings}
            scenario = stacko.load_scenario("classic", {"players": players, **settings})
            server = stack.enter_context(GameServer(scenario, seed, "127.0.0.1", 0, on_record))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def loose(with_loose):
    """The tower above, for tests that must pull a block from it on a simulator."""
    return with_loose(TOWER, "1a", "3b", "4a")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH; on Debian: apt-get install chromium")
    api = pytest.importorskip("playwright.sync_api", reason='pip install ".[dev]" for Playwright')
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield chromium
        chromium.close()


class Tab:
    """A page that notes its errors and requests."""

    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("request", lambda request: self.requests.append(request.url))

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
        path = [point for leg in pairwise(corners) for point in np.linspace(*leg, 4)[1:]]
        steps = [(0, start), *((1, point) for point in path), (2, corners[-1])]
        times = time.time() - np.linspace(seconds, 0, len(steps))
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
def open_tab(browser):
    """Small, and with no animation unless asked for, since software WebGL is slow.

    A test that never looks at the tower saves more with `drawn=False`, which takes WebGL away.
    """
    with contextlib.ExitStack() as stack:

        def open_(url, *, drawn=True, **options):
            usual = {"reduced_motion": "reduce", "viewport": {"width": 720, "height": 440}}
            context = browser.new_context(**usual | options)
            stack.callback(context.close)
            if not drawn:
                context.add_init_script(NO_WEBGL)
            tab = Tab(context.new_page())
            tab.page.goto(url)
            return tab

        yield open_
