"""Playing in a browser."""

from stacko.web.server import serve

__all__ = ["serve"]
