"""What users' programs may rely on. A line of promised.txt may be added, but never removed."""

import importlib
import inspect
from pathlib import Path

import typer

from stacko.cli.app import build_app

PROMISED = set(Path(__file__).with_name("promised.txt").read_text().splitlines())
MODULES = """
    advice agents cards cases env errors experiments experiments.statistics explaining game
    lab physics rules settings solver stability views web
""".split()  # noqa: SIM905


def arguments(name, function):
    """One line for each argument, so that adding one changes no other line."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        positional = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({place if positional else '*'}: {parameter.name})"


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("stacko")]
    names = {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}
    for member in names:
        value = getattr(kind, member, None)
        if not member.startswith(("_", "model_")):
            yield f"{name}.{member}"
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from arguments(f"{name}.{member}", value)
    if "__init__" in names:
        yield from arguments(name, kind.__init__)


def library():
    described = set()
    for path in ["stacko", *(f"stacko.{module}" for module in MODULES)]:
        module = importlib.import_module(path)
        for key in module.__all__:
            name, value = f"{path}.{key}", getattr(module, key)
            yield name
            if id(value) not in described:
                described.add(id(value))
                if inspect.isfunction(value):
                    yield from arguments(name, value)
                elif inspect.isclass(value):
                    yield from members(name, value)


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in parameter.opts + parameter.secondary_opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def offered():
    return {*library(), *flags("$ stacko", typer.main.get_command(build_app()))}


def test_nothing_that_was_promised_is_gone():
    assert sorted(PROMISED - offered()) == []


def test_nothing_becomes_public_by_accident():
    assert sorted(offered() - PROMISED) == []
