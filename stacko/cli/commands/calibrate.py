"""`stacko calibrate`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from stacko.cli import options
from stacko.cli.process import warn

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="What stacko run wrote, with --sample.")
]
Observed = Annotated[
    Path,
    typer.Option("--observed", metavar="CSV", help="Real games, in a column headed blocks_moved."),
]
To = Annotated[
    Path | None, typer.Option("--to", metavar="FILE", help="The .toml scenario to write.")
]


def register(app: typer.Typer) -> None:
    app.command()(calibrate)


def calibrate(
    file: Files, observed: Observed, to: To = None, as_json: options.Json = False
) -> None:
    """Find the sampled values that give games as long as your real ones."""
    from stacko.experiments import calibration, load
    from stacko.inputs.saving import check_output_path, write_atomically
    from stacko.inputs.spelling import printable
    from stacko.views.terminal.experiments import calibration_in_words

    if to is not None:
        check_output_path(to, inputs=[*file, observed], kind=calibration.FITTED_SCENARIO)
    results = load(*file)
    found = calibration.calibrate(results, observed)
    warnings = results.warnings
    if failed := len(results.games) - found.simulated_games:
        warnings.append(f"{failed:,} of the simulated games failed, so the fit may be biased")
    if to is not None and found.fits:
        text = calibration.fitted_scenario(results, found)
        write_atomically(to, text, calibration.FITTED_SCENARIO)
    if as_json:
        keys = [one._asdict() for one in found.keys]
        print(json.dumps(asdict(found) | {"keys": keys, "warnings": warnings}))
    else:
        print(printable(calibration_in_words(found, results.sample)))
    warn(*warnings)
    if to is not None:
        saved = f"Saved the scenario in {to}" if found.fits else f"Nothing was written to {to}."
        print(saved, file=sys.stderr)
