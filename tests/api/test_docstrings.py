"""`help()` on anything public says what it is for, and names each of its arguments."""

import importlib
import inspect
import re
from pathlib import Path

PROMISED = Path(__file__).with_name("promised.txt").read_text().splitlines()


def resolve(name):
    """The object of a promised name, after the class or module that holds it."""
    owner, value = None, importlib.import_module("stacko")
    for part in name.split(".")[1:]:
        if inspect.ismodule(value) and not hasattr(value, part):
            importlib.import_module(f"{value.__name__}.{part}")
        owner, value = value, getattr(value, part, None)
    return owner, value


def own_text(value):
    """Without the signature that dataclasses and named tuples put in place of a docstring."""
    text = getattr(value, "__doc__", None) or ""
    return "" if text.startswith(f"{value.__name__}(") else text


def documentation(owner, value):
    """A class's includes that of its constructor, and a method's those that it overrides."""
    if inspect.isclass(value):
        made_here = inspect.isfunction(value.__init__)
        return own_text(value) + (own_text(value.__init__) if made_here else "")
    bases = owner.__mro__ if inspect.isclass(owner) else [owner]
    versions = [value, *(getattr(base, value.__name__, value) for base in bases)]
    return "\n".join(filter(None, map(own_text, versions)))


def arguments(value):
    """Those of a function, or of a constructor that was written out. Fields need no naming."""
    function = inspect.unwrap(value.__init__ if inspect.isclass(value) else value)
    if inspect.isclass(value) and not (
        inspect.isfunction(function) and "stacko" in Path(function.__code__.co_filename).parts
    ):
        return []
    return [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]


def faults(name, owner, value):
    text = documentation(owner, value)
    if not text:
        return [f"{name} has no docstring"]
    unnamed = [word for word in arguments(value) if not re.search(rf"\b{word}\b", text)]
    return [f"{name} does not name {word}" for word in unnamed]


def test_every_public_function_and_class_names_its_arguments():
    named = [(name, *resolve(name)) for name in PROMISED if re.fullmatch(r"stacko[\w.]+", name)]
    ours = [
        (name, owner, value)
        for name, owner, value in named
        if (inspect.isroutine(value) or inspect.isclass(value))
        and getattr(value, "__module__", "").startswith("stacko")
    ]
    assert len(ours) > 200
    assert [fault for each in ours for fault in faults(*each)] == []


def test_a_missing_docstring_or_argument_is_noticed():
    def bare(): ...

    def partial(height_mm, width_mm):
        """Takes `height_mm`."""

    assert faults("bare", None, bare) == ["bare has no docstring"]
    assert faults("partial", None, partial) == ["partial does not name width_mm"]
