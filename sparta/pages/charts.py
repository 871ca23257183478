"""The geometry of a small line chart, for a template to draw as SVG."""

import math
from collections.abc import Sequence
from statistics import fmean

_MAX_POINTS = 300


class Chart:
    width, height = 260, 170
    left, right, top, bottom = 46, 248, 8, 148

    def __init__(self, title: str, series: Sequence[tuple[float, float]]) -> None:
        self.title = title
        series = _averaged(series)
        last_step = max(1, *(step for step, _ in series))
        values = [value for _, value in series]
        levels = _round_numbers(min(0, *values), max(values), 4)

        def x(step: float) -> float:
            return round(self.left + (self.right - self.left) * step / last_step, 1)

        def y(value: float) -> float:
            share = (value - levels[0]) / (levels[-1] - levels[0])
            return round(self.bottom - (self.bottom - self.top) * share, 1)

        self.points = [(x(s), y(value), f"step {s:,.0f}: {value:.4g}") for s, value in series]
        style = ".1e" if levels[-1] - levels[0] < 0.01 else ".4g"
        self.y_ticks = [(y(n), f"{n:{style}}".replace("e-0", "e-") if n else "0") for n in levels]
        self.x_ticks = [
            (x(step), f"{step:,.0f}")
            for step in _round_numbers(0, last_step, 5 if last_step < 10_000 else 3)
            if step <= last_step and step == round(step)
        ]


def _averaged(series: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Averaging a long series in stretches keeps the page small and the line clear."""
    size = math.ceil(len(series) / _MAX_POINTS)
    stretches = (series[start : start + size] for start in range(0, len(series), size))
    return [(points[-1][0], fmean(value for _, value in points)) for points in stretches]


def _round_numbers(low: float, high: float, intervals: int) -> list[float]:
    """Evenly spaced round numbers that enclose `low` and `high`."""
    high = high if high > low else low + 1
    rough = (high - low) / intervals
    power = 10.0 ** math.floor(math.log10(rough))
    gap = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [gap * n for n in range(math.floor(low / gap), math.ceil(high / gap) + 1)]
