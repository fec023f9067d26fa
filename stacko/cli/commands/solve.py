"""`stacko solve`: who wins the game without colours, and how."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stacko.cli.options import Json
from stacko.errors import InputError

if TYPE_CHECKING:
    from stacko.solver import Solution

TowerFile = Annotated[Path | None, typer.Argument(metavar="[TOWER]", help="A typed tower.")]
Layers = Annotated[
    int | None, typer.Option("--layers", metavar="N", help="Solve a tower of N full layers.")
]


def register(app: typer.Typer) -> None:
    app.command()(solve)


def solve(tower: TowerFile = None, layers: Layers = None, as_json: Json = False) -> None:
    """Find the winner and the winning pulls of the two-player game without colours."""
    solution = _solution(tower, layers)
    if as_json:
        answer = {
            "first_player_wins": solution.first_player_wins,
            "winner": solution.winner,
            "winning_pulls": [str(pull) for pull in solution.winning_pulls],
            "safe_pulls": [str(pull) for pull in solution.safe_pulls],
        }
        print(json.dumps(answer))
    else:
        print(_in_words(solution))


def _solution(path: Path | None, layers: int | None) -> "Solution":
    from stacko import solver
    from stacko.inputs.cases import at
    from stacko.rules import read_tower

    if layers is not None and path is None:
        return solver.solve(layers)
    if layers is not None or path is None:
        raise InputError("give either a tower file or --layers N, such as --layers 15")
    tower = read_tower(path, allow_unlabelled=True)
    with at(path):
        return solver.solve(tower)


def _in_words(solution: "Solution") -> str:
    if solution.winner is None:
        return "The first player has no safe pull, so nobody wins."
    if solution.winner == 2:
        return "The second player wins with perfect play: every pull loses for the first."
    pulls = textwrap.fill("Winning pulls: " + " ".join(map(str, solution.winning_pulls)), 80)
    return f"The first player wins with perfect play.\n{pulls}"
