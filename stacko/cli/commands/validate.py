"""`stacko validate`: the simulator beside closed forms."""

import json
import sys
from math import isfinite
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stacko.cli.options import Json

if TYPE_CHECKING:
    from stacko.lab import Check

Quick = Annotated[bool, typer.Option("--quick", help="Run one or two checks of each kind.")]
Engine = Annotated[
    str | None, typer.Option("--engine", metavar="NAME", help="pybullet (the default) or rapier.")
]
_ROW = "{:<48} {:>9} {:>9} {:>9} {:<7} {}"


def register(app: typer.Typer) -> None:
    app.command()(validate)


def validate(quick: Quick = False, as_json: Json = False, engine: Engine = None) -> None:
    """Compare the simulator with closed forms. Exit 1 if any is out of tolerance."""
    from stacko.game import Scenario
    from stacko.lab.bench import require_simulator
    from stacko.lab.validation import run_checks

    physics = Scenario().with_settings({} if engine is None else {"physics.engine": engine}).physics
    require_simulator(physics)
    table = sys.stderr if as_json else sys.stdout
    print(_ROW.format("Check", "Expected", "Simulated", "Tolerance", "", "").rstrip(), file=table)
    checks = []
    for check in run_checks(quick=quick, physics=physics):
        checks.append(check)
        figures = (f"{value:.4f}" for value in (check.expected, check.simulated, check.tolerance))
        verdict = "ok" if check.passed else "FAILED"
        print(_ROW.format(check.name, *figures, check.unit, verdict), file=table, flush=True)
    passed = sum(check.passed for check in checks)
    print(f"{passed} of {len(checks)} checks are within tolerance on {physics.engine}.", file=table)
    if as_json:
        summary = {"engine": physics.engine, "passed": passed == len(checks)}
        print(json.dumps({**summary, "checks": list(map(_plain, checks))}))
    raise typer.Exit(0 if passed == len(checks) else 1)


def _plain(check: "Check") -> dict[str, Any]:
    simulated = check.simulated if isfinite(check.simulated) else None
    return {**check._asdict(), "simulated": simulated, "passed": check.passed}
