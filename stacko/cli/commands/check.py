"""`stacko check`."""

import typer

from stacko.cli import options


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    files: options.CaseFiles, expect: options.Expect = False, as_json: options.Json = False
) -> None:
    """Judge written games, or records, by the rules alone."""
    from stacko.game.judge import VERDICT_KEYS, describe, judge_file
    from stacko.inputs.cases import run_checks

    code = run_checks(
        files, judge_file, describe, keys=VERDICT_KEYS, expect=expect, as_json=as_json
    )
    raise typer.Exit(code)
