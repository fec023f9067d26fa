"""The settings of earlier releases, as today's. Nothing else knows of their versions."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

# In 0.1.0 the flick ignored these, and they were stored with whatever values they had.
_IGNORED_BY_THE_FLICK = ("reflex_s", "reaction_s", "aim_deg", "place_mm", "tap_hz", "force_sense")


def from_version_1(settings: Any) -> Any:
    """A scenario of version 1 has the flick, unless it names another hand."""
    if not isinstance(settings, Mapping) or settings.get("version") != 1:
        return settings
    hand = settings.get("hand", {})
    if isinstance(hand, BaseModel):
        hand = hand.model_dump(exclude_unset=True)
    if isinstance(hand, Mapping):
        hand = {"model": "flick", **hand}
    return {**settings, "version": 2, "hand": hand}


def stored_by_0_1(settings: Any) -> Any:
    """The settings in a record or an experiment file that stacko 0.1.0 wrote."""
    settings = from_version_1(settings)
    if isinstance(settings, Mapping) and isinstance(players := settings.get("players"), list):
        # An experiment's own agents could have any name, and none named a hand.
        names = [name.replace("@", " at ") if isinstance(name, str) else name for name in players]
        settings = {**settings, "players": names}
    hand = settings.get("hand") if isinstance(settings, Mapping) else None
    if not isinstance(hand, Mapping) or hand.get("model") != "flick":
        return settings
    used = {key: value for key, value in hand.items() if key not in _IGNORED_BY_THE_FLICK}
    return {**settings, "hand": used}
