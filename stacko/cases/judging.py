"""Finding cases of either game, judging them, and saying how one falls short of its `[expect]`."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from textwrap import indent, wrap
from typing import Any, NoReturn

from stacko.cards import judge as cards
from stacko.cards.record import MAX_RECORD_BYTES
from stacko.errors import InputError
from stacko.game import judge as tower
from stacko.inputs.arguments import checked
from stacko.inputs.cases import Verdict, at, read_written_game
from stacko.inputs.files import PathLike, read_text
from stacko.inputs.spelling import british, printable, quoted, suggest
from stacko.rules import parse_tower
from stacko.rules.house import STANDARD, RulesLike, house_value

_COLUMN = 38
_MOVES_SHOWN = 8

Differences = dict[str, tuple[Any, Any]]  # for each key, what was expected and what was got

_SHARED_KEYS = ("legal", "move", "reason")
_UNORDERED_KEYS = ("pullable", "safe_pulls", "in_reach", "slots", "playable")

CASE_SUFFIX = ".stacko.toml"

# Looked for in the text, so that a case with a slip in it is reported, and not passed over.
_CASE = re.compile(
    r"""^\s*(?:["']?(?:tower["']?\s*=(?!\s*\{)|(?:moves|hands|discard)["']?\s*=)|\[\s*expect\s*\])""",
    re.MULTILINE | re.IGNORECASE,
)
_CARD_CASE = re.compile(r"""^\s*["']?(?:hands|discard)["']?\s*=""", re.MULTILINE | re.IGNORECASE)
_RECORD = re.compile(r'"format"\s*:\s*"stacko-(cards-)?record"')


@dataclass(frozen=True, kw_only=True, repr=False)
class Judgement:
    """What the rules say of a case. It is true if the case passed, and prints as a report."""

    path: Path
    expected: dict[str, Any]  # the file's `[expect]` table
    verdict: Verdict  # what `stacko check --json` prints
    facts: Verdict  # the verdict, and the value of every other key that the case could expect
    summary: str  # the verdict in one line
    position: str  # in words and rows, at the end or before the illegal move
    moves: tuple[str, ...]

    @property
    def differences(self) -> dict[str, tuple[Any, Any]]:
        """For each key that is not as expected: what was expected, and what was got."""
        return _differences(self.facts, self.expected or {"legal": True})

    @property
    def passed(self) -> bool:
        """Whether all is as expected. A file that expects nothing passes if it is legal."""
        return not self.differences

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        found = differences_in_words(self.differences) or "as expected"
        return printable(f"<Judgement of {self.path.name}: {found}>")

    def __str__(self) -> str:
        wrong = ", ".join(self.differences)
        head = f"{self.path.name}: {f'NOT as expected in {wrong}' if wrong else 'as expected'}"
        parts = [head, self._moves(), indent(self.position, "  ")]
        if not self.verdict["legal"]:
            parts.append(self.summary)
        if self.differences:
            parts.append("\n".join(_side_by_side(self.differences)))
        return printable("\n\n".join(parts))

    def _moves(self) -> str:
        moves, illegal = self.moves, self.verdict.get("move")
        made = moves if illegal is None else moves[: illegal - 1]
        listed = ", ".join(["..."] * (len(made) > _MOVES_SHOWN) + list(made[-_MOVES_SHOWN:]))
        after = f"After {listed}" if made else "At the start"
        if illegal is None:
            return f"{after}:"
        return f"{after}, and before move {illegal}, {moves[illegal - 1]}:"


def _side_by_side(found: Differences) -> Iterator[str]:
    yield f"{'':<12}{'expected':<{_COLUMN}}  got"
    for key, values in found.items():
        columns = (
            value.splitlines()
            if key == "tower" and isinstance(value, str)
            else wrap(_shown(value), _COLUMN)
            for value in values
        )
        for label, wanted, got in zip_longest([key], *columns, fillvalue=""):
            yield f"{label:<12}{wanted:<{_COLUMN}}  {got}".rstrip()


@checked
def judge_case(path: PathLike, rules: RulesLike | None = None) -> Judgement:
    """Judge a case file or a record, of the tower game or the card game.

    Args:
        path: The file. Nothing that it names is imported.
        rules: A HouseRules class, its `module:Class`, or "standard". It takes the place of any
            house rules that the file names. A card game takes no notice of it.

    Returns:
        The judgement. An illegal move is a verdict, and raises nothing.

    Raises:
        InputError: The file cannot be read, or it names house rules and `rules` is not given.
        RulesError: The house rules failed.
    """
    return judge_written(Path(path), rules)


def judge_written(
    path: Path,
    rules: RulesLike | None,
    *,
    game: str | None = None,
    use_expect: bool = True,
) -> Judgement:
    """`game` is "tower" or "cards", if the file must be of that one."""
    written = read_written_game(path, MAX_RECORD_BYTES)
    keys: tuple[str, ...]
    if game == "cards" or (game is None and written.is_cards):
        judged = cards.judge_written(written, str(path))
        keys, describe = (*cards.VERDICT_KEYS, *cards.FURTHER_KEYS), cards.describe
    else:
        case = tower.case_of(written, str(path), rules)
        with at(path):
            judged = tower.judge(case)
        keys, describe = (*tower.VERDICT_KEYS, *tower.FURTHER_KEYS), tower.describe
    with at(path):
        expected = _read_expected(judged.expect if use_expect else None, keys)
    verdict = judged.verdict
    summary = describe(verdict) if verdict["legal"] else _refusal(verdict)
    return Judgement(
        path=path,
        expected=expected,
        verdict=verdict,
        facts=judged.facts,
        summary=summary,
        position=judged.position,
        moves=judged.moves,
    )


def _refusal(verdict: Verdict) -> str:
    return f"move {verdict['move']} is illegal: {verdict['reason']}"


def house_rules_named_by(path: Path) -> str:
    """The name alone. If it is not text, judging the case will say so."""
    table = read_written_game(path, MAX_RECORD_BYTES).data.get("rules")
    name = table.get("house") if isinstance(table, dict) else None
    with at(path):
        return house_value(name) if isinstance(name, str) else STANDARD


class _Nothing:
    """What is got for a key that does not apply, such as the winner of a game that goes on."""

    def __repr__(self) -> str:
        return "nothing"


NOTHING = _Nothing()


def _read_expected(table: Mapping[str, Any] | None, keys: Sequence[str]) -> dict[str, Any]:
    """The table with its keys checked, and any tower as we write it."""
    known, expected = [*_SHARED_KEYS, *keys], {}
    for key, value in (table or {}).items():
        if british(key) not in known:
            raise InputError(f"unknown key {quoted(key)} in [expect]; {suggest(key, known)}")
        expected[british(key)] = value
    if "tower" in expected:
        with at("tower in [expect]"):
            if not isinstance(expected["tower"], str):
                raise InputError(f"it must be text in quotes, not {quoted(expected['tower'])}")
            expected["tower"] = str(parse_tower(expected["tower"]))
    return expected


def _differences(facts: Verdict, expected: Mapping[str, Any]) -> Differences:
    return {
        key: (wanted, facts.get(key, NOTHING))
        for key, wanted in expected.items()
        if key not in facts or not _agrees(key, facts[key], wanted)
    }


def differences_in_words(found: Differences) -> str:
    return "; ".join(
        f"expected {key} = {_shown(wanted)}, got {f'no {key}' if got is NOTHING else _shown(got)}"
        for key, (wanted, got) in found.items()
    )


def _shown(value: Any) -> str:
    return repr(value) if value is NOTHING else json.dumps(value, default=str)


def _agrees(key: str, actual: Any, wanted: Any) -> bool:
    if key == "reason":  # part of it is enough
        return _plain(wanted) in _plain(actual)
    if key == "tower":  # a typed tower cannot have an empty top layer
        return bool(str(parse_tower(actual)) == wanted)
    if key in _UNORDERED_KEYS and isinstance(wanted, list):
        return sorted(map(_plain, actual)) == sorted(map(_plain, wanted))
    if key == "cards" and isinstance(wanted, list):
        return list(map(_hand, actual)) == list(map(_hand, wanted))
    return _plain(actual) == _plain(wanted)


def _hand(cards: Any) -> list[str]:
    return sorted(_plain(cards).replace(",", " ").split())


def _plain(value: Any) -> str:
    """As text, `None` equals "none", case does not count, and `true` is not 1."""
    return str(value).strip().lower()


def games_in(
    folder: Path, *, cards_only: bool, with_records: bool
) -> tuple[list[Path], list[Path]]:
    """The written games at any depth, in order, and the TOML and JSON files that are none."""
    games: list[Path] = []
    others: list[Path] = []
    for path in sorted(_candidates(folder)):
        (games if _is_game(path, cards_only, with_records) else others).append(path)
    return games, others


def _candidates(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.lower().endswith((".toml", ".json")) and not name.startswith("."):
                yield Path(parent, name)


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename}: cannot be read: {error.strerror}")


def _is_game(path: Path, cards_only: bool, with_records: bool) -> bool:
    is_toml = path.suffix.lower() == ".toml"
    if not (is_toml or with_records) or (path.exists() and not path.is_file()):
        return False
    try:
        text = read_text(path, max_json_bytes=MAX_RECORD_BYTES)
    except InputError:
        return is_toml  # judging it will say what is wrong
    if not is_toml:
        record = _RECORD.search(text)
        return bool(record and (record[1] or not cards_only))
    if cards_only:
        return bool(_CARD_CASE.search(text))
    return path.name.lower().endswith(CASE_SUFFIX) or bool(_CASE.search(text))
