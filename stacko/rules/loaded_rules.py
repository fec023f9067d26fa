"""House rules as the value of `rules.house`: a name, with or without the class behind it.

A file gives only the name, and nothing can be played or judged by a name alone. The class comes
from the user, so that no record, case or experiment file can make us import or run anything.
"""

import re
import traceback
from difflib import get_close_matches
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

from stacko.errors import InputError, RulesError
from stacko.inputs.plugins import load_class
from stacko.inputs.spelling import printable, quoted
from stacko.inputs.validation import plain
from stacko.rules import matching
from stacko.rules.blocks import Block
from stacko.rules.house import HouseRules, NextTurn
from stacko.rules.tower import Position

if TYPE_CHECKING:
    from stacko.rules.referee import State

STANDARD = "standard"
HOUSE_KEY = "rules.house"
RulesLike = type[HouseRules] | str  # a class, its `module:Class`, or "standard"

_METHODS = ("in_reach", "fits", "may_place", "next_turn")
_NAME = re.compile(r"[\w.-]{1,200}:\w{1,100}")


class LoadedRules(str):
    """The name of house rules whose class is at hand. It asks the class, and checks the answers."""

    house_class: type[HouseRules]
    imported: bool  # by its name, so that another process can do the same
    label: str  # for players to read
    _rules: HouseRules
    _changed: frozenset[str]

    def __new__(cls, house_class: type[HouseRules], imported_as: str | None = None) -> Self:
        # A module that was not imported in the usual way can have any name, such as <run_path>.
        module = re.sub(r"[^\w.-]", "_", house_class.__module__)
        name = imported_as or f"{module}:{house_class.__name__}"
        self = super().__new__(cls, name)
        self.house_class, self.imported = house_class, imported_as is not None
        self._changed = _changed_methods(house_class, name)
        summary = (house_class.__doc__ or "").strip().partition("\n")[0].removesuffix(".")
        self.label = printable(house_class.__name__ + f" ({summary})" * bool(summary))
        try:
            self._rules = house_class()
        except (Exception, SystemExit) as error:
            raise InputError(f"the house rules {name} could not be created: {error!r}") from error
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return (load_rules, (str(self),)) if self.imported else (LoadedRules, (self.house_class,))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def changes(self, method: str) -> bool:
        return method in self._changed

    def reachable(self, state: "State") -> tuple[Position, ...]:
        if "in_reach" not in self._changed:
            return matching.in_reach(state.tower)
        return self._allowed("in_reach", state, [at for at, _ in state.tower.items()])

    def fitting(self, state: "State", blocks: list[Block]) -> tuple[Block, ...]:
        if "fits" not in self._changed:
            return tuple(filter(state.demand.blocks.__contains__, blocks))
        return self._allowed("fits", state, blocks)

    def open_slots(self, state: "State") -> tuple[int, ...]:
        if "may_place" not in self._changed:
            return state.tower.open_slots
        slots: tuple[int, ...] = self._allowed("may_place", state, list(state.tower.free_slots))
        if not slots:
            top = " ".join(str(block or "-") for block in state.tower.layers[-1])
            raise self._fault(
                f"leave seat {state.to_move} nowhere to place {state.in_hand} when the top layer "
                f"is {top}; may_place must allow one of the free slots"
            )
        return slots

    def next_turn(self, state: "State") -> NextTurn:
        try:
            turn = self._rules.next_turn(_as_shown(state))
        except (Exception, SystemExit) as error:
            raise self._raised(error, "next_turn") from error
        if wanted := _wrong_with(turn, state):
            raise self._fault(f"returned {quoted(turn)} from next_turn; {wanted}")
        return NextTurn(*map(int, turn))

    def _allowed(self, method: str, state: "State", choices: list[Any]) -> tuple[Any, ...]:
        ask, state = getattr(self._rules, method), _as_shown(state)
        try:
            answers = [ask(state, choice) for choice in choices]
        except (Exception, SystemExit) as error:
            raise self._raised(error, method) from error
        # A forgotten `return` would pass for False, and a method that is not called for True.
        for choice, answer in zip(choices, answers, strict=True):
            if type(answer) is not bool and not isinstance(_scalar(answer), bool):
                raise self._fault(
                    f"returned {quoted(answer)} from {method} for {choice}, not True or False"
                )
        return tuple(one for one, yes in zip(choices, answers, strict=True) if yes)

    def _raised(self, error: BaseException, method: str) -> RulesError:
        if isinstance(error, RulesError):
            return RulesError(str(error))
        frames = traceback.extract_tb(error.__traceback__)
        home = getattr(getattr(self.house_class, method), "__code__", None)
        own = [frame for frame in frames if home and frame.filename == home.co_filename]
        place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
        return self._fault(f"raised {type(error).__name__} in {method}: {error}{place}")

    def _fault(self, fault: str) -> RulesError:
        return RulesError(f"the house rules {self} {fault}")


def _as_shown(state: "State") -> "State":
    from stacko.rules.shown_state import as_shown  # it needs the referee, which needs this module

    return as_shown(state)


def _scalar(answer: object) -> object:
    """Python's own bool in place of numpy's."""
    return plain(answer) if getattr(answer, "ndim", None) == 0 else answer


def _is_whole(part: object) -> bool:
    return isinstance(part, Integral) and not isinstance(part, bool)


def _wrong_with(turn: object, state: "State") -> str | None:
    if not isinstance(turn, NextTurn) or not all(map(_is_whole, turn)):
        return "it must be a NextTurn of whole numbers, such as super().next_turn(state)"
    if not 1 <= turn.seat <= state.players:
        return f"seat must be from 1 to {state.players}"
    if turn.direction not in (1, -1):
        return "direction must be 1 or -1"
    if turn.pulls < 1:
        return "pulls must be at least 1; to pass a player over, give another seat"
    if turn.pulls != 1 and state.rules.edition == "die":
        return "in the die edition the roll says how many blocks are owed, so pulls must be 1"
    return None


def _changed_methods(house_class: type[HouseRules], name: str) -> frozenset[str]:
    """The methods that a class overrides. A misspelt one would change nothing, so it is refused."""
    changed = {one for one in _METHODS if getattr(house_class, one) is not getattr(HouseRules, one)}
    for other in dir(house_class):
        if other in _METHODS or other.startswith("_") or not callable(getattr(house_class, other)):
            continue
        meant = get_close_matches(other, set(_METHODS) - changed, n=1, cutoff=0.8)
        if meant or not changed:
            hint = f"did you mean {meant[0]}?" if meant else f"the rules are {', '.join(_METHODS)}"
            raise InputError(
                f"{name}: the method {other} is no rule, and would change nothing; {hint} "
                "(a helper's name can start with _)"
            )
    return frozenset(changed)


def house_value(value: object) -> str:
    """What `rules.house` holds for a class or a name. A name is checked, and is not imported."""
    if isinstance(value, LoadedRules):
        return value
    if value is None or value is HouseRules:
        return STANDARD
    if isinstance(value, type) and issubclass(value, HouseRules):
        return LoadedRules(value)
    if isinstance(value, HouseRules):
        name = type(value).__name__
        raise InputError(f"give the class {name} itself, not {name}(): a record can name only that")
    if isinstance(value, type):
        raise InputError(f"{value.__name__} is not a subclass of stacko.rules.HouseRules")
    if isinstance(value, str) and value.strip().lower() == STANDARD:
        return STANDARD
    if isinstance(value, str) and _NAME.fullmatch(value.strip()):
        return value.strip().replace(".py:", ":")
    raise InputError(
        f"house rules are module:Class, such as my_rules:NoBlueAfterRed, or {STANDARD}; "
        f"not {quoted(value)}"
    )


def load_rules(given: RulesLike) -> str:
    """As `house_value`, but a name is imported. It must come from the user, and not from data."""
    name = house_value(given)
    if name == STANDARD or isinstance(name, LoadedRules):
        return name
    found = load_class(name)
    if not isinstance(found, type) or not issubclass(found, HouseRules):
        raise InputError(f"{name} is not a subclass of stacko.rules.HouseRules")
    return STANDARD if found is HouseRules else LoadedRules(found, name)


def loaded(name: str) -> LoadedRules:
    if not isinstance(name, LoadedRules):
        raise InputError(
            f"this game needs the house rules {name}, which are not imported unless you ask. "
            f"If you trust that code, add --rules {name}; in Python, give its class as rules, "
            "or to record.with_rules"
        )
    return name
