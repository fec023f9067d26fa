import io
import re

from rich.console import Console

import stacko
from stacko.agents.table import Table
from stacko.views.terminal.play import Commentary


def test_a_terminal_gets_colour_and_a_scenarios_name_stays_text():
    screen = io.StringIO()
    console = Console(file=screen, force_terminal=True, markup=False, _environ={"TERM": "xterm"})
    game = stacko.Game(stacko.load_scenario("ideal", {"name": "[/b]\x1b[2J", "tower.layers": 3}), 1)
    table = Table(game)
    with Commentary(game, console) as commentary:
        while not game.over:
            table.advance()
            commentary.catch_up()
    assert "\x1b[2J" not in screen.getvalue()
    assert r"[/b]\x1b[2J" in re.sub("\x1b\\[[0-9;]*m", "", screen.getvalue())
    assert re.search("\x1b\\[[0-9;]+m [RYGB][1-4]", screen.getvalue())
