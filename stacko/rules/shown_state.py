"""A position as house rules are shown it."""

from typing import NoReturn

from stacko.rules.referee import State

_CHANGES = "a probe or a switch changes it, and a rule's answer must hold until a block is moved"
_WHY_NOT = {
    "last_move": f"state.last_move or state.foul: {_CHANGES}. See state.last_block and in_hand",
    "last_toucher": f"state.last_toucher: {_CHANGES}. See state.last_placers",
    "before_placing": f"state.before_placing: {_CHANGES}",
    "pullable": "state.pullable, safe_pulls or legal_moves, which follow from its own answers",
}


class HiddenError(Exception):
    """Not an AttributeError, which `getattr` with a default would swallow."""


def _hidden(field: str) -> property:
    def refuse(_: State) -> NoReturn:
        raise HiddenError(f"a rule cannot read {_WHY_NOT[field]}")

    return property(refuse)


def _text(shown: State) -> str:
    return repr(State(*shown))


# An empty value in their place would let a rule that reads these fields do nothing, unnoticed.
_Shown = type(
    "State",
    (State,),
    {"__slots__": (), "__repr__": _text, **{field: _hidden(field) for field in _WHY_NOT}},
    _shown=True,
)


def as_shown(state: State) -> State:
    blank = state._replace(pullable=(), last_move=None, last_toucher=None, before_placing=None)
    shown: State = tuple.__new__(_Shown, blank)
    return shown
