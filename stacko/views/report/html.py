"""The pieces of a report's page. Each takes plain text, and escapes it."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from stacko.inputs.spelling import printable

_LONG_TABLE = 12
_WIDE_TABLE = 3  # with more columns than this, a phone shows each row as a list
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 60rem; margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.1rem; color: #555 }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc; line-height: 1.25 }
a, summary { color: #1b57bd; cursor: pointer }
summary { padding: .5rem 0 }
nav ol { columns: 14rem; margin: 0 }
nav a { display: inline-block; padding: .25rem 0 }
.lead { font-size: 1.35rem; line-height: 1.35; font-weight: 600 }
.note { color: #555; font-size: .9rem }
.warning { background: #fff6d0; border-left: 4px solid #c62d1c; padding: .5rem .8rem }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 21rem), 1fr));
           gap: 1rem 2rem; margin: 1rem 0 }
figure { margin: 0; min-width: 0 }
figcaption { font-size: .9rem; font-weight: 600 }
img { width: 100%; max-width: 30rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums;
        font-size: .9rem; display: block; overflow-x: auto }
th, td { text-align: left; vertical-align: top; padding: .25rem 1rem .25rem 0;
         border-bottom: 1px solid #e4e4e4 }
th { vertical-align: bottom }
td span { white-space: nowrap }
.long { overflow-wrap: anywhere }
pre { background: #f4f4f2; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
@media (max-width: 40rem) {
  .lead { font-size: 1.15rem }
  th, td { padding-right: .6rem }
  .wide thead { display: none }
  .wide tbody { display: block }
  .wide tr { display: flex; flex-wrap: wrap; padding: .4rem 0; border-bottom: 1px solid #ccc }
  .wide td { border: 0; padding: 0 .9rem 0 0; overflow-wrap: anywhere }
  .wide td::before { content: attr(data-heading) ": "; color: #666 }
}
"""


class Section(NamedTuple):
    title: str
    parts: Sequence[str]


def page(title: str, opening: Iterable[str], sections: Sequence[Section]) -> str:
    """The opening, a list of contents, and then the sections."""
    links, bodies = [], []
    for section in sections:
        name = re.sub(r"\W+", "-", section.title.lower())
        links.append(f'<li><a href="#{name}">{_escaped(section.title)}</a></li>')
        bodies += [f'<section id="{name}">', element("h2", section.title), *section.parts]
        bodies.append("</section>")
    contents = f"<nav><h2>Contents</h2><ol>{''.join(links)}</ol></nav>"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{element('title', title)}<style>{_STYLE}</style></head>\n<body>"
        + "\n".join(["<header>", element("h1", title), *opening, "</header>", contents, *bodies])
        + "</body></html>\n"
    )


def element(tag: str, text: str, style: str = "") -> str:
    start = f'<{tag} class="{style}">' if style else f"<{tag}>"
    return f"{start}{_escaped(text)}</{tag}>"


def paragraph(text: str, style: str = "") -> str:
    return element("p", text, style)


def bullets(texts: Iterable[str]) -> str:
    return "<ul>" + "".join(element("li", text) for text in texts) + "</ul>"


def folded(summary: str, content: str) -> str:
    """`content` is HTML."""
    return f"<details>{element('summary', summary)}{content}</details>"


def figure(address: str, caption: str) -> str:
    image = f'<img alt="{_escaped(caption)}" src="{address}">'
    return f"<figure>{element('figcaption', caption)}{image}</figure>"


def side_by_side(figures: Iterable[str]) -> str:
    return f'<div class="figures">{"".join(figures)}</div>'


def table(head: Sequence[str], rows: Iterable[Sequence[str]], *, fold: bool = True) -> str:
    """A long table starts folded, unless `fold` is off."""
    lines = [f"<tr>{''.join(map(_cell, head, row))}</tr>" for row in rows]
    heading = "".join(element("th", cell) for cell in head)
    start = '<table class="wide">' if len(head) > _WIDE_TABLE else "<table>"
    whole = f"{start}<thead><tr>{heading}</tr></thead><tbody>" + "\n".join(lines)
    whole += "</tbody></table>"
    if len(lines) <= _LONG_TABLE or not fold:
        return whole
    return folded(f"The table, of {len(lines):,} rows", whole)


def _cell(heading: str, text: str) -> str:
    """An interval stays on one line, a key may break at its dot, and a long word anywhere."""
    content = re.sub(r"\(\S{1,12} to \S{1,12}\)$", r"<span>\g<0></span>", _escaped(text))
    content = re.sub(r"(?<=[a-z][.:])(?=[A-Za-z])", "<wbr>", content)
    style = ' class="long"' if re.search(r"[^\s.:]{20}", text) else ""
    return f'<td data-heading="{_escaped(heading)}"{style}>{content}</td>'


def _escaped(text: str) -> str:
    return escape(printable(text))
