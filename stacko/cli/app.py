"""The `stacko` command, put together from the modules in `commands`."""

import importlib
import io
import logging
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any

import typer

from stacko._version import __version__
from stacko.cli import commands
from stacko.errors import StackoError
from stacko.inputs.files import working_folder
from stacko.inputs.spelling import printable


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is no reason to lose a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with _saying_what_is_read():
                _command()(arguments, prog_name="stacko")
        except FileNotFoundError:
            working_folder()  # if it is this that is missing, say so
            raise
    except StackoError as error:
        print(f"stacko: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)


@cache
def _command() -> Any:
    command = typer.main.get_command(build_app())
    _hide_types_of_flags(command)
    return command


def _hide_types_of_flags(command: Any) -> None:
    """Typer's help would show `--json <bool>`, as if the flag took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _hide_types_of_flags(inner)


class _EachOnce(logging.Handler):
    """A sweep reads the same file for each of its points."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(printable(message), file=sys.stderr)


@contextmanager
def _saying_what_is_read() -> Iterator[None]:
    """Print what the readers of users' files log, such as how many measured blocks they found."""
    logger, handler = logging.getLogger("stacko.inputs"), _EachOnce()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
