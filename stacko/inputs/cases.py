"""Judging case files: what `stacko check` and `stacko cards check` have in common."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stacko.errors import InputError
from stacko.inputs.files import PathLike, parse_json, parse_toml, read_text
from stacko.inputs.spelling import british, quoted, suggest
from stacko.inputs.validation import check_version
from stacko.settings import Section

Verdict = dict[str, Any]

CASE_VERSION = 1

_SHARED_KEYS = ("legal", "move", "reason")
_UNORDERED_KEYS = ("pullable",)


class CaseFile(Section):
    """The keys that a case file of either game has."""

    version: int = CASE_VERSION
    name: str = ""
    description: str = ""
    moves: tuple[str, ...] = ()
    expect: dict[str, Any] | None = None


class WrittenGame(NamedTuple):
    """The keys of a case file or a record, before any game has checked them."""

    data: dict[str, Any]
    is_record: bool


def read_written_game(path: PathLike, max_record_bytes: int) -> WrittenGame:
    """Read a TOML case file or a JSON record. The content says which, and not the name."""
    where, text = str(path), read_text(path, max_json_bytes=max_record_bytes)
    if text.lstrip().startswith("{"):
        return WrittenGame(parse_json(text, where), is_record=True)
    data = parse_toml(text, where)
    check_version(data.get("version", CASE_VERSION), CASE_VERSION, "case file", where)
    return WrittenGame(data, is_record=False)


class Judged(NamedTuple):
    """What the rules say of one file, and the file's `[expect]` table if it has one."""

    verdict: Verdict
    expect: Mapping[str, Any] | None = None


def illegal_verdict(move_number: int, reason: object) -> Verdict:
    return {"legal": False, "move": move_number, "reason": str(reason)}


def run_checks(
    paths: Iterable[Path],
    judge: Callable[[Path], Judged],
    describe: Callable[[Verdict], str],
    *,
    keys: Collection[str],
    expect: bool,
    as_json: bool,
) -> int:
    """Print a line for each file, and return the exit code.

    `describe` puts a legal verdict in words, and `keys` are those that a legal verdict can have.
    If any file is bad input, this prints nothing, and raises an InputError that names them all.
    """
    failed = False
    for path, (verdict, expected) in _judge_all(paths, judge, keys, expect):
        differences = mismatches(verdict, expected or {}) if expect else []
        failed |= bool(differences) if expect else not verdict["legal"]
        if as_json:
            print(json.dumps(verdict))
        elif not differences:
            print(f"{path}: {'as expected: ' * expect}{_in_words(verdict, describe)}")
        if differences:
            said = f"{path}: NOT as expected: {'; '.join(differences)}"
            print(f"{said} ({_in_words(verdict, describe)})", file=sys.stderr)
    return int(failed)


def mismatches(verdict: Verdict, expected: Mapping[str, Any]) -> list[str]:
    """How a verdict differs from an `[expect]` table. Part of a `reason` is enough."""
    return [
        f"expected {key} = {json.dumps(wanted, default=str)}, "
        + (f"got {json.dumps(verdict[key])}" if key in verdict else f"got no {key}")
        for key, wanted in ((british(key), value) for key, value in expected.items())
        if key not in verdict or not _agrees(key, verdict[key], wanted)
    ]


def _agrees(key: str, actual: Any, wanted: Any) -> bool:
    if key == "reason":
        return _plain(wanted) in _plain(actual)
    if key in _UNORDERED_KEYS and isinstance(wanted, list):
        return sorted(map(_plain, actual)) == sorted(map(_plain, wanted))
    return _plain(actual) == _plain(wanted)


def _plain(value: Any) -> str:
    """As text, `None` equals "none", case does not count, and `true` is not 1."""
    return str(value).strip().lower()


def _in_words(verdict: Verdict, describe: Callable[[Verdict], str]) -> str:
    if verdict["legal"]:
        return describe(verdict)
    return f"move {verdict['move']} is illegal: {verdict['reason']}"


def _judge_all(
    paths: Iterable[Path], judge: Callable[[Path], Judged], keys: Collection[str], expect: bool
) -> list[tuple[Path, Judged]]:
    results, problems = [], []
    for path in paths:
        try:
            judged = judge(path)
            if expect:
                _check_expect_table(path, judged.expect, [*_SHARED_KEYS, *keys])
            results.append((path, judged))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return results


def _check_expect_table(path: Path, table: Mapping[str, Any] | None, keys: list[str]) -> None:
    if not table:
        raise InputError(f"{path}: --expect needs an [expect] table with at least one key")
    for key in table:
        if british(key) not in keys:
            raise InputError(f"{path}: unknown key {quoted(key)} in [expect]; {suggest(key, keys)}")
