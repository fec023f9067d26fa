"""A tower as text: its picture, and the table of its statics."""

from collections.abc import Collection
from itertools import zip_longest

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from stacko.rules import Block, Position, Tower
from stacko.stability import Analysis, LayerMargin
from stacko.views.palette import block_text, fill, ink
from stacko.views.stability_words import direction_name, swaying, verdict, weakness

_HEADER = "     a    b    c  "
_BETWEEN_COLUMNS = "    "


def plain_console(*, stderr: bool = False) -> Console:
    """A console that reads no markup, so that a user's names stay text."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def tower_text(
    tower: Tower, *, marked: Collection[Position] = (), max_rows: int | None = None
) -> Text:
    """The notation with layer numbers, top layer first, and with a star by each marked block.

    A tower taller than `max_rows` goes on in further columns, with its foot on the left.
    """
    rows = [_layer_text(tower, layer, marked) for layer in range(1, tower.height + 1)]
    count = -(-len(rows) // max(max_rows or len(rows), 1))
    height = -(-len(rows) // count)
    columns = [[Text(_HEADER), *rows[at : at + height]] for at in range(0, len(rows), height)]
    lines = [
        Text(_BETWEEN_COLUMNS).join(cell for cell in cells if cell is not None)
        for cells in zip_longest(*columns)
    ]
    return Text("\n").join(reversed(lines))


def _layer_text(tower: Tower, layer: int, marked: Collection[Position]) -> Text:
    line = Text()
    line.append(f"{layer:>3}", "dim")
    for slot, block in enumerate(tower.layers[layer - 1]):
        star = "*" if Position(layer, slot) in marked else " "
        line.append(" ")
        line.append(block_text(block, f" {block!s:<2}{star}") if block else Text(" -  ", "dim"))
    return line


# The table of `stacko stability`.

WIDTH = 120  # enough for any tower: a table squeezed to a narrow terminal would drop digits

_KEY = """\
Margin, tips at: the layer and all above it, as one rigid part on its support.
Load: the least and greatest weight on each block, in whole blocks of {weight_n:.3g} N.
{likely}
After pull: the tower's margin without that block; ! means that it falls."""
_LIKELY = "Likely, loose: its mean load, and its chance of being loose, over the blocks' heights."
_ACTUAL = "Actual, loose: its load with the blocks' true heights, and 100 if it is loose."


def stability_table(analysis: Analysis) -> Group:
    """One row for each layer, top first, then a key and the verdict."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("\nLayer", justify="right")
    table.add_column("Blocks\na  b  c")
    table.add_column("Margin\nmm", justify="right")
    table.add_column("\nTips at", justify="right")
    table.add_column(f"Load\n{_slots(_load_width(analysis))}")
    known, width = analysis.seed is None, max(_load_width(analysis) // 2, 2)
    table.add_column(f"{'Actual' if known else 'Likely'}\n{_slots(width)}")
    table.add_column(f"Loose, %\n{_slots(3)}")
    table.add_column(f"After pull, mm\n{_slots(5)}")
    weight_n = analysis.arrangement.settings.weight_n
    margins = {layer.layer: layer for layer in analysis.layers}
    for number, blocks in reversed(list(enumerate(analysis.arrangement.tower().layers, start=1))):
        positions = [Position(number, slot) for slot in range(3)]
        loads = [analysis.loads.get(at) for at in positions]
        weakest = number == analysis.weakest_layer
        table.add_row(
            f"> {number}" if weakest else str(number),
            Text(" ").join(map(_block, blocks)),
            *_balance(margins.get(number)),
            " ".join(_load(analysis, at).rjust(_load_width(analysis)) for at in positions),
            " ".join(
                _whole(load.likely_n / weight_n if load else None).rjust(width) for load in loads
            ),
            " ".join(_whole(100 * load.loose_chance if load else None).rjust(3) for load in loads),
            " ".join(_pull(analysis, at).rjust(5) for at in positions),
            style="bold" if weakest else None,
        )
    key = _KEY.format(weight_n=weight_n, likely=_ACTUAL if known else _LIKELY)
    summary = f"{verdict(analysis)} {swaying(analysis)}".strip() + f"\n{weakness(analysis)}"
    return Group(
        table,
        Text(f"\n{key}\n", style="dim"),
        Text(f"{summary}\nThe weakest layer (>) is {analysis.weakest_layer}."),
    )


def _slots(width: int) -> str:
    return " ".join(letter.rjust(width) for letter in "abc")


def _block(block: Block | None) -> Text:
    if block is None:
        return Text("- ")
    return Text.assemble((f"{block!s:<2}", f"{ink(block)} on {fill(block)}"))


def _balance(layer: LayerMargin | None) -> tuple[str, str]:
    if layer is None:
        return "", ""
    if layer.margin_mm < 0:
        return f"{layer.margin_mm:.1f}" if layer.support_mm else "none", "falls"
    direction = direction_name(layer.direction_deg)
    return f"{layer.margin_mm:.1f}", f"{layer.tip_angle_deg:.1f}° {direction}"


def _load_width(analysis: Analysis) -> int:
    return 2 * len(str(len(analysis.arrangement.positions))) + 1


def _whole(number: float | None) -> str:
    return "" if number is None else f"{number + 1e-4:.0f}"


def _load(analysis: Analysis, position: Position) -> str:
    if position not in analysis.loads:
        return ""
    weight_n = analysis.arrangement.settings.weight_n
    least, greatest = (_whole(force / weight_n) for force in analysis.loads[position][:2])
    return least if least == greatest else f"{least}-{greatest}"


def _pull(analysis: Analysis, position: Position) -> str:
    margin = analysis.pull_margins_mm.get(position)
    if margin is None:
        return ""
    return "!" if margin < 0 else f"{margin:.1f}"
