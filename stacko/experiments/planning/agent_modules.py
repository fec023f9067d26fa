"""The source files of a user's agent: finding them, and noticing that they were edited."""

import ast
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

import stacko
from stacko.errors import InputError

_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_loaded: dict[Path, str] = {}  # the digest of each file, when this process last played it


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


def reload_if_edited(modules: Mapping[str, Source]) -> None:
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
