"""Medians with their intervals on a pair of axes, where any of them may be infinite."""
from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import offset_copy

from . import style
from .result import Array
from .study import Measure, Scale

BAND = 0.09  # of an axis
WIDE = 8  # the ratio from which a scale is logarithmic


def set_range(axes: Axes, which: str, values: Array, logarithmic: bool) -> None:
    """Fixes the limits around the finite values, with room at the far end for infinite ones."""
    axis, finite = getattr(axes, f"{which}axis"), values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (1.0, 1.0)
    least = finite[finite > 0].min(initial=np.inf)
    far = 0.2 if np.isinf(values).any() else 0.06
    if logarithmic and low > 0:
        span = max(high / low, 2)
        axes.set(**{f"{which}lim": (low / span ** 0.06, high * span ** far)})
        style.log_axis(axes, which)
    elif logarithmic and low == 0 and high >= WIDE * least:
        getattr(axes, f"set_{which}scale")("symlog", linthresh=least, linscale=0.45)
        axes.set(**{f"{which}lim": (-0.3 * least, high * (high / least) ** far)})
        decades = 10.0 ** np.arange(np.ceil(np.log10(least)), np.log10(high) + 0.01)
        axis.set_ticks([0, *decades[::len(decades) // 6 + 1]])
        axis.set_ticks([], minor=True)
    else:
        span = high - low or 0.1 * abs(high) or 1
        axes.set(**{f"{which}lim": (low - 0.06 * span, high + far * span)})
        axes.locator_params(which, nbins=4, steps=[1, 2, 2.5, 5, 10])
    style.prefix_axis(axis)
    if not finite.size:
        axis.set_ticks([])


def set_scale(axes: Axes, scale: Scale, most_ticks: int) -> None:
    steps = np.unique(scale.values[np.isfinite(scale.values)])
    is_wide = steps[-1] >= WIDE * steps[steps > 0].min(initial=np.inf)
    is_even = len(steps) > 2 and np.allclose(np.diff(steps), steps[1] - steps[0], atol=0)
    set_range(axes, "x", steps, is_wide and not is_even)
    places = axes.xaxis.get_transform().transform(steps).ravel()
    if np.diff(places).min() * most_ticks >= np.ptp(places):
        axes.set_xticks(steps, [f"{step:g}" if step < 1e4 else style.compact(step)
                                for step in steps])


def set_measure(axes: Axes, which: str, measure: Measure) -> None:
    is_quality = measure.name.removeprefix("test.") in (*style.QUALITIES, "converged_share")
    set_range(axes, which, measure.values, not is_quality)


def placed(axes: Axes, x: Array, y: Array) -> list[Array]:
    """Infinity is in a band at the far edge."""
    far = (axes.transAxes - axes.transData).transform((1 - BAND / 2, 1 - BAND / 2))
    return [np.where(np.isinf(values), edge, values).T for values, edge in zip((x, y), far)]


def points(axes: Axes, x: Array, y: Array, look: dict[str, Any], aside: float = 0) -> Line2D:
    """Medians with their intervals, moved `aside` points."""
    (xs, *x_ends), (ys, *y_ends) = placed(axes, x, y)
    moved = offset_copy(axes.transData, axes.figure, aside, units="points")
    gaps = np.full(len(xs), np.nan)
    for ends in ((x_ends, (ys, ys)), ((xs, xs), y_ends)):
        axes.plot(*(np.column_stack([*pair, gaps]).ravel() for pair in ends), color=look["color"],
                  linewidth=0.8, alpha=0.6, transform=moved)
    look = look | {"markersize": 4.5, "markerfacecolor": "none", "transform": moved}
    beyond = np.isinf(x[:, 0]) | np.isinf(y[:, 0])
    axes.plot(xs[beyond], ys[beyond], **look | {"linestyle": "none"})
    return axes.plot(x[:, 0], y[:, 0], **look)[0]


def cross_out(axes: Axes, x: Array, y: Array, is_unbuildable: Array,
              aside: float = 0) -> dict[str, Line2D]:
    """A cross on each design that cannot be built, and the legend's entry if there is one."""
    if not is_unbuildable.any():
        return {}
    xs, ys = (values[0, is_unbuildable] for values in placed(axes, x, y))
    [crosses] = axes.plot(xs, ys, "x", color=style.INK, markersize=8, markeredgewidth=0.9, zorder=3,
                          transform=offset_copy(axes.transData, axes.figure, aside, units="points"))
    return {"cannot be built": crosses}


def shade_infinity(axes: Axes, which: str, measure: Measure) -> dict[str, Rectangle]:
    """The band and its legend entry, if the measure needs one."""
    if not np.isinf(measure.values).any():
        return {}
    corner = (1 - BAND, 0) if which == "x" else (0, 1 - BAND)
    band = Rectangle(corner, 1 - corner[0], 1 - corner[1], transform=axes.transAxes,
                     color="#EEEAE2", linewidth=0, zorder=1.2)
    axes.add_artist(band)
    # No value belongs to the band, so no tick does.
    axis = getattr(axes, f"{which}axis")
    start = (axes.transAxes - axes.transData).transform(corner)["xy".index(which)]
    axis.set_ticks([tick for tick in axis.get_majorticklocs()
                    if min(axis.get_view_interval()) <= tick < start])
    return {"failed or did not converge": band}


def exact(values: Array) -> Array:
    return np.column_stack([values, np.full((len(values), 2), np.nan)])


def look_of(index: int, joined: bool) -> dict[str, Any]:
    return {**style.line_style(index), "marker": style.MARKERS[index % len(style.MARKERS)],
            **({} if joined else {"linestyle": "none"})}
