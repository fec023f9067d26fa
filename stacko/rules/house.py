"""House rules: the class that a user changes the rules with, and how the referee asks it.

`rules.house` is a name, with or without the class behind it. A file gives only the name, and
nothing can be played or judged by that alone. The class comes from the user, so that no record,
case or experiment file can make us import or run anything.
"""

import re
import traceback
from difflib import get_close_matches
from functools import cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

from stacko.errors import InputError, RulesError
from stacko.inputs.plugins import load_class
from stacko.inputs.spelling import printable, quoted
from stacko.inputs.validation import plain
from stacko.rules import matching
from stacko.rules.blocks import DRAW_TWO, REVERSE, SKIP, Block
from stacko.rules.seats import next_seat
from stacko.rules.tower import Position

if TYPE_CHECKING:
    from stacko.rules.options import RuleOptions
    from stacko.rules.referee import State

_CHANGES = "a probe or a switch changes it, and a rule's answer must hold until a block is moved"
_WHY_NOT = {
    "last_move": f"state.last_move or state.foul: {_CHANGES}. See state.last_block and in_hand",
    "last_toucher": f"state.last_toucher: {_CHANGES}. See state.last_placers",
    "before_placing": f"state.before_placing: {_CHANGES}",
    "pullable": "state.pullable, safe_pulls or legal_moves, which follow from its own answers",
}


class NextTurn(NamedTuple):
    """Whose turn comes next, which way play then goes, and how many blocks that turn owes."""

    seat: int
    direction: int  # 1 is clockwise, and -1 anticlockwise
    pulls: int = 1


class HouseRules:
    """Subclass this, and override the rules that differ. `super()` gives the standard answer.

    A method must answer from its arguments alone, and keep no notes: agents ask it about positions
    that are never played. The first line of the subclass's docstring is shown to players.
    """

    def in_reach(self, state: "State", position: Position) -> bool:
        """Whether a block may be pulled or probed. By default, if a complete layer is above it.

        Args:
            state: The position in which a pull is due.
            position: Where the block lies. It is never an empty slot.
        """
        return position.layer <= state.tower.reach

    def fits(self, state: "State", block: Block) -> bool:
        """Whether a block in reach may be pulled. If none fits, the `no_match` option decides.

        Args:
            state: The position in which a pull is due. `last_block` is None for the first pull.
            block: The block's label. A Wild has no colour.
        """
        return block in state.demand.blocks

    def may_place(self, state: "State", slot: int) -> bool:
        """Whether the block in hand may go in a slot. At least one slot must be allowed.

        Args:
            state: The position with the block `in_hand`.
            slot: A free slot of the layer that is being built: 0, 1 or 2 for `a`, `b` or `c`.
        """
        return slot in state.tower.open_slots

    def next_turn(self, state: "State") -> NextTurn:
        """What the last block of a turn does to the next turn.

        Args:
            state: The position as the turn of `to_move` ends, with its `last_block` placed.
        """
        return NextTurn(*standard_next_turn(state))


def blocks_act(rules: "RuleOptions") -> bool:
    return rules.matching and rules.edition == "blocks"


def standard_next_turn(state: "State") -> tuple[int, int, int]:
    """The fields of a NextTurn. A plain tuple is quicker to make, and every turn makes one."""
    block = state.last_block
    action = block.face if block and blocks_act(state.rules) else None
    if state.players == 2 and action in (SKIP, REVERSE):
        action = DRAW_TWO
    direction = -state.direction if action == REVERSE else state.direction
    seat = next_seat(state.to_move, direction, state.players, 2 if action == SKIP else 1)
    return seat, direction, 2 if action == DRAW_TWO else 1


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
        nearest = get_close_matches(other, set(_METHODS) - changed, n=1, cutoff=0.8)
        if nearest or not changed:
            hint = (
                f"did you mean {nearest[0]}?" if nearest else f"the rules are {', '.join(_METHODS)}"
            )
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


class HiddenError(Exception):
    """Not an AttributeError, which `getattr` with a default would swallow."""


def _hidden(field: str) -> property:
    def refuse(_: "State") -> NoReturn:
        raise HiddenError(f"a rule cannot read {_WHY_NOT[field]}")

    return property(refuse)


@cache
def _shown_class() -> "type[State]":
    """An empty value in a hidden field would let a rule that reads it do nothing, unnoticed."""
    from stacko.rules.referee import State  # which needs this module

    members = {"__slots__": (), "__repr__": lambda shown: repr(State(*shown))}
    hidden = {field: _hidden(field) for field in _WHY_NOT}
    return type("State", (State,), members | hidden, _shown=True)


def _as_shown(state: "State") -> "State":
    """A position as house rules are shown it."""
    blank = state._replace(pullable=(), last_move=None, last_toucher=None, before_placing=None)
    return tuple.__new__(_shown_class(), blank)
