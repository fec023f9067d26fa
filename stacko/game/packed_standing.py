"""The exact state of a tower between two moves, as a few kilobytes of text."""

import base64
import zlib

from stacko.physics.standing import Standing

_MOST_BYTES = 1_000_000  # once it is decompressed; the tallest tower needs a tenth of that


def pack_standing(standing: Standing) -> str:
    return base64.b64encode(zlib.compress(standing.model_dump_json().encode())).decode()


def unpack_standing(text: str) -> Standing | None:
    """None if it cannot be read. A record's moves give the same position, more slowly."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
        return Standing.model_validate_json(data)
    except (ValueError, zlib.error):
        return None
