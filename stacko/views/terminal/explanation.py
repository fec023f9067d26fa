"""Why a game was lost, in a terminal."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from stacko.explaining import Explanation
from stacko.explaining.words import falls_in_words, way_in_words

_BAR = 20
_MOST_WAYS = 12


def explanation_text(explanation: Explanation) -> Group:
    cause, *summary = explanation.summary
    ways = [explanation.last, *explanation.alternatives]
    table = Table(box=None, show_header=False, pad_edge=False)
    for row, way in enumerate(ways[:_MOST_WAYS]):
        filled = round(_BAR * way.fall_rate)
        table.add_row(
            "last move" if not row else "instead" if row == 1 else "",
            Text(way_in_words(way, explanation)),
            "#" * filled + "." * (_BAR - filled),
            falls_in_words(way),
            style="" if row else "bold",
        )
    if len(ways) > _MOST_WAYS:
        table.add_row("", f"and {len(ways) - _MOST_WAYS} more")
    figures = (Text("The figures", "underline"), *map(Text, explanation.figures))
    return Group(Text(cause, "bold"), *map(Text, summary), "", *figures, "", table)
