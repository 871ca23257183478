"""The run page's charts, as SVG that takes its colours from the page."""

import math
from collections.abc import Mapping, Sequence
from io import StringIO
from statistics import fmean, median
from typing import Any, NamedTuple

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

Series = Sequence[tuple[float, float]]

_MAX_POINTS = 300
_CALIBRATION_AXES = {
    "spans": ("confidence", "share that is right"),
    "documents": ("probability of a protest", "share with a protest"),
}
# Drawn in these stand-ins, which the page's own colours then replace, in dark mode too.
_COLOURS = {"accent": "#000001", "muted": "#000002", "line": "#000003", "good": "#000004"}
_ACCENT, _MUTED, _LINE, _GOOD = _COLOURS.values()
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "sparta",
    "font.size": 8.5,
    "xtick.major.pad": 5,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": _MUTED,
    "grid.color": _LINE,
    "lines.color": _ACCENT,
    "lines.markersize": 3.5,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    **{f"{axis}tick.color": _MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


class Chart(NamedTuple):
    title: str
    svg: Markup
    caption: str = ""


@style.context(["default", _STYLE])
def training_curve(title: str, series: Series, unit: str) -> Chart:
    """A value for every step. A loss falls fast at first, which a linear axis cannot show."""
    size = math.ceil(len(series) / _MAX_POINTS)
    stretches = [series[start : start + size] for start in range(0, len(series), size)]
    values = [fmean(value for _, value in stretch) for stretch in stretches]
    axes = _axes(unit)
    marker = "o" if len(values) <= 30 else ""
    axes.plot([s[-1][0] for s in stretches], values, color=_ACCENT, marker=marker, gid="curve")
    axes.set_xlim(left=0)
    is_wide = "loss" in title and 0 < 10 * min(values) < max(values)
    if is_wide:
        axes.set_yscale("log")
        few = max(values) < 200 * min(values)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few else (1,), numticks=8))
        axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(lambda value, _: _short(value))
    return Chart(title, _svg(axes), "The axis is logarithmic." if is_wide else "")


@style.context(["default", _STYLE])
def dev_curve(title: str, series: Series, best: int | None, rises: bool) -> Chart:
    """A value for every epoch. The axis closes in on the good ones, to tell them apart."""
    epochs, values = zip(*series, strict=True)
    peak = max(values) if rises else min(values)
    reach = max(4 * abs(peak - median(values)), 0.05 * abs(peak)) or math.inf
    far = [(e, v) for e, v in series if abs(v - peak) > reach and e != best]
    near = [value for epoch, value in series if (epoch, value) not in far]
    margin = 0.12 * (max(near) - min(near)) or 0.02 * abs(peak) or 1
    low, high = max(min(near) - margin, -margin / 20), max(near) + margin
    axes = _axes("epoch")
    axes.plot(epochs, values, color=_ACCENT, marker="o" if len(series) <= 60 else "", gid="curve")
    axes.set_ylim(low, high)
    axes.set_xlim(min(epochs) - 0.5, max(epochs) + 0.5)
    axes.yaxis.set_major_formatter(lambda value, _: _short(value))
    if far:
        edge = [low if rises else high] * len(far)
        shape = "v" if rises else "^"
        axes.plot([e for e, _ in far], edge, shape, color=_MUTED, markersize=5, clip_on=False)
    if best is not None and best in epochs:
        value = values[epochs.index(best)]
        axes.axvline(best, color=_GOOD, linewidth=0.8, linestyle="--")
        axes.plot(best, value, "o", color=_GOOD, markersize=7, gid="best")
        side = "right" if best > fmean(epochs) else "left"
        label = {"ha": side, "va": "bottom", "color": _GOOD, "fontweight": "bold"}
        axes.text(best, high, f"best: epoch {best}", label)
    return Chart(title, _svg(axes), "Triangles mark epochs beyond the axis." if far else "")


@style.context(["default", _STYLE])
def calibration_curve(name: str, calibration: Mapping[str, Any]) -> Chart:
    bins = [found for found in calibration["bins"] if found["count"]]
    stated, right = ([found[key] for found in bins] for key in ("confidence", "accuracy"))
    largest = max((found["count"] for found in bins), default=1)
    across, up = _CALIBRATION_AXES.get(name, _CALIBRATION_AXES["spans"])
    axes = _axes(across)
    axes.plot([0, 1], [0, 1], color=_MUTED, linewidth=0.8, linestyle="--")
    axes.plot(stated, right, color=_ACCENT, linewidth=1, alpha=0.35)
    sizes = [8 + 90 * found["count"] / largest for found in bins]
    axes.scatter(stated, right, sizes, _ACCENT, clip_on=False, zorder=3, gid="curve")
    axes.set(xlim=(0, 1), ylim=(0, 1), ylabel=up)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    caption = (
        f"Expected calibration error is {calibration['error']:.3f}, against "
        f"{calibration['error_before']:.3f} without calibration, over {calibration['count']:,} "
        f"{name}. Larger dots hold more of them."
    )
    return Chart(f"Confidence of {name}", _svg(axes), caption)


def _axes(unit: str) -> Axes:
    axes = Figure(figsize=(2.8, 2.1)).add_axes((0.18, 0.18, 0.78, 0.73))
    axes.set_xlabel(unit)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return axes


def _short(value: float) -> str:
    if 0 < abs(value) < 0.001:
        return f"{value:.1e}".replace("e-0", "e-").replace(".0e", "e")
    return f"{value:.5g}"


def _svg(axes: Axes) -> Markup:
    assert isinstance(axes.figure, Figure)
    file, unsigned = StringIO(), dict.fromkeys(("Date", "Creator", "Format", "Type"))
    axes.figure.savefig(file, format="svg", transparent=True, metadata=unsigned)
    svg = file.getvalue()
    # Ids would clash among the charts of one page. Only markers and clips are referred to.
    svg = svg[svg.index("<svg") :].replace("<g id=", "<g class=")
    for name, colour in _COLOURS.items():
        svg = svg.replace(colour, f"var(--{name})")
    return Markup(svg)
