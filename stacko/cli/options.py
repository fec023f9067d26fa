"""The options that several commands share."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from stacko.inputs.arguments import seed_or_random
from stacko.inputs.overrides import parse_overrides, split_names

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or a bundled scenario's name.")
]
ExperimentFiles = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="What stacko run wrote. Several are taken as one."),
]
SavedGame = Annotated[Path, typer.Argument(metavar="FILE", help="A record, or an experiment file.")]
Seed = Annotated[
    int | None,
    typer.Option("--seed", metavar="N", help="Repeat a result. Without it, a seed is drawn."),
]
Players = Annotated[
    str | None,
    typer.Option(
        "--players", metavar="A,B,...", help="One agent for each seat: a name, or module:Class."
    ),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a scenario key. Can be repeated."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
RecordFile = Annotated[
    Path | None, typer.Option("--record", metavar="FILE", help="Save the game as JSON.")
]
Rules = Annotated[
    str | None,
    typer.Option(
        "--rules", metavar="MODULE:CLASS", help="Import a HouseRules class, and apply it."
    ),
]
GameNumber = Annotated[
    int | None, typer.Option("--game", metavar="N", help="Which game of an experiment, from 0.")
]
Plot = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw it: .png, .svg, .pdf or .jpg.")
]
BlocksMoved = Annotated[
    int | None,
    typer.Option("--blocks", metavar="N", help="In a record: just after the Nth block was placed."),
]
CaseFiles = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Case files, records, or folders of them.")
]
Expect = Annotated[
    bool, typer.Option("--expect", help="Compare each file with its own expect table.")
]


def overrides_from(assignments: list[str] | None, players: str | None = None) -> dict[str, Any]:
    """The dotted keys that `--set` and `--players` change."""
    overrides = parse_overrides(assignments)
    if players is not None:
        is_count = re.fullmatch(r"\s*[0-9]{1,6}\s*", players)
        overrides["players"] = int(players) if is_count else split_names(players)
    return overrides


def say_unused(tables: set[str]) -> None:
    for name in sorted(tables):
        print(f"stacko: the settings of {name} make no difference here", file=sys.stderr)


def announced_seed(seed: int | None) -> int:
    """The seed that was given, or a new one, printed on stderr."""
    chosen = seed_or_random(seed)
    if seed is None:
        print(f"Seed {chosen} (repeat this with --seed {chosen})", file=sys.stderr)
    return chosen
