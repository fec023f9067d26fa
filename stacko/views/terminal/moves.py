"""Moves compared by their risk: advice on the next pull, and the ways in a game that was lost."""

from collections.abc import Mapping

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from stacko.advice import Advice, Simulated
from stacko.explaining import Explanation
from stacko.explaining.explanation import falls_in_words, way_in_words
from stacko.inputs.spelling import counted
from stacko.rules import Position, State
from stacko.rules.words import pull_rule
from stacko.views.palette import block_text

_KEY = (
    "Risk: the chance that a careful player topples the tower with this block.\n"
    "Safe: its layer keeps the centre block or both sides. Tight: it resists a nudge."
)
_SIMULATED_KEY = "Simulated: falls in the simulator, and the 95% interval of the risk."


def advice_table(
    advice: Advice,
    simulated: Mapping[Position, Simulated] | None = None,
    *,
    name_seat: bool = False,
) -> Group:
    """The advised moves, what is due, and the pulls with the best first."""
    seat = f"You are seat {advice.state.to_move}. " if name_seat else ""
    best = f"Best: {', '.join(map(str, advice.moves))}"
    if advice.pulls and advice.pulls[0].risk == 1:
        best = "Every legal pull topples the tower."
    parts: list[RenderableType] = [Text(best, style="bold"), Text(seat + _due(advice.state))]
    if advice.pulls:
        key = f"{_KEY}\n{_SIMULATED_KEY}" if simulated else _KEY
        parts += [Text(), _pulls(advice, simulated or {}), Text(f"\n{key}", style="dim")]
    return Group(*parts)


def _due(state: State) -> str:
    if state.in_hand:
        return f"You have {state.in_hand} in hand, and must place it."
    if state.phase == "colour":
        return "You have placed a Wild, and must name a colour."
    rule = pull_rule(state, otherwise="no block in reach fits, so any may be pulled")
    return f"You owe {counted(state.owed, 'block')}, and {rule}."


def _pulls(advice: Advice, simulated: Mapping[Position, Simulated]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name in ("Pull", "Block", "Risk", *(["Simulated"] if simulated else [])):
        table.add_column(name, justify="left" if name == "Block" else "right", no_wrap=True)
    table.add_column("Why", overflow="fold")
    for pull in advice.pulls:
        tried = [_tried(simulated[pull.position])] if simulated else []
        table.add_row(
            str(pull.position), block_text(pull.block), _risk(pull.risk), *tried, pull.reason
        )
    return table


def _risk(risk: float) -> str:
    if risk == 1:
        return "falls"
    if 0 < risk < 0.001:
        return "<0.1%"
    return f"{risk:.1%}" if 0 < risk < 0.1 else f"{risk:.0%}"


def _tried(result: Simulated) -> str:
    return f"{result.falls}/{result.draws} ({100 * result.low:.0f}-{result.high:.0%})"


# Why a game was lost.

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
