"""The command line: it parses, calls the library and prints."""

import sys

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    # Everything is imported in here, where a Ctrl-C during start-up is caught.
    try:
        from stacko.cli.process import ctrl_c_always_interrupts

        with ctrl_c_always_interrupts():
            from stacko.cli.app import run_app

            run_app(arguments)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
