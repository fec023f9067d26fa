"""`stacko check`, and the judging that `stacko cards check` shares with it."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from stacko.cli import options
from stacko.cli.process import stdout_to_stderr
from stacko.errors import InputError, RulesError
from stacko.inputs.spelling import counted, printable

if TYPE_CHECKING:
    from stacko.cases.judging import Judgement


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    files: options.CaseFiles,
    expect: options.Expect = False,
    as_json: options.Json = False,
    rules: options.Rules = None,
) -> None:
    """Judge written games, or records, by the rules alone."""
    raise typer.Exit(run_checks(files, expect=expect, as_json=as_json, rules=rules))


def run_checks(
    paths: Iterable[Path],
    *,
    expect: bool,
    as_json: bool,
    cards: bool = False,
    rules: str | None = None,
) -> int:
    """Print a line for each file, and return the exit code.

    If any file is bad input, this prints nothing, and raises an InputError that names them all.
    """
    from stacko.cases.judging import differences_in_words
    from stacko.rules.house import load_rules

    with stdout_to_stderr():  # whatever the rules print is no part of the result
        judged = _judge_all(paths, cards, expect, None if rules is None else load_rules(rules))
    failed = 0
    for judgement, in_folder in judged:
        differences = judgement.differences if expect else {}
        failed += bool(differences) if expect else not judgement.verdict["legal"]
        path = printable(str(judgement.path))
        if as_json:
            asked = {key: judgement.facts[key] for key in _expected_and_known(judgement) if expect}
            named = {"file": str(judgement.path)} if in_folder else {}
            print(json.dumps(named | judgement.verdict | asked))
        elif not differences:
            print(f"{path}: {'as expected: ' * expect}{judgement.summary}")
        if differences:
            said = f"{path}: NOT as expected: {differences_in_words(differences)}"
            print(f"{said} ({judgement.summary})", file=sys.stderr)
    if any(in_folder for _, in_folder in judged):
        fault = "not as expected" if expect else "with an illegal move"
        print(f"{counted(len(judged), 'file')} judged, {failed} {fault}", file=sys.stderr)
    return int(failed > 0)


def _expected_and_known(judgement: "Judgement") -> list[str]:
    return [key for key in judgement.expected if key in judgement.facts]


def _judge_all(
    paths: Iterable[Path], cards: bool, expect: bool, rules: str | None
) -> "list[tuple[Judgement, bool]]":
    from stacko.cases.judging import judge_written

    results, problems = [], []
    for path, in_folder in _files(paths, cards, expect):
        try:
            # A folder may hold both games. A file that is named must be of the command's game.
            game = "cards" if cards else None if in_folder else "tower"
            judgement = judge_written(path, rules, game=game, use_expect=expect)
            if expect and not judgement.expected:
                raise InputError(f"{path}: --expect needs an [expect] table with at least one key")
            results.append((judgement, in_folder))
        except (InputError, RulesError) as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return results


def _files(paths: Iterable[Path], cards: bool, expect: bool) -> Iterator[tuple[Path, bool]]:
    from stacko.cases.judging import games_in

    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
            yield path, False
            continue
        # A record has nothing to expect.
        found, others = games_in(path, cards_only=cards, with_records=not expect)
        wanted = f"{'card ' * cards}case file{'' if expect else ' or record'}"
        if not found:
            raise InputError(f"{path}: there is no {wanted} in this folder")
        if others:
            names = ", ".join(str(other.relative_to(path)) for other in others[:5])
            note = f"{path}: left out, as not a {wanted}: {names}{', ...' * (len(others) > 5)}"
            print(printable(note), file=sys.stderr)
        yield from ((file, True) for file in found)
