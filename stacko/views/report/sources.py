"""Where each of an experiment's settings comes from: a measurement, or an assumption."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from stacko.experiments import Results
from stacko.experiments.planning.varied_keys import NOT_SETTINGS
from stacko.experiments.storage.database import settings_today
from stacko.inputs.measured_blocks import MEASURED_KEY
from stacko.inputs.overrides import flattened
from stacko.inputs.scenario_files import read_scenario
from stacko.measured import MEASURED_COLUMNS
from stacko.settings import HandSettings
from stacko.views.key_words import value_text

ASSUMED, CHOSEN, SAMPLED, UNUSED = "assumed", "chosen", "sampled", "not used"
PUBLISHED = "from published measurements of people"

_CONSTANTS = ("blocks.", "hand.", "hands.", "table.", "agents.notice_foul", "forget_uno")
_CHOICES = (".model", MEASURED_KEY)
# Only the default value of each has a source.
_PUBLISHED = ("hand.reflex_s", "hand.reaction_s", "hand.tremor_mm", "hand.force_sense")
# Each size of a block, and its spread, with the column that measures both.
_SIZES = {f"blocks.{key}": size for size, sd in MEASURED_COLUMNS.items() for key in (size, sd)}


class Setting(NamedTuple):
    key: str
    source: str
    values: list[str]


def settings_of(results: Results) -> list[Setting]:
    """A key comes once for each source that its values have."""
    jenga = dict(flattened(read_scenario("jenga").data))
    found: dict[tuple[str, str], dict[str, None]] = {}
    for point in {point.condition: point for point in results._header.points}.values():
        scenario = results._scenario(point, {})
        values = dict(flattened(settings_today(results._header, point))) | {"players": point.lineup}
        for key, (low, high) in results.sample.items():
            found[key, SAMPLED] = {f"{value_text(low)} to {value_text(high)}": None}
        for key, value in _shown({k: v for k, v in values.items() if k not in results.sample}):
            unused = results._kind.ignored_by(scenario, key)
            source = UNUSED if unused else _source(key, values, jenga)
            found.setdefault((key, source), {})[value_text(value)] = None
    return [Setting(key, source, list(texts)) for (key, source), texts in found.items()]


def _shown(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if key == f"{MEASURED_KEY}.file":
            yield MEASURED_KEY, value or "given from Python"
        elif key == "blocks.give_um" and value is None:
            yield key, "set by the tower's height"
        elif key == "tower.layers" and values.get("tower.start"):
            continue  # a typed tower has its own
        elif value is not None and key not in NOT_SETTINGS and not key.startswith(MEASURED_KEY):
            yield key, value


def _source(key: str, values: Mapping[str, Any], jenga: Mapping[str, Any]) -> str:
    if key.endswith(_CHOICES) or not key.startswith(_CONSTANTS):
        return CHOSEN
    if key in _SIZES and values.get(f"{MEASURED_KEY}.{_SIZES[key]}"):
        return "measured on your own blocks"
    if key in _SIZES and values[key] == jenga.get(key):
        return "measured on a wooden Jenga set"
    if key in _PUBLISHED and values[key] == getattr(HandSettings(), key.removeprefix("hand.")):
        return PUBLISHED
    return ASSUMED
