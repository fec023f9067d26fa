"""Everything that statics can say about one tower."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import radians, tan
from typing import Any, NamedTuple

import numpy as np

from stacko.errors import InputError
from stacko.inputs.arguments import checked, seed_or_random
from stacko.rules import Position, Tower
from stacko.settings import BlockSettings, TableSettings
from stacko.stability.arrangement import Arrangement, with_real_blocks
from stacko.stability.balance import Balance, Mechanism, least_limit, load_ranges
from stacko.stability.contacts import bearing_deg
from stacko.stability.margins import LayerMargin, further_tilt_deg, layer_margins, margin_mm


class LoadRange(NamedTuple):
    """The weight on top of a block. Between the least and the greatest, unseen heights decide."""

    least_n: float
    greatest_n: float
    likely_n: float  # the mean over the blocks' tolerances; for an arrangement, the actual load
    loose_chance: float  # of bearing under half a block's weight; for an arrangement, 0 or 1


@dataclass(frozen=True, eq=False)
class Analysis:
    """How close a tower is to falling.

    `frequency_hz`, `loads` and `pull_margins_mm` are worked out when they are first read.
    """

    stands: bool
    tip_angle_deg: float  # beyond the tilt that the table has; 0 if it does not stand
    tip_direction_deg: float  # downhill, from +x towards +y
    weakest_part: tuple[Position, ...] = field(repr=False)  # the blocks that tip first
    layers: tuple[LayerMargin, ...] = field(repr=False)
    arrangement: Arrangement = field(repr=False)
    in_reach: tuple[Position, ...] | None = field(default=None, repr=False)  # None: as standard
    # What draws the heights of a typed tower's blocks. None if the arrangement's own are true.
    seed: int | None = field(default=None, repr=False)

    @property
    def margin_mm(self) -> float:
        return min(layer.margin_mm for layer in self.layers)

    @property
    def weakest_layer(self) -> int:
        """The lowest layer of the part that tips first."""
        return min(position.layer for position in self.weakest_part)

    @cached_property
    def frequency_hz(self) -> float:
        """The lowest frequency of a small sway; 0 if the tower does not stand, or buckles."""
        from stacko.stability.springs import lowest_mode  # a game needs margins only, and no scipy

        if not self.stands:
            return 0.0
        built = self.arrangement
        if self.seed is not None:
            square = Arrangement.nominal(built.tower(), built.settings, built.table)
            built = with_real_blocks(square, np.random.default_rng(self.seed))
        return lowest_mode(built).frequency_hz

    @cached_property
    def loads(self) -> dict[Position, LoadRange]:
        """The load on each block; empty if the tower does not stand."""
        from stacko.stability.springs import likely_loads

        if not self.stands:
            return {}
        least, greatest = load_ranges(self.arrangement)
        likely, chances = likely_loads(self.arrangement, heights_known=self.seed is None)
        forces = np.array([least, greatest, likely]) * self.arrangement.settings.weight_n
        rows = np.column_stack([*forces, chances]).tolist()
        return dict(zip(self.arrangement.positions, map(LoadRange._make, rows), strict=True))

    @cached_property
    def pull_margins_mm(self) -> dict[Position, float]:
        """For each block in reach, the tower's margin once it is out and before it is placed."""
        reach = self.arrangement.tower().reach
        return {
            position: margin_mm(self.arrangement.without(position))
            for position in sorted(self.arrangement.positions)
            if (position.layer <= reach if self.in_reach is None else position in self.in_reach)
        }

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import analysis_png

        return analysis_png(self)

    def to_dict(self) -> dict[str, Any]:
        """What `stacko stability --json` prints."""
        return {
            "blocks": len(self.arrangement.positions),
            "stands": self.stands,
            "margin_mm": self.margin_mm,
            "tip_angle_deg": round(self.tip_angle_deg, 4),
            "tip_direction_deg": self.tip_direction_deg,
            "frequency_hz": round(self.frequency_hz, 4),
            "weakest_layer": self.weakest_layer,
            "weakest_part": [str(position) for position in self.weakest_part],
            "layers": [_layer_as_dict(layer) for layer in self.layers],
            "loads": {
                str(position): {name: round(value, 8) for name, value in load._asdict().items()}
                for position, load in self.loads.items()
            },
            "pull_margins_mm": {str(pull): margin for pull, margin in self.pull_margins_mm.items()},
        }


def _layer_as_dict(layer: LayerMargin) -> dict[str, Any]:
    return {
        "layer": layer.layer,
        "margin_mm": layer.margin_mm,
        "tip_angle_deg": round(layer.tip_angle_deg, 4),
        "direction_deg": layer.direction_deg,
    }


@checked
def analyse(
    tower: Tower | Arrangement,
    *,
    blocks: BlockSettings | None = None,
    seed: int = 0,
    table: TableSettings | None = None,
) -> Analysis:
    """Analyse a typed tower, built square from `blocks`, or blocks in their actual poses.

    A typed tower has blocks of nominal size, unless they are measured. Then `seed` shuffles them.
    For `frequency_hz`, `seed` draws each block's size as it does in the lab.
    A typed tower's `table` is level by default, and an arrangement's is the one that it stood on.
    """
    if isinstance(tower, Arrangement) and blocks is not None:
        raise InputError("an arrangement has its own blocks; give `blocks` only with a tower")
    arrangement = tower if isinstance(tower, Arrangement) else Arrangement.nominal(tower, blocks)
    if table is not None:
        arrangement = replace(arrangement, table=table)
    seed = seed_or_random(seed)
    if blocks is not None and blocks.measured:
        arrangement = with_real_blocks(arrangement, np.random.default_rng(seed))
    return replace(_analysed(arrangement), seed=None if isinstance(tower, Arrangement) else seed)


def _analysed(arrangement: Arrangement) -> Analysis:
    layers = layer_margins(arrangement)
    worst = min(layers, key=lambda layer: layer.margin_mm)
    if worst.margin_mm < 0:
        above = tuple(sorted(p for p in arrangement.positions if p.layer >= worst.layer))
        part = (worst.stray,) if worst.stray else above
        return Analysis(False, 0.0, worst.direction_deg, part, layers, arrangement)

    balance = Balance(arrangement)
    if not balance.solve_level():
        fall = balance.mechanism()
        direction = bearing_deg(fall.direction)
        return Analysis(False, 0.0, direction, _part(arrangement, fall), layers, arrangement)

    guess = min(layers, key=lambda layer: layer.tip_angle_deg)
    limit = least_limit(balance, radians(guess.direction_deg), tan(radians(guess.tip_angle_deg)))
    angle = further_tilt_deg(arrangement, limit.mechanism.direction, limit.slope, 1.0)
    direction = bearing_deg(limit.mechanism.direction)
    return Analysis(
        True, angle, direction, _part(arrangement, limit.mechanism), layers, arrangement
    )


def _part(arrangement: Arrangement, mechanism: Mechanism) -> tuple[Position, ...]:
    return tuple(sorted(arrangement.positions[row] for row in mechanism.rows.tolist()))
