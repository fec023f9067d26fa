"""The `stacko` command, put together from the modules in `commands`."""

import importlib
import pkgutil
from typing import Annotated, Any

import typer

from stacko._version import __version__
from stacko.cli import commands


def _print_version(asked: bool) -> None:
    if asked:
        print(f"stacko {__version__}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def stacko(version: Version = False) -> None:
        """UNO Stacko on a rigid-body tower."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def run_app(arguments: list[str] | None) -> None:
    command = typer.main.get_command(build_app())
    _hide_types_of_flags(command)
    command(arguments, prog_name="stacko")


def _hide_types_of_flags(command: Any) -> None:
    """Typer's help would show `--json <bool>`, as if the flag took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_types_of_flags(inner)
