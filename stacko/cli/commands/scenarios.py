"""`stacko scenarios`."""

import json
from typing import Annotated

import typer

from stacko.cli import options
from stacko.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(scenarios)


def scenarios(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Print this one, to copy and edit.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the bundled scenarios, or print one."""
    from stacko.inputs.files import read_text, read_toml
    from stacko.inputs.scenario_files import bundled_scenarios
    from stacko.inputs.spelling import quoted, suggest

    bundled = bundled_scenarios()
    if name is None:
        listing = {key: read_toml(path).get("description", "") for key, path in bundled.items()}
        width = max(map(len, listing), default=0)
        lines = [f"{key:<{width}}  {description}" for key, description in listing.items()]
        print(json.dumps(listing) if as_json else "\n".join(lines))
    elif name not in bundled:
        raise InputError(f"there is no bundled scenario {quoted(name)}; {suggest(name, bundled)}")
    else:
        path = bundled[name]
        print(json.dumps(read_toml(path)) if as_json else read_text(path).rstrip("\n"))
