"""All charts share these settings of colours, type, and numbers on axes."""
from __future__ import annotations

import math
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from .chart import Key
from .result import Array, binned

# Okabe and Ito's palette, which colour-blind readers can tell apart; dashes and markers back it up.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
INK, GREY, PALE, RULE, PAPER = "#1c2329", "#66707a", "#c4c9cf", "#e6e8eb", "#fffffe"
# A page takes these from the variables of page.css, which follow dark mode.
THEMED = {INK: "ink", GREY: "grey", PALE: "pale", RULE: "rule", PAPER: "paper", BLUE: "blue"}
# Pixels cannot follow dark mode, so these suit both backgrounds.
MIST, PIXEL_BLUE = "#87909a66", "#1f82c4"
BLUES = LinearSegmentedColormap.from_list("blues", ["#e4eff8", "#69aad8", "#0b5fa5"])
REDS = LinearSegmentedColormap.from_list("reds", ["#f3dcae", "#eb9330", "#c4320a"])

DASHES = ((4, 2), (1.2, 1.6), (5, 1.5, 1.2, 1.5), (2.5, 2.5), (7, 2))
MARKERS = "os^Dv<p"
SMALL_TYPE = 7.5  # points; 10 pixels on a phone
MOST_BARS, MOST_SEPARATE_BARS = 256, 32

# For letters that the first lacks; a font that is named but absent would be sought for each text.
FONTS = [name for name in ("DejaVu Sans", "Noto Sans CJK JP", "Droid Sans Fallback")
         if name in font_manager.get_font_names()]

SETTINGS = {
    "font.family": FONTS, "font.size": SMALL_TYPE, "axes.titlesize": 8, "axes.labelsize": 8,
    "legend.fontsize": 8, "legend.frameon": False, "axes.titlelocation": "left",
    "text.color": INK, "axes.labelcolor": INK, "axes.edgecolor": PALE, "axes.linewidth": 0.7,
    "xtick.color": PALE, "ytick.color": PALE, "xtick.labelcolor": GREY, "ytick.labelcolor": GREY,
    "xtick.major.size": 2.5, "ytick.major.size": 2.5, "xtick.major.pad": 2.5,
    "ytick.major.pad": 2.5, "axes.facecolor": "none",
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "grid.color": RULE, "grid.linewidth": 0.6, "lines.linewidth": 1.3,
    "axes.formatter.useoffset": False, "axes.formatter.limits": (-4, 8),
    "figure.constrained_layout.wspace": 0.05, "figure.constrained_layout.hspace": 0.05,
    "text.parse_math": False,  # a column may be called $x$
    "pdf.fonttype": 42, "svg.hashsalt": "pnsim", "savefig.dpi": 200,
}


def styled() -> Any:
    """A block in which matplotlib has these settings, whatever the caller's are."""
    return matplotlib.style.context(["default", SETTINGS])


def colour(index: int) -> str:
    return (*COLOURS, INK, GREY)[index % (len(COLOURS) + 2)]


def line(name: str, index: int) -> Key:
    """Later lines are dashed, so that one that lies beneath shows through."""
    return Key(name, colour(index), DASHES[(index - 1) % len(DASHES)] if index else (), "")


def crosses(axes: Axes, places: Array, size: float, colour: str = RED) -> None:
    """Marks what faults have taken."""
    axes.plot(*places.T, "x", color=colour, markersize=size, markeredgewidth=min(size / 5, 1.2),
              rasterized=len(places) > 400, zorder=2.5)


def is_narrow(axes: Axes) -> bool:
    return bool(axes.figure.get_figwidth() / axes.get_gridspec().ncols < 5)


def count_axis(axis: Any, ticks: int = 5) -> None:
    """Whole numbers with SI prefixes."""
    axis.set_major_locator(ticker.MaxNLocator(ticks, integer=True, min_n_ticks=1,
                                              steps=[1, 2, 2.5, 5, 10]))
    prefix_axis(axis)


def amount_axis(axis: Any, is_share: bool = False) -> None:
    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    prefix_axis(axis)
    if is_share:
        axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def prefix_axis(axis: Any) -> None:
    """SI prefixes on large numbers, and on small ones where the whole axis is small."""
    prefixed = ticker.EngFormatter(sep="")

    def label(value: float, _: int) -> str:
        is_small = np.abs(axis.get_view_interval()).max() < 0.01 or abs(value) < 1e-4
        return str(prefixed(value)) if is_small or abs(value) >= 1e3 else f"{value:g}"
    axis.set_major_formatter(label)


def log_axis(axes: Axes, which: str) -> None:
    """A logarithmic scale, with labels between the powers of ten where there are few of those."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]) if decades < 0.8 else
                           ticker.LogLocator(subs=(1, 2, 5)) if decades < 1.7 else
                           ticker.LogLocator(subs=(1, 3)) if decades < 2.8 else
                           ticker.LogLocator(numticks=7))
    axis.set_minor_locator(ticker.NullLocator())
    prefix_axis(axis)


def name_rows(axes: Axes, names: list[str]) -> None:
    """For horizontal bars, from the top down."""
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def label_bars(axes: Axes, values: Array, labels: list[str]) -> None:
    for place, (value, label) in enumerate(zip(values, labels)):
        axes.annotate(label, (value, place), (3, 0), textcoords="offset points", va="center",
                      annotation_clip=False)


def bars(axes: Axes, values: Array, base: Array | None = None, colour: str = BLUE) -> None:
    """A bar for each item, on top of `base`; many items merge into the means of equal runs."""
    edges, heights, _ = binned(values, MOST_BARS)
    floor = binned(base, MOST_BARS)[1] if base is not None else np.zeros(len(heights))
    axes.set_xlim(edges[0], edges[-1])
    count_axis(axes.xaxis, 4)
    amount_axis(axes.yaxis)
    if len(values) <= MOST_SEPARATE_BARS:
        axes.bar(range(len(values)), heights, 0.8, floor, color=colour)
    else:
        axes.stairs(floor + heights, edges, baseline=floor, fill=True, color=colour)


def bar_size(count: int) -> int:
    """The items of which each bar is the mean."""
    return -(-count // MOST_BARS)


def bars_note(count: int) -> str:
    return f" (in groups of {bar_size(count):,})" * (bar_size(count) > 1)


def colour_bar(axes: Axes, shown: Any, label: str = "", is_open: bool = False,
               is_share: bool = False) -> None:
    bar = axes.figure.colorbar(shown, cax=axes.inset_axes((1.03, 0, 0.035, 1)), label=label,
                               extend="max" if is_open else "neither")
    bar.outline.set_visible(False)
    amount_axis(bar.ax.yaxis, is_share)
