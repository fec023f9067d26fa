"""Reading a scenario of either game: its file, the keys given beside it, and any measurements."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from stacko.errors import InputError
from stacko.inputs.files import PathLike, read_toml
from stacko.inputs.measured_blocks import MEASURED_KEY, with_measurements
from stacko.inputs.overrides import apply_overrides, flattened
from stacko.inputs.spelling import quoted, suggest
from stacko.inputs.validation import Model, check_version, validate

SCENARIO_VERSION = 2
CARD_SCENARIO_VERSION = 1
EXPERIMENT_TABLES = ("sweep", "sample", "experiment")


class RawScenario(NamedTuple):
    """A scenario file as it was written, before any game has checked its keys."""

    data: dict[str, Any]
    path: Path
    where: str  # what to call it in a message

    @property
    def game(self) -> str:
        return str(self.data.get("game", "stacko")).strip().lower()

    def settings(self, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The keys of one game: the file's name by default, no experiment, and the overrides."""
        base = {key: value for key, value in self.data.items() if key not in EXPERIMENT_TABLES}
        given = dict(flattened(overrides or {}))
        if self.game == "cards":
            return apply_overrides({"name": self.path.stem, **base}, overrides)
        if MEASURED_KEY not in given:
            base = with_measurements(base, self.path.parent)
        return with_measurements(apply_overrides({"name": self.path.stem, **base}, overrides))

    def checked(self, model: type[Model], overrides: Mapping[str, Any] | None) -> Model:
        """Those keys as a game's settings. All reading is done by now, and none follows."""
        where = f"{self.where} (with the settings given)" if overrides else self.where
        return validate(model, self.settings(overrides), where)


def bundled_scenarios() -> dict[str, Path]:
    """The scenarios that come with stacko, by name."""
    package = Path(__file__).parent.parent
    in_wheel = package / "_scenarios"
    folder = in_wheel if in_wheel.is_dir() else package.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def find_scenario(name_or_path: PathLike) -> Path:
    """A bundled scenario's bare name always means that one; write `./classic` for a file."""
    bundled, path = bundled_scenarios(), Path(name_or_path)
    if isinstance(name_or_path, str) and name_or_path in bundled:
        return bundled[name_or_path]
    if os.path.lexists(path):
        return path
    if len(path.parts) > 1:
        raise InputError(f"{path}: no such file")
    raise InputError(
        f"{quoted(str(name_or_path))} is neither a file nor a bundled scenario; "
        + suggest(path.stem, bundled)
    )


def read_scenario(name_or_path: PathLike) -> RawScenario:
    path = find_scenario(name_or_path)
    data, where = read_toml(path), str(name_or_path)
    if not data:
        raise InputError(f"{where}: the file has no settings; stacko scenarios classic prints some")
    raw = RawScenario(data, path, where)
    newest = CARD_SCENARIO_VERSION if raw.game == "cards" else SCENARIO_VERSION
    check_version(data.get("version", newest), newest, "scenario", where)
    return raw
