"""The command line: it parses, calls the library and prints."""

import importlib
import io
import pkgutil
import sys

import typer

from stacko.cli import commands
from stacko.errors import StackoError
from stacko.inputs.spelling import printable


def build_app() -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def stacko() -> None:
        """UNO Stacko on a rigid-body tower."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is no reason to lose a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(arguments, prog_name="stacko")
    except StackoError as error:
        print(f"stacko: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
