"""The seed of a game or a run."""

import secrets
from typing import SupportsIndex

from stacko.errors import InputError
from stacko.inputs.spelling import quoted

MAX_SEED = 2**63 - 1  # the largest integer that SQLite and TOML hold
# Seeds that we draw are below this. A double holds them, and a spreadsheet shows them whole.
DRAWN_SEEDS = 10**11


def seed_or_random(seed: int | None) -> int:
    """Check a seed, or draw one that is short enough to type."""
    if seed is None:
        return secrets.randbelow(10**9)
    if isinstance(seed, bool) or not isinstance(seed, SupportsIndex) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed is a whole number from 0 to {MAX_SEED}, not {quoted(seed)}")
    return int(seed)
