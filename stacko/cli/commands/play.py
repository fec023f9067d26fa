"""`stacko play`."""

import sys
from contextlib import nullcontext, suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr, stopping_as_ctrl_c, warn
from stacko.errors import InputError
from stacko.physics.abilities import abilities

if TYPE_CHECKING:
    from stacko.game import Game, Record, Scenario

Pace = Annotated[
    float,
    typer.Option("--pace", metavar="SECONDS", help="On a terminal, the least time for a move."),
]
Web = Annotated[bool, typer.Option("--web", help="Play in a browser.")]
Port = Annotated[
    int | None, typer.Option("--port", metavar="N", help="With --web: 8642, or 0 for any free one.")
]
Host = Annotated[
    str | None,
    typer.Option("--host", metavar="ADDRESS", help="With --web: where to listen, if not loopback."),
]
_SLOWEST_PACE_S = 60
_QUICK_LAYERS = 24


def register(app: typer.Typer) -> None:
    app.command()(play)


def play(
    scenario: options.ScenarioName = "classic",
    seed: options.Seed = None,
    players: options.Players = None,
    assignments: options.Set = None,
    record: options.RecordFile = None,
    as_json: options.Json = False,
    pace: Pace = 0.15,
    web: Web = False,
    port: Port = None,
    host: Host = None,
    rules: options.Rules = None,
) -> None:
    """Play one game.

    The agents are random, safe, careful, strategist, cheat, human and module:Class. Add
    @HAND for a hand of its own, as in careful@child.
    """
    from stacko.agents.names import agent_class
    from stacko.game import Game, load_scenario
    from stacko.game.cautions import setting_cautions
    from stacko.game.scenario import ready_to_play
    from stacko.inputs.files import PathLike
    from stacko.inputs.saving import TOWER_RECORD, check_output_path
    from stacko.inputs.scenario_files import find_scenario

    if not 0 <= pace <= _SLOWEST_PACE_S:
        raise InputError(f"--pace must be from 0 to {_SLOWEST_PACE_S} seconds, not {pace:g}")
    if not web and (port is not None or host is not None):
        raise InputError("--port and --host go with --web")
    if web and as_json:
        raise InputError("--json does not go with --web; save the games with --record FILE")
    overrides = options.overrides_from(assignments, players)
    with stdout_to_stderr():  # whatever the rules print as they are imported
        settings = ready_to_play(load_scenario(scenario, overrides), rules)
    if record is not None:
        measured = settings.blocks.measured
        inputs: list[PathLike | None] = [
            find_scenario(scenario),
            measured.file if measured else None,
        ]
        check_output_path(record, inputs=inputs, kind=TOWER_RECORD)
        record = record.absolute()  # an agent may change the working folder
    warn(*setting_cautions(settings))
    _announce_a_tall_tower(settings)
    if web:
        seats_named = not isinstance(overrides.get("players", 0), int)
        _serve(settings if seats_named else _with_a_person(settings), seed, record, host, port)
        return
    # With --json, whatever an agent prints must stay out of stdout.
    with stdout_to_stderr() if as_json else nullcontext():
        for name in settings.players:
            agent_class(name)
        seed = options.announced_seed(seed)
        with stopping_as_ctrl_c(), Game(settings, seed) as game:
            _play_and_save(game, record, as_json, pace)
    if as_json:
        print(game.record().to_json())


def _announce_a_tall_tower(settings: "Scenario") -> None:
    start = settings.tower.start
    layers = len(start.splitlines()) if start else settings.tower.layers
    if layers > _QUICK_LAYERS and abilities(settings.physics).simulates:
        print(
            f"Building a tower of {layers} layers and letting it settle. One so tall is slow: "
            "this and each move may take a minute or more.",
            file=sys.stderr,
            flush=True,
        )


def _play_and_save(game: "Game", record: Path | None, as_json: bool, pace_s: float) -> None:
    """A game that is cut short is saved too, as unfinished."""
    from stacko.game.recorder import Recorder
    from stacko.views.terminal.play import people_among, play_in_terminal

    simulated = abilities(game.scenario.physics).simulates
    recorder = Recorder(game) if record is not None and simulated else None
    try:
        play_in_terminal(
            game,
            quiet=as_json and not people_among(game),
            pace_s=pace_s,
            after_move=recorder.catch_up if recorder else lambda: None,
        )
    finally:
        if record is not None and (game.log or game.over):
            _save((recorder or game).record(), record)
    _warn_of_moves(game.record())


def _with_a_person(settings: "Scenario") -> "Scenario":
    """Whoever opens a browser wants to play, so they take seat 1 unless a seat is a person's."""
    from stacko.game.hands import is_person, split_player, with_hand

    if any(map(is_person, settings.players)):
        return settings
    first, *others = settings.players
    return settings.with_settings(
        {"players": [with_hand("human", split_player(first)[1]), *others]}
    )


def _serve(
    settings: "Scenario", seed: int | None, record: Path | None, host: str | None, port: int | None
) -> None:
    from stacko.web.server import DEFAULT_PORT, LOOPBACK, serve

    def finish(game: "Record") -> None:
        if record is not None:
            _save(game, _first_free(record))
        _warn_of_moves(game)

    with stopping_as_ctrl_c():
        serve(
            settings,
            seed=options.announced_seed(seed),
            host=LOOPBACK if host is None else host,
            port=DEFAULT_PORT if port is None else port,
            on_record=finish,
        )


def _warn_of_moves(record: "Record") -> None:
    from stacko.game.cautions import cautions_of

    with suppress(OSError):  # the terminal may have been closed
        warn(*cautions_of(record))


def _first_free(first: Path) -> Path:
    """`game.json`, or else `game-2.json` and so on: a server's games never replace earlier ones."""
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    paths = chain([first], numbered)
    return next(path for path in paths if not path.exists() or not path.stat().st_size)


def _save(record: "Record", path: Path) -> None:
    record.save(path)
    with suppress(OSError):  # the terminal may have been closed
        print(f"Saved the game in {path}", file=sys.stderr)
