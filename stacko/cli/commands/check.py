"""`stacko check`."""

import typer

from stacko.cli import options


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    files: options.CaseFiles,
    expect: options.Expect = False,
    as_json: options.Json = False,
    rules: options.Rules = None,
) -> None:
    """Judge written games, or records, by the rules alone."""
    from stacko.cli.checking import run_checks

    raise typer.Exit(run_checks(files, expect=expect, as_json=as_json, rules=rules))
