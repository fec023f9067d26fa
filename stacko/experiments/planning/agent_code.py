"""The code of users' agents: its files, and the digests by which a run tells that it changed."""

import ast
import copyreg
import dis
import hashlib
import importlib.util
import pickle
import random
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

import stacko
from stacko.errors import InputError, StackoError
from stacko.experiments.planning.lineups import LineupAgents, is_instance, same_folder
from stacko.inputs.plugins import load_class

# An agent's `object` digest, its `source` digest if it was named as module:Class, and for a class
# a `self.NAME` digest of each value that its agents start with.
Fingerprint = dict[str, str]

# The generators behind these libraries' own functions start anew in every process.
_UNSEEDED = tuple(getattr(draw, "__self__", draw) for draw in (random.random, np.random.random))
_before_play: dict[str, str] = {}  # for the digest of an object that has played, the earlier one

_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_loaded: dict[Path, str] = {}  # the digest of each file, when this process last played it


def differ(one: Fingerprint, other: Fingerprint) -> bool:
    by = "source" if "source" in one and "source" in other else "object"
    values = [key for key in one if key in other and key.startswith("self.")]
    return any(one.get(key) != other.get(key) for key in (by, *values))


class AgentCode:
    """The code behind a run's players. One that is named plays as its files now stand."""

    def __init__(self, names: Iterable[str], agents: LineupAgents) -> None:
        self.fingerprints: dict[str, Fingerprint] = {}
        self.imported: dict[str, str] = {}  # digests of what workers import for themselves
        self.sent: list[str] = []  # what they must be sent, because its file may have moved on
        self._objects = {name: agents.own[name] for name in names if name in agents.own}
        for name in names:
            if ":" in name and name not in agents.own:
                self._add_named(name)
        for name, agent in self._objects.items():
            self._add_object(name, agent)
        for name, fingerprint in self.fingerprints.items():
            if not is_instance(self._objects.get(name)):
                fingerprint |= _starting_values(name, agents)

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
        _reload_if_edited(modules)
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


def _starting_values(name: str, agents: LineupAgents) -> Fingerprint:
    """What a new agent holds, such as weights that it reads from a file.

    A value that two new agents disagree on is left out, and so is a cache that they share.
    """
    try:
        with same_folder():
            one, other = (getattr(agents.create(name), "__dict__", {}) for _ in range(2))
    except StackoError:  # checking the players will explain it
        return {}
    return {
        f"self.{key}": digest
        for key, value in one.items()
        if not (value is other.get(key) and isinstance(value, dict | list | set))
        and (digest := _describe(value)[0]) == _describe(other.get(key))[0]
    }


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(texts)).encode()).hexdigest()


def _describe(agent: Any) -> tuple[str, set[str]]:
    """A digest of the user's code and values that an agent can reach, and the modules of both.

    It is taken from memory, since a notebook has no file, and a script has more than its agent.
    """
    pickler = _Digester()
    try:
        pickler.dump(agent)
    except RecursionError:
        raise InputError("an agent's values are nested too deeply to be copied") from None
    return pickler.digest.hexdigest(), pickler.homes


class _Digester(pickle.Pickler):
    """Digests a pickle that has the user's code in it, and is the same in every process."""

    def __init__(self) -> None:
        self.digest, self.homes = hashlib.sha256(), set[str]()
        self._is_users = cache(is_users)
        super().__init__(SimpleNamespace(write=self.digest.update), protocol=4)

    def persistent_id(self, value: Any) -> Any:
        """What stands for a built-in value whose own pickle would vary."""
        if type(value) in (str, bytes):  # pickle notes which equal values are one object
            return ascii(value)
        if type(value) is tuple:
            return list(value)
        if type(value) in (set, frozenset):
            return sorted(_describe(item)[0] for item in value)
        return 0 if any(value is shared for shared in _UNSEEDED) else None

    def reducer_override(self, value: Any) -> Any:
        if value is list:  # what the others are made of
            return NotImplemented
        if isinstance(value, CodeType):
            return list, ([value.co_code, value.co_names, value.co_consts],)
        if isinstance(value, type | FunctionType | ModuleType):
            home = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
            if own := self._is_users(home):
                self.homes.add(home)
            return list, ([value.__name__],), _code_parts(value, own)
        try:
            reduce: Any = copyreg.dispatch_table.get(type(value))
            reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:  # a lock or a property, say
            reduced = ""
        if isinstance(reduced, str):  # pickle would have only its name
            inside = [getattr(value, name, None) for name in ("__dict__", "__wrapped__", "fget")]
            return (
                list,
                ([reduced],),
                [type(value), *inside, isinstance(value, Mapping) and {**value}],
            )
        maker, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
        if type(state) is dict and hasattr(value, "act"):  # each game gives an agent a new `rng`
            state = {key: item for key, item in state.items() if key != "rng"} or None
        return list, (), [maker, arguments, state, list(items or ()), list(pairs or ())]


def _code_parts(value: Any, own: bool) -> list[Any]:
    if isinstance(value, FunctionType):
        if not own:  # a library's decorator may hold the user's function
            return [getattr(value, "__wrapped__", None)]
        used = [value.__globals__.get(name) for name in _globals(value.__code__)]
        cells = [c.cell_contents for c in value.__closure__ or () if not repr(c).endswith("empty>")]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used]
    if not own:
        return []
    members = [pair for pair in vars(value).items() if pair[0][:2] != "__" or callable(pair[1])]
    return [*members, getattr(value, "__bases__", None)]


def _globals(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield from _globals(part)


class Source(NamedTuple):
    path: Path
    digest: str

    @property
    def is_recent(self) -> bool:
        """Whether this process may have imported an earlier text."""
        return self.path.stat().st_mtime >= stacko._IMPORTED_AT


def is_users(module: str) -> bool:
    """Whether a module is the user's own, rather than an installed library or stacko."""
    if module.partition(".")[0] == "stacko":
        return False
    spec = _find(module)
    installed = spec and any(Path(spec.origin or "").is_relative_to(at) for at in _LIBRARIES)
    return module == "__main__" or bool(spec and spec.has_location and not installed)


def sources(module: str) -> dict[str, Source]:
    """A module, and the user's modules that it imports, each after those that it needs."""
    found: dict[str, Source] = {}
    seen, package = {"", "__main__"}, module.partition(".")[0]

    def visit(name: str) -> None:
        if name in seen:
            return
        seen.add(name)
        is_part = name.partition(".")[0] == package != "stacko"
        if (is_part or is_users(name)) and (spec := _find(name)) and (read := _read(spec)):
            is_package = spec.submodule_search_locations is not None
            parent = name.rpartition(".")[0]
            for other in (*_imports(read[1], name if is_package else parent), parent):
                visit(other)
            found[name] = read[0]

    visit(module)
    return found


def _reload_if_edited(modules: Mapping[str, Source]) -> None:
    """Bring this process up to date with the files, which are what a new worker would import."""
    edited = any(
        _loaded[source.path] != source.digest if source.path in _loaded else source.is_recent
        for name, source in modules.items()
        if name in sys.modules
    )
    for name, source in modules.items() if edited else ():
        with suppress(OSError):  # cached bytecode misses an edit of equal size within a second
            Path(importlib.util.cache_from_source(str(source.path))).unlink()
        try:
            if (module := sys.modules.get(name)) and module.__spec__ and module.__spec__.loader:
                module.__spec__.loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error
    _loaded.update(modules.values())


def require_unedited(digests: Mapping[str, str]) -> None:
    """In a worker: refuse to play other code than the run began with."""
    for name, digest in digests.items():
        read = _read(spec) if name in sys.modules and (spec := _find(name)) else None
        if read and read[0].digest != digest:
            raise InputError(f"{read[0].path} differs from the {name} that the run began with")


def _find(name: str) -> ModuleSpec | None:
    """Unlike `find_spec`, this imports no package on the way."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    parent, _, last = name.rpartition(".")
    if not parent:
        return importlib.util.find_spec(name) or PathFinder.find_spec(name, [""])
    folders = spec.submodule_search_locations if (spec := _find(parent)) else None
    return PathFinder.find_spec(last, list(folders)) if folders else None


def _read(spec: ModuleSpec) -> tuple[Source, ast.Module] | None:
    """The digest leaves out comments and layout. Importing a broken file will explain it."""
    path = Path(spec.origin or "")
    try:
        text = path.read_bytes()
    except OSError:
        return None
    tree = ast.Module([], [])
    with suppress(SyntaxError, ValueError, RecursionError):
        tree = ast.parse(text)
        text = ast.unparse(tree).encode()
    return Source(path, hashlib.sha256(text).hexdigest()), tree


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
