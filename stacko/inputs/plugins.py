"""Importing code on request: a user's class, or an optional dependency."""

import importlib
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from stacko.errors import InputError, MissingExtraError
from stacko.inputs.spelling import quoted, suggest


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module} ({error}). In a clone of stacko, run: "
            f'pip install ".[{extra}]" (the extra is stacko[{extra}])'
        ) from None


def load_class(reference: str) -> Any:
    """Import `module:Class`. Modules in the current folder can be named."""
    module_name, _, class_name = reference.partition(":")
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module_name.split("."), class_name)):
        raise InputError(f"{quoted(reference)} is not module:Class, such as my_agent:Bold")
    module = _import_from_here(module_name, reference)
    found = getattr(module, class_name, None)
    if not callable(found):
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        hint = f"; {suggest(class_name, classes)}" if classes else ""
        raise InputError(f"{reference}: {module_name} has no class {class_name}{hint}")
    return found


def _import_from_here(name: str, reference: str) -> ModuleType:
    # Last on the path, so that a stray random.py cannot stand in for a library.
    with suppress(FileNotFoundError):  # the folder has been deleted, so the module is elsewhere
        if (here := str(Path.cwd())) not in sys.path:
            sys.path.append(here)
    if name not in sys.modules:
        importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{reference}: cannot import {name}: {type(error).__name__}: {error}"
        ) from error
