"""A hand for each seat: players such as `careful@child`, and the `[hands.NAME]` tables."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from stacko.errors import InputError
from stacko.inputs.spelling import quoted, suggest
from stacko.inputs.validation import validate
from stacko.settings import HAND_MODELS, HandSettings, Section

MOST_HANDS = 100
_NAME = re.compile(r"[\w-]{1,24}")
_KEY_OF_HAND = re.compile(r"\bhand(?=\.| must)")


class HandTables(dict[str, dict[str, Any]]):
    """The keys that each named hand changes. It can be hashed, as a scenario must be."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset((name, frozenset(keys.items())) for name, keys in self.items()))


class _OneHand(Section):
    hand: HandSettings


def split_player(player: str) -> tuple[str, str]:
    """The agent and the hand of `AGENT@HAND`. The hand is empty for one who plays with `[hand]`."""
    agent, _, hand = player.partition("@")
    return agent.strip(), hand.strip()


def with_hand(agent: str, hand: str) -> str:
    return f"{agent}@{hand}" if hand else agent


def is_person(player: str) -> bool:
    return split_player(player)[0].lower() == "human"


def spelled_player(player: str, tables: Mapping[str, object]) -> str:
    """The player, with the hand as its table or model spells it. Refuses one that is unknown."""
    if "@" not in player:
        return player
    agent, hand = split_player(player)
    if not (agent and hand):
        raise InputError(f"the player {quoted(player)} is not AGENT@HAND, such as careful@child")
    known = {name.casefold(): name for name in (*HAND_MODELS, *tables)}
    if hand.casefold() not in known:
        raise InputError(
            f"the player {quoted(player)} has a hand that is neither a model nor a [hands.NAME] "
            f"table; {suggest(hand, known.values())}"
        )
    return with_hand(agent, known[hand.casefold()])


def checked_tables(tables: object) -> HandTables:
    """Each key as `[hand]` would understand it. Raises InputError, and names the key."""
    if not isinstance(tables, Mapping):
        raise InputError(f"hands must be tables, such as [hands.shaky], not {quoted(tables)}")
    if len(tables) > MOST_HANDS:
        raise InputError(f"there are {len(tables):,} hands, and the limit is {MOST_HANDS}")
    checked = HandTables()
    for name, keys in tables.items():
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise InputError(f"a hand's name is 1 to 24 letters, digits, _ or -: {quoted(name)}")
        if name in HandSettings.model_fields and not isinstance(keys, Mapping):
            raise InputError(f"hands.{name} lacks a name: write hands.NAME.{name}, or hand.{name}")
        if name.casefold() in map(str.casefold, checked):
            raise InputError(f"hands.{name} is given twice, in two spellings")
        with speaking_of(name):
            hand = validate(_OneHand, {"hand": keys}).hand
        checked[name] = hand.model_dump(exclude_unset=True)
    return checked


def named_hand(name: str, base: HandSettings, tables: Mapping[str, Any]) -> HandSettings:
    """`[hand]`, then what a change of model changes, then the keys of the hand's own table.

    Only the values of `[hand]` count, and not which of them were typed, so a record that lists
    every key gives the same hand as the scenario that it came from.
    """
    if not name:
        return base
    kept = base.model_dump(exclude=keys_of_its_own(name, base, tables))
    return HandSettings(**kept | _given(name, tables))


def keys_of_its_own(name: str, base: HandSettings, tables: Mapping[str, Any]) -> set[str]:
    """Those that a hand does not take from `[hand]`."""
    given = _given(name, tables)
    model = given.get("model", base.model)
    remade = () if model == base.model else (*HAND_MODELS[base.model], *HAND_MODELS[model])
    return {*given, *remade}


def _given(name: str, tables: Mapping[str, Any]) -> dict[str, Any]:
    model = {"model": name.casefold()} if name.casefold() in HAND_MODELS else {}
    return {**model, **tables.get(name, {})}


def renamed_keys(text: str, name: str) -> str:
    """A sentence about the keys of `[hand]`, as it reads for a named one."""
    return _KEY_OF_HAND.sub(f"hands.{name}", text) if name else text


@contextmanager
def speaking_of(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if (text := renamed_keys(str(error), name)) == str(error):
            raise
        raise InputError(text) from None
