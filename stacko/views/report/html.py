"""The pieces of a report's page. Each takes plain text, and escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Sequence
from html import escape

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stacko.inputs.spelling import printable

_LONG_TABLE = 40
_SHORT_CELL = 32
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
img { max-width: 100% }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums;
        font-size: .85rem; display: block; overflow-x: auto }
th, td { text-align: left; vertical-align: top; padding: .2rem 1rem .2rem 0;
         border-bottom: 1px solid #e4e4e4 }
th { vertical-align: bottom }
td { overflow-wrap: anywhere }
.short { white-space: nowrap }
h1, p, span { overflow-wrap: anywhere }
pre { background: #f4f4f2; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
summary { cursor: pointer; color: #2268dd }
.warning { background: #fff6d0; border-left: 4px solid #c62d1c; padding: .5rem .8rem }
"""


def page(title: str, parts: Iterable[str]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{element('title', title)}<style>{_STYLE}</style></head>\n<body>"
        + "\n".join([element("h1", title), *parts])
        + "</body></html>\n"
    )


def element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(printable(text), quote=False)}</{tag}>"


def warning(text: str) -> str:
    return f'<div class="warning">{element("span", text)}</div>'


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A long table starts folded."""
    lines = ["".join(map(_cell, row)) for row in rows]
    heading = "".join(element("th", cell) for cell in head)
    whole = "<table>" + "\n".join(f"<tr>{line}</tr>" for line in [heading, *lines]) + "</table>"
    if len(lines) <= _LONG_TABLE:
        return whole
    return f"<details><summary>The table, of {len(lines):,} rows</summary>{whole}</details>"


def _cell(text: str) -> str:
    """A number stays on one line with its interval."""
    cell = element("td", text)
    return cell.replace("<td>", '<td class="short">', 1) if len(text) <= _SHORT_CELL else cell


def figure(draw: Callable[[Axes], object], description: str) -> str:
    picture = io.BytesIO()
    with rc_context({"svg.hashsalt": "stacko", "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables spell any name in full
        canvas = Figure(figsize=(8.5, 4), layout="constrained")
        draw(canvas.subplots())
        canvas.savefig(picture, format="svg", metadata={"Date": None})
    data = base64.b64encode(picture.getvalue()).decode()
    return f'<p><img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}"></p>'
