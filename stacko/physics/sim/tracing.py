"""Readings of the hand and the tower through one move. Nothing here changes what happens."""

from math import hypot, nan

import numpy as np

from stacko.array_types import Floats
from stacko.physics.engine import Reading
from stacko.physics.sim.frames import FrameSource
from stacko.physics.sim.stack import Stack
from stacko.physics.sim.timestep import GRAVITY, MM


class Tracer:
    """Adds to `readings`. It follows all that lies above `block`, or else all the other blocks."""

    def __init__(
        self, stack: Stack, frames: FrameSource, block: int | None, readings: list[Reading]
    ) -> None:
        self._stack, self._frames, self._readings = stack, frames, readings
        readings.clear()  # a move may be made twice
        self._top = stack.top_block(besides=block)
        self._top_start = stack.centres()[self._top]
        above = (
            []
            if block is None or not stack.layers[block]
            else stack.blocks_in(stack.layers[block] + 1)
        )
        self._part = above or [other for other in stack.blocks_in(1) if other != block]
        self._block = block
        self._block_start: Floats | None = None
        self._first_touch_s: float | None = None
        self.read()

    def read(self, force: float = 0.0, direction: Floats | None = None) -> None:
        """Take a reading now. There is a travel only while a hand is on one block."""
        stack, time_s = self._stack, self._frames.time_s
        centres, masses = stack.centres(), stack.scene.masses[self._part]
        x, y, z = (masses @ centres[self._part] / masses.sum() / MM).tolist()
        travel = nan
        if direction is not None and self._block is not None:
            if self._block_start is None:
                self._block_start = centres[self._block]
            travel = float((centres[self._block] - self._block_start) @ direction)
        sway = hypot(*(centres[self._top] - self._top_start)[:2])
        force_n = force / GRAVITY * stack.settings.weight_n
        self._readings.append(Reading(time_s, force_n, travel / MM, sway / MM, x, y, z))
        if self._first_touch_s is None and not np.isnan(travel):
            self._first_touch_s = time_s

    def add_bending(self, sways: Floats, beat_s: float) -> None:
        """Fill in the sway that a shortcut left out, given for each beat from the first touch."""
        if self._first_touch_s is None or not len(sways):
            return
        times = self._first_touch_s + beat_s * np.arange(len(sways))
        for index, reading in enumerate(self._readings):
            sway_mm = float(np.interp(reading.time_s, times, sways, left=0, right=0)) / MM
            if sway_mm > reading.sway_mm:
                self._readings[index] = reading._replace(sway_mm=sway_mm, sway_estimated=True)
