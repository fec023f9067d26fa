"""Checking the arguments of a public function: their types, and a seed."""

import functools
import inspect
import os
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ParamSpec, SupportsIndex, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel

from stacko.errors import InputError
from stacko.inputs.spelling import quoted
from stacko.inputs.validation import plain, validate

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What each annotation admits, where that is more than its own instances.
_ADMITS: dict[type, type] = {bool: object, int: Integral, float: Real, Sequence: Iterable}
_WORDS: dict[type, str] = {
    int: "a whole number",
    float: "a number",
    str: "text",
    os.PathLike: "a path",
    Mapping: "a dict",
    Sequence: "a list",
    NoneType: "None",
    type: "a class",
}

MAX_SEED = 2**63 - 1  # the largest integer that SQLite and TOML hold
# Seeds that we draw are below this. A double holds them, and a spreadsheet shows them whole.
DRAWN_SEEDS = 10**11


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function raise InputError for an argument of the wrong type, naming the argument.

    numpy's scalars become Python's, and a dict stands for a table of settings. What is inside a
    list or a dict is left for the function to check.
    """
    parameters = inspect.signature(function).parameters
    kinds = {name: _classes(parameter.annotation) for name, parameter in parameters.items()}
    names, where = list(parameters), function.__qualname__.removesuffix(".__init__")

    def fitted(name: str, value: object) -> Any:
        classes = kinds.get(name)
        return _fitted(value, classes, f"{where}: {name}") if classes else value

    @functools.wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        unchecked: Callable[..., Result] = function
        given = [*map(fitted, names, args), *args[len(names) :]]
        return unchecked(*given, **{name: fitted(name, value) for name, value in kwargs.items()})

    return call


def _classes(annotation: Any) -> tuple[type, ...]:
    """The classes that an annotation allows; none if `isinstance` cannot judge it."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    classes = tuple(get_origin(option) or option for option in options)
    judged = all(
        isinstance(kind, type)
        and kind not in (Any, inspect.Parameter.empty)
        and not getattr(kind, "_is_protocol", False)
        for kind in classes
    )
    return classes if judged else ()


def _fitted(value: object, classes: tuple[type, ...], what: str) -> Any:
    value = plain(value) if getattr(value, "ndim", None) == 0 else value
    if any(isinstance(value, _ADMITS.get(kind, kind)) for kind in classes):
        return value
    for kind in classes:
        if issubclass(kind, BaseModel) and isinstance(value, Mapping):
            return validate(kind, value, what)
        if issubclass(kind, Enum) and isinstance(value, str) and value in [m.value for m in kind]:
            return kind(value)
        if kind is Mapping and hasattr(value, "to_dict"):  # a row of a pandas table
            return value.to_dict()
    wanted = " or ".join(map(_in_words, classes))
    raise InputError(f"{what} must be {wanted}, not {quoted(value)}{_hint(wanted, value)}")


def _in_words(kind: type) -> str:
    return _WORDS.get(kind, f"{'an' if kind.__name__[0] in 'AEIOU' else 'a'} {kind.__name__}")


def _hint(wanted: str, value: object) -> str:
    if "Tower" in wanted and type(value) is str:
        return "; parse_tower reads one from text"
    if "Arrangement" in wanted and callable(getattr(value, "arrangement", None)):
        return "; game.arrangement() gives its true poses"
    return ""


def seed_or_random(seed: int | None) -> int:
    """Check a seed, or draw one that is short enough to type."""
    if seed is None:
        return secrets.randbelow(10**9)
    if isinstance(seed, bool) or not isinstance(seed, SupportsIndex) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed is a whole number from 0 to {MAX_SEED}, not {quoted(seed)}")
    return int(seed)
