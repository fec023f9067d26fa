"""Judging a case of either game, and saying how it fell short."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from textwrap import indent, wrap
from typing import Any

from stacko.cards import judge as cards
from stacko.cards.record import MAX_RECORD_BYTES
from stacko.cases import expectations
from stacko.game import judge as tower
from stacko.inputs.arguments import checked
from stacko.inputs.cases import Verdict, at, read_written_game
from stacko.inputs.files import PathLike
from stacko.inputs.spelling import printable
from stacko.rules.loaded_rules import STANDARD, RulesLike, house_value

_COLUMN = 38
_MOVES_SHOWN = 8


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
        return expectations.differences(self.facts, self.expected or {"legal": True})

    @property
    def passed(self) -> bool:
        """Whether all is as expected. A file that expects nothing passes if it is legal."""
        return not self.differences

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        found = expectations.differences_in_words(self.differences) or "as expected"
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


def _side_by_side(found: expectations.Differences) -> Iterator[str]:
    yield f"{'':<12}{'expected':<{_COLUMN}}  got"
    for key, values in found.items():
        columns = (
            value.splitlines()
            if key == "tower" and isinstance(value, str)
            else wrap(expectations.shown(value), _COLUMN)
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
        expected = expectations.read_expected(judged.expect if use_expect else None, keys)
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
