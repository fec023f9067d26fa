"""Whether a run may go on in a file that already has games."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stacko.errors import InputError
from stacko.experiments.planning.fingerprints import differ
from stacko.experiments.planning.sweep import as_shown
from stacko.experiments.storage.database import FORMAT_VERSION, Header
from stacko.inputs.overrides import flattened
from stacko.inputs.spelling import counted
from stacko.physics.abilities import PACKAGES

LABELS = ("name", "description", "blocks.measured.file")
_MOST_LISTED = 8


def require_this_version(stored: Header, asked: Header, file_format: int, path: Path) -> None:
    """A seed gives another game in another version, so its runs cannot go on."""
    old, new = (header.versions.get("stacko") for header in (stored, asked))
    if old != new or file_format != FORMAT_VERSION:
        raise InputError(
            f"{path} holds a run of another version of stacko ({old} in the file, {new} now), "
            "whose games would not be the same, so it is not extended. It still opens, exports "
            "and reports. Choose another file."
        )


def require_same(stored: Header, asked: Header, path: Path) -> None:
    """Refuse to mix games that would not have been the same, naming each difference."""
    if differences := list(_differences(stored, asked))[:_MOST_LISTED]:
        listed = "".join(f"\n  {difference}" for difference in differences)
        raise InputError(
            f"{path} holds a run with other settings:{listed}\n"
            "Repeat its settings to resume it, or choose another file."
        )


def check_agents(stored: Header, asked: Header, path: Path, kept: int, allowed: bool) -> list[str]:
    """Refuse to add a changed agent's games to the `kept` ones. If that is allowed, warn."""
    old = stored.fingerprints if kept else {}
    players = {name for point in asked.points for name in point.lineup}
    changed = [
        f"agent {name}" if name in players else f"the house rules {name}"
        for name, new in asked.fingerprints.items()
        if name in old and differ(old[name], new)
    ]
    if changed and not allowed:
        raise InputError(
            f"{path}: the code or values of {' and '.join(changed)} changed after its "
            "games were played. Choose another file, or mix the old games with the new by "
            "--allow-changed-agents (in Python, allow_changed_agents=True)."
        )
    played = counted(kept, "game")
    return [f"{name} changed after {played}, so the results mix both" for name in changed]


def _differences(stored: Header, asked: Header) -> Iterator[str]:
    old, new = _facts(stored), _facts(asked)
    names = ["game"] if stored.game != asked.game else [*(old | new)]
    differing = [name for name in names if old.get(name) != new.get(name)]
    if len(differing) > 1:  # the other differences explain these
        differing = [name for name in differing if name not in ("the seatings", "the sweep")]
    for name in differing:
        yield f"{name}: {old.get(name, 'none')} in the file, {new.get(name, 'none')} now"
    if not differing and _games(stored) != _games(asked):
        yield "the points of the sweep differ"


def _facts(header: Header) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for point in header.points:
        for key, value in flattened(point.settings | {"players": point.lineup}):
            if key not in LABELS and key not in header.sample:
                values.setdefault(key, {})[as_shown(value)] = None
    seatings = dict.fromkeys(as_shown(point.players) for point in header.points)
    return {
        "seed": str(header.seed),
        **{key: "; ".join(shown) for key, shown in values.items()},
        **{key: f"sampled from {low} to {high}" for key, (low, high) in header.sample.items()},
        "the sweep": ", ".join(header.points[0].swept) or "none",
        "the seatings": "; ".join(seatings),
        **{f"{p}'s version": v for p, v in header.versions.items() if p in (*PACKAGES, "scipy")},
    }


def _games(header: Header) -> list[Any]:
    return [
        (
            point.condition,
            point.swept,
            {k: v for k, v in flattened(point.settings) if k not in LABELS},
        )
        for point in header.points
    ]
