"""The version of the spaces, and the largest game that fits them."""

from stacko.errors import InputError

VERSION = 1  # any change to the meaning of an observation, an action or a reward needs a new one
MAX_BLOCKS = 60
LAYERS = MAX_BLOCKS  # a tower that stands has a block in every layer
CELLS = 3 * LAYERS


def require_room(blocks: int) -> None:
    if blocks > MAX_BLOCKS:
        raise InputError(
            f"version {VERSION} of the environment has room for {MAX_BLOCKS} blocks "
            f"({MAX_BLOCKS // 3} full layers), and this tower has {blocks}"
        )
