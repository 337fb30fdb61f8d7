"""Medians with their intervals on a pair of axes, where any of them may be infinite."""
from __future__ import annotations

from typing import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from . import style, words
from .chart import Columns, Key
from .result import Array
from .variants import Measure, Scale, Variants

INFINITE = Key("failed or missed the target", style.RULE)
UNBUILDABLE = Key("cannot be built", style.INK, None, "x", 6)
MOST_VECTOR_POINTS = 3000
BAND = 0.09  # of an axis
# The least that an axis of quality spans: a share, or so many rows; and a part of an error.
LEAST_SHARE, LEAST_ROWS, LEAST_PART = 0.1, 10, 0.2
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


def set_scale(axes: Axes, scale: Scale, rows: Sequence[int]) -> None:
    steps = np.unique(scale.values[rows])
    steps = steps[np.isfinite(steps)]
    is_wide = steps[-1] >= WIDE * steps[steps > 0].min(initial=np.inf)
    is_even = len(steps) > 2 and np.allclose(np.diff(steps), steps[1] - steps[0], atol=0)
    set_range(axes, "x", steps, is_wide and not is_even)
    places = axes.xaxis.get_transform().transform(steps).ravel()
    if np.diff(places).min() * 8.01 >= np.ptp(places):
        axes.set_xticks(steps, [f"{step:g}" if step < 1e4 else words.compact(step)
                                for step in steps])
    axes.set_xlabel(scale.label)


def widened(measure: Measure, values: Array) -> Array:
    """With further values, so that a small difference in quality looks small."""
    finite = values[np.isfinite(values)]
    if not finite.size or not measure.path.startswith("metrics."):
        return values
    middle = (finite.min() + finite.max()) / 2
    if words.is_share(measure.path):
        reach = min(max(LEAST_SHARE, LEAST_ROWS / (measure.rows or np.inf)), 1) / 2
        middle = np.clip(middle, reach, 1 - reach)
    else:
        reach = LEAST_PART * abs(middle) / 2
    return np.append(values, [middle - reach, middle + reach])


def set_measure(axes: Axes, which: str, measure: Measure, rows: Sequence[int]) -> None:
    """Costs have logarithmic axes. A shaded band at the far edge stands for infinity."""
    values, axis = measure.values[rows], getattr(axes, f"{which}axis")
    is_share = words.is_share(measure.path)
    set_range(axes, which, widened(measure, values),
              not is_share and not measure.path.startswith("metrics."))
    if is_share:
        style.amount_axis(axis, True)
    axis.set_label_text(measure.label)
    axes.grid(axis=which)
    if not np.isinf(values).any():
        return
    corner = (1 - BAND, 0) if which == "x" else (0, 1 - BAND)
    axes.add_artist(Rectangle(corner, 1 - corner[0], 1 - corner[1], transform=axes.transAxes,
                              color=INFINITE.colour, linewidth=0, zorder=0.7))
    # No value belongs to the band, so no tick does.
    start = (axes.transAxes - axes.transData).transform(corner)["xy".index(which)]
    axis.set_ticks([tick for tick in axis.get_majorticklocs()
                    if min(axis.get_view_interval()) <= tick < start])


def placed(axes: Axes, x: Array, y: Array) -> list[Array]:
    """Infinity is in a band at the far edge."""
    far = (axes.transAxes - axes.transData).transform((1 - BAND / 2, 1 - BAND / 2))
    return [np.where(np.isinf(values), edge, values).T for values, edge in zip((x, y), far)]


def points(axes: Axes, x: Array, y: Array, key: Key, has_bars: bool = True) -> None:
    """Medians with their intervals. No line leads to an infinite one."""
    (xs, *x_ends), (ys, *y_ends) = placed(axes, x, y)
    gaps = np.full(len(xs), np.nan)
    for ends, values in ((x_ends, (ys, ys)), x), (((xs, xs), y_ends), y):
        if has_bars and (values[:, 1] < values[:, 2]).any():
            axes.plot(*(np.column_stack([*pair, gaps]).ravel() for pair in ends),
                      color=key.colour, linewidth=0.8, alpha=0.6)
    beyond = np.isinf(x[:, 0]) | np.isinf(y[:, 0])
    if beyond.any():
        axes.plot(xs[beyond], ys[beyond], **key._replace(dashes=None).look)
    axes.plot(x[:, 0], y[:, 0], **key.look, label=key.name, rasterized=len(x) > MOST_VECTOR_POINTS)


def cross_out(axes: Axes, x: Array, y: Array, is_unbuildable: Array) -> None:
    if is_unbuildable.any():
        points(axes, x[is_unbuildable], y[is_unbuildable], UNBUILDABLE, False)


def caveats(variants: Variants, measures: Sequence[Measure], rows: Sequence[int]) -> list[Key]:
    """The legend's entries for the band and the crosses, where a chart has them."""
    has_band = any(np.isinf(measure.values[rows]).any() for measure in measures)
    return [INFINITE] * has_band + [UNBUILDABLE] * bool(variants.is_unbuildable[rows].any())


def medians_note(variants: Variants, medians: str = "Points", intervals: str = "bars") -> str:
    return (f" {medians} are medians of {variants.seeds:,} seeds"
            + f", and {intervals} their 95% intervals" * (variants.seeds >= 6) + "."
            ) * (variants.seeds > 1)


def numbers_of(variants: Variants, measures: Sequence[Measure], rows: Sequence[int]) -> Columns:
    ends = ("", ".low", ".high") if variants.seeds > 1 else ("",)
    return {variants.noun: [variants.labels[row] for row in rows],
            **{measure.path + end: measure.values[rows, place]
               for measure in measures for place, end in enumerate(ends)},
            "problem": np.array(variants.texts("problem"), object)[rows]}


def exact(values: Array) -> Array:
    return np.column_stack([values, np.full((len(values), 2), np.nan)])


def marked(key: Key, index: int, count: int) -> Key:
    """Open markers that shrink from one key to the next, so that equal points nest."""
    return key._replace(marker=style.MARKERS[index % len(style.MARKERS)], is_open=True,
                        size=4 + min(1.5, 4 / max(count - 1, 1)) * (count - 1 - index))
