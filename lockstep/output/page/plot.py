"""One set's drift over time, as the coordinates of a step chart."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from lockstep.engine.status.history import DriftStep

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 430, 10, 106
"""Inside the `viewBox` of drift.html."""
_TICK = 0.05
_LEAST_WIDENING = 0.01
"""Drift is estimated from 512 bins, so a smaller step can be chance."""


class PlotDot(NamedTuple):
    x: float
    y: float
    step: DriftStep

    @property
    def date(self) -> str:
        return datetime.fromtimestamp(self.step.commit.time, UTC).date().isoformat()

    @property
    def points(self) -> float:
        """The change in drift, in percentage points."""
        return 100 * (self.step.after - self.step.before)

    @property
    def widened(self) -> bool:
        return self.step.after - self.step.before >= _LEAST_WIDENING


class Plot(NamedTuple):
    path: str
    dots: list[PlotDot]
    ticks: list[tuple[float, float]]
    """Each a height and its drift."""

    @property
    def widening(self) -> list[PlotDot]:
        """The widest first."""
        return sorted((dot for dot in self.dots if dot.widened), key=lambda dot: -dot.points)


def plot(steps: Sequence[DriftStep]) -> Plot:
    """Commits stand at equal distances: they come in bursts, which would hide one another."""
    values = [steps[0].before, *(step.after for step in steps)]
    low = math.floor(min(values) / _TICK) * _TICK
    high = low + 2 * _TICK * max(math.ceil((max(values) - low) / (2 * _TICK)), 1)
    low, high = low - max(high - 1, 0), min(high, 1)

    def y(drift: float) -> float:
        return round(_BOTTOM - (drift - low) / (high - low) * (_BOTTOM - _TOP), 1)

    stride = (_RIGHT - _LEFT) / (len(steps) + 1)
    dots = [PlotDot(round(_LEFT + n * stride, 1), y(s.after), s) for n, s in enumerate(steps, 1)]
    path = f"M{_LEFT} {y(values[0])}{''.join(f'H{dot.x}V{dot.y}' for dot in dots)}H{_RIGHT}"
    return Plot(path, dots, [(y(drift), drift) for drift in (low, (low + high) / 2, high)])
