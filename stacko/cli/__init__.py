"""The command line: it parses, calls the library and prints."""

import io
import sys

from stacko.errors import StackoError

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    # Everything is imported in here, where a Ctrl-C during start-up is caught.
    try:
        from stacko.cli.signals import ctrl_c_always_interrupts

        with ctrl_c_always_interrupts():
            _run(arguments)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _run(arguments: list[str] | None) -> None:
    from stacko.cli.app import run_app
    from stacko.cli.output import saying_what_is_read
    from stacko.inputs.files import working_folder
    from stacko.inputs.spelling import printable

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is no reason to lose a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with saying_what_is_read():
                run_app(arguments)
        except FileNotFoundError:
            working_folder()  # if it is this that is missing, say so
            raise
    except StackoError as error:
        print(f"stacko: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
