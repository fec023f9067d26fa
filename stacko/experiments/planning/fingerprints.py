"""Digests of users' agents, by which a resumed run tells that one has changed."""

import dis
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from stacko.experiments.planning.agent_modules import is_users, reload_if_edited, sources
from stacko.inputs.plugins import load_class

# An agent's `object` digest, and its `source` digest if it was named as module:Class.
Fingerprint = dict[str, str]

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic)
_before_play: dict[str, str] = {}  # for the digest of an object that has played, the earlier one


def differ(one: Fingerprint, other: Fingerprint) -> bool:
    by = "source" if "source" in one and "source" in other else "object"
    return one.get(by) != other.get(by)


class AgentCode:
    """The code behind a run's players. One that is named plays as its files now stand."""

    def __init__(self, names: Iterable[str], objects: Mapping[str, Any]) -> None:
        self.fingerprints: dict[str, Fingerprint] = {}
        self.imported: dict[str, str] = {}  # digests of what workers import for themselves
        self.sent: list[str] = []  # what they must be sent, because its file may have moved on
        self._objects = {name: objects[name] for name in names if name in objects}
        for name in names:
            if ":" in name and name not in objects:
                self._add_named(name)
        for name, agent in self._objects.items():
            self._add_object(name, agent)

    @contextmanager
    def playing(self) -> Iterator[None]:
        """What agents do to their own caches and counters as they play is no edit."""
        try:
            yield
        finally:
            for name, agent in self._objects.items():
                _before_play[_describe(agent)[0]] = self.fingerprints[name]["object"]

    def _add_named(self, name: str) -> None:
        modules = sources(name.partition(":")[0].removesuffix(".py"))
        reload_if_edited(modules)
        self.imported |= {key: source.digest for key, source in modules.items()}
        self.fingerprints[name] = {
            "source": _digest(sorted(source.digest for source in modules.values())),
            "object": _describe(load_class(name))[0],
        }

    def _add_object(self, name: str, agent: Any) -> None:
        digest, homes = _describe(agent)
        self.fingerprints[name] = {"object": _before_play.get(digest, digest)}
        modules = {key: source for home in homes for key, source in sources(home).items()}
        if any(source.is_recent for source in modules.values()):
            self.sent += modules
        else:
            self.imported |= {key: source.digest for key, source in modules.items()}


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()


def _describe(agent: Any) -> tuple[str, set[str]]:
    """A digest of the user's code and values that an agent can reach, and the modules of both.

    It is taken from memory, since a notebook has no file, and a script has more than its agent.
    A pickle would not do: it differs from one process to the next.
    """
    texts, homes, seen, waiting = [], set(), {}, [agent]
    users = cache(is_users)
    while waiting:
        value = waiting.pop()
        if isinstance(value, _PLAIN):
            texts.append(hex(value) if type(value) is int else repr(value))
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            texts.append(f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}")
        elif isinstance(value, tuple) or id(value) not in seen:
            seen[id(value)] = value  # held, so that its id is not used again
            named = value if isinstance(value, type | FunctionType | ModuleType) else type(value)
            home = named.__name__ if isinstance(named, ModuleType) else str(named.__module__)
            if own := users(home):
                homes.add(home)
            parts = _code_parts(value) if own and named is value else _data_parts(value, own)
            texts.append(f"{named.__name__}/{len(parts)}")
            waiting += parts
    return _digest(texts), homes


def _code_parts(value: Any) -> list[Any]:
    if isinstance(value, FunctionType):
        used = [value.__globals__.get(name) for name in _globals(value.__code__)]
        cells = [c.cell_contents for c in value.__closure__ or () if not repr(c).endswith("empty>")]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used]
    members = [pair for pair in vars(value).items() if pair[0][:2] != "__" or callable(pair[1])]
    return [*members, getattr(value, "__bases__", None)]


def _globals(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield from _globals(part)


def _data_parts(value: Any, own: bool) -> list[Any]:
    """Of a library's objects, only containers and wrappers of functions are looked into."""
    match value:
        case type() | ModuleType():
            return []
        case CodeType():
            return [value.co_code, value.co_names, value.co_consts]
        case dict():  # each game gives an agent a new `rng`
            return [item for item in value.items() if repr(item[0]) != "'rng'"]
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case _ if own or type(value).__module__.startswith("stacko."):
            return [type(value), object.__getstate__(value) or {}]
    # staticmethod, classmethod and functools' decorators
    inside = getattr(value, "__dict__", {})
    wrapped = value.__func__ if isinstance(value, staticmethod | classmethod) else None
    return [wrapped, inside.get("__wrapped__"), inside.get("func")]
