"""`stacko stability`: how close a tower is to falling, and what knocks it down."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr, warn
from stacko.cli.saved_games import moves_for_blocks, recalled, record_under
from stacko.errors import InputError
from stacko.inputs.saving import check_output_path

if TYPE_CHECKING:
    from stacko.game import Scenario
    from stacko.game.playback import Recalled
    from stacko.rules import Position, State, Tower
    from stacko.stability import Analysis, Arrangement


def _in_lab(flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="In the simulator")


TowerFile = Annotated[
    Path, typer.Argument(metavar="TOWER", help="A typed tower, or a game record (.json).")
]
MoveNumber = Annotated[
    int | None,
    typer.Option(
        "--move", metavar="N", help="In a record: the poses after N moves, probes and all."
    ),
]
Simulate = Annotated[float | None, _in_lab("--simulate", "Leave it untouched so long.", "SECONDS")]
Tilt = Annotated[bool, _in_lab("--tilt", "Tilt the table until it falls.")]
Shake = Annotated[bool, _in_lab("--shake", "Shake the table harder until it falls.")]
Frequency = Annotated[float | None, _in_lab("--frequency-hz", "Of the shake; 5 by default.", "HZ")]
Amplitude = Annotated[float | None, _in_lab("--amplitude-mm", "Try this one shake only.", "MM")]
Bump = Annotated[bool, _in_lab("--bump", "Find the least jolt of the table that fells it.")]
Distance = Annotated[float | None, _in_lab("--distance-mm", "Try this one bump only.", "MM")]
Stroke = Annotated[float | None, _in_lab("--stroke-s", "A bump's time; 0.1 by default.", "SECONDS")]
Push = Annotated[int | None, _in_lab("--push", "Push a layer harder until it falls.", "LAYER")]
Direction = Annotated[
    float | None,
    _in_lab("--direction-deg", "From +x towards +y; the weakest direction by default.", "DEG"),
]


class _Measurements(NamedTuple):
    """Those that were asked for."""

    seconds: float | None
    tilt: bool
    shake: bool
    shake_options: dict[str, Any]
    bump: bool
    bump_options: dict[str, Any]
    push: int | None
    direction_deg: float | None

    @property
    def directed(self) -> bool:
        return self.tilt or self.shake or self.bump or self.push is not None

    @property
    def wanted(self) -> bool:
        return self.directed or self.seconds is not None


def register(app: typer.Typer) -> None:
    app.command()(stability)


def stability(
    tower: TowerFile,
    move: MoveNumber = None,
    blocks_moved: options.BlocksMoved = None,
    plot: options.Plot = None,
    simulate: Simulate = None,
    tilt: Tilt = False,
    shake: Shake = False,
    frequency_hz: Frequency = None,
    amplitude_mm: Amplitude = None,
    bump: Bump = False,
    distance_mm: Distance = None,
    stroke_s: Stroke = None,
    push: Push = None,
    direction_deg: Direction = None,
    seed: options.Seed = None,
    assignments: options.Set = None,
    as_json: options.Json = False,
    rules: options.Rules = None,
) -> None:
    """Say whether a tower stands, how close it is to falling, and what knocks it down."""
    from stacko.rules import read_tower
    from stacko.stability import analyse

    shake_options = _given(frequency_hz=frequency_hz, amplitude_mm=amplitude_mm)
    bump_options = _given(distance_mm=distance_mm, seconds=stroke_s)
    asked = _Measurements(
        simulate, tilt, shake, shake_options, bump, bump_options, push, direction_deg
    )
    is_record = tower.suffix.lower() == ".json" or (move, blocks_moved) != (None, None)
    _check_flags(asked, is_record, bool(assignments))
    if plot is not None:
        from stacko.views.plots.canvas import check_plot_suffix

        check_plot_suffix(check_output_path(plot, inputs=[tower]))
    scenario = _scenario(assignments)
    blocks, physics, table = (
        (scenario.blocks, scenario.physics, scenario.table) if scenario else (None, None, None)
    )

    if is_record:
        with stdout_to_stderr():  # whatever the rules print is no part of the result
            move, (game, source, warning) = _replayed(tower, move, blocks_moved, rules)
            with game:
                analysis, physics = analyse(game.arrangement()), game.scenario.physics
            analysis = replace(analysis, in_reach=_in_reach(game.state))
    else:
        typed = read_tower(tower, allow_unlabelled=True)
        if asked.wanted or (blocks and blocks.measured):
            seed = options.announced_seed(seed)
        analysis = analyse(typed, blocks=blocks, seed=seed or 0, table=table)
        if rules is not None or (scenario and "rules" in scenario.model_fields_set):
            with stdout_to_stderr():
                analysis = replace(analysis, in_reach=_in_reach(_start(typed, scenario, rules)))
    results: dict[str, Any] = {}
    if asked.wanted:
        if blocks and physics:
            from stacko.physics.validated import outside_validated_range
            from stacko.settings import HandSettings

            warn(*outside_validated_range(blocks, HandSettings(), physics))  # no hand takes part
        if is_record:  # its blocks have their sizes, so there is nothing to draw
            from stacko.physics.abilities import abilities

            simulator = physics if physics and abilities(physics).simulates else None
            results = _measure(asked, analysis, analysis.arrangement, physics=simulator)
        else:
            settings = {"blocks": blocks, "physics": physics, "table": table}
            results = _measure(asked, analysis, typed, **settings, seed=seed)
    if as_json:
        moment = {"move": move, "position": source, "warning": warning} if is_record else {}
        print(json.dumps(moment | analysis.to_dict() | _as_json(results, seed)))
    else:
        if is_record:
            print(f"After move {move}{', built square' * (source == 'square')}:")
        _print(analysis, results)
    if plot is not None:
        from stacko.views import save_stability

        save_stability(analysis, plot, bump=results.get("bump"))
        print(f"Wrote {plot}", file=sys.stderr)


def _given(**flags: float | None) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def _check_flags(asked: _Measurements, is_record: bool, has_settings: bool) -> None:
    if asked.shake_options and not asked.shake:
        raise InputError("--frequency-hz and --amplitude-mm describe a shake; add --shake")
    if asked.bump_options and not asked.bump:
        raise InputError("--distance-mm and --stroke-s describe a bump; add --bump")
    if asked.direction_deg is not None and not asked.directed:
        raise InputError("--direction-deg needs --tilt, --shake, --bump or --push")
    if is_record and has_settings:
        raise InputError("a record is analysed as it was played; --set needs a typed tower")


def _scenario(assignments: list[str] | None) -> "Scenario | None":
    if not assignments:
        return None
    from stacko.game import Scenario

    scenario = Scenario().with_settings(options.overrides_from(assignments))
    unused = scenario.model_fields_set - {"blocks", "physics", "table"}
    if "house" in scenario.rules.model_fields_set:
        unused.remove("rules")
    options.say_unused(unused)
    return scenario


def _start(tower: "Tower", scenario: "Scenario | None", rules: str | None) -> "State":
    """A typed tower before a first pull, under the house rules that were named."""
    from stacko.game import Scenario
    from stacko.game.scenario import ready_to_play
    from stacko.rules import State

    scenario = ready_to_play(scenario or Scenario(), rules)
    return State.start(tower, len(scenario.players), scenario.rules)


def _replayed(
    path: Path, move: int | None, blocks: int | None, rules: str | None
) -> "tuple[int, Recalled]":
    """A number of a record's moves, by default all before any fall, and the game after them."""
    from stacko.game import load_record

    try:
        record = load_record(path)
    except InputError as error:
        if path.suffix.lower() == ".json":
            raise
        flag = "--move" if blocks is None else "--blocks"
        raise InputError(f"{flag} needs a game record: {error}") from None
    record = record_under(record, rules, path)
    last = sum(entry.margin_mm is not None for entry in record.log)
    if blocks is not None:
        move = moves_for_blocks([entry.move for entry in record.log[:last]], blocks, move, path)
    move = last if move is None else move
    if not 0 <= move <= last:
        end = f"move {last + 1} lost the game" if last < len(record.log) else "the game's last"
        raise InputError(f"{path}: --move must be from 0 to {last} ({end}), not {move}")
    return move, recalled(record, move, path)


def _in_reach(state: "State") -> "tuple[Position, ...]":
    """House rules say what is in reach only when a pull is due, so ask as if one were."""
    return state._replace(in_hand=None, phase="pull").reachable


def _measure(
    asked: _Measurements, analysis: "Analysis", tower: "Tower | Arrangement", **common: Any
) -> dict[str, Any]:
    from stacko import lab

    aim_deg = analysis.tip_direction_deg if asked.direction_deg is None else asked.direction_deg
    directed = {**common, "direction_deg": aim_deg}
    results: dict[str, Any] = {}
    if asked.bump:  # it has the same default, but then taps the tower where that sways most slowly
        stroke = {**asked.bump_options, "direction_deg": asked.direction_deg}
        results["bump"] = lab.bump(tower, **stroke, **common)
    if asked.shake:
        results["shake"] = lab.shake(tower, **asked.shake_options, **directed)
    if asked.push is not None:
        results["push"] = lab.push(tower, asked.push, **directed)
    if asked.tilt:
        results["tilt"] = lab.tilt(tower, **directed)
    # Last, since it can take minutes and another one may refuse its flags.
    if asked.seconds is not None:
        results["rest"] = lab.rest(tower, asked.seconds, **common)
    return results


def _as_json(results: dict[str, Any], seed: int | None) -> dict[str, Any]:
    tables = {name: result._asdict() for name, result in results.items()}
    for table in tables.values():
        if "gave_way" in table:
            table["gave_way"] = list(map(str, table["gave_way"]))
    return {"seed": seed, **tables.pop("rest", {}), **tables} if results else {}


def _print(analysis: "Analysis", results: dict[str, Any]) -> None:
    from rich.console import Console

    from stacko.views.stability_words import measurement_in_words
    from stacko.views.terminal.tower import WIDTH, stability_table

    Console(highlight=False, width=WIDTH).print(stability_table(analysis))
    for name, result in results.items():
        print(measurement_in_words(name, result))
