"""What all figures share: colours, type, panels and numbers on axes."""
from __future__ import annotations

import io
import math
import textwrap
from typing import Any, Callable, NamedTuple, Sequence

import matplotlib.style
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .result import Array, binned

# Okabe and Ito's palette, which colour-blind readers can tell apart; dashes and markers back it up.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
INK, GREY, PALE = "#222222", "#777777", "#C4C9CF"
DASHES = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.5, 1.2, 1.5)), (0, (2.5, 2.5)))
MARKERS = "os^Dv<P"
WIDTH = 7.2  # inches: two columns of a paper
QUALITIES = {"quantization_error": "quantization error (data units)",
             "topographic_error": "topographic error (share of rows)",
             "rms_error": "RMS error (target units)", "max_error": "largest error (target units)",
             "accuracy": "accuracy (share of rows)",
             "best_guess_accuracy": "best-guess accuracy (share of rows)"}
LONGEST_LABEL, MOST_BARS, MOST_SEPARATE_BARS, MOST_ENTRIES = 40, 256, 32, 24

# For letters that the first lacks; a font that is named but absent would be sought for each text.
FONTS = [name for name in ("DejaVu Sans", "Noto Sans CJK JP", "Droid Sans Fallback")
         if name in font_manager.get_font_names()]

SETTINGS = {
    "font.family": FONTS,
    "font.size": 8.5, "axes.titlesize": 8.5, "figure.labelsize": 8.5, "legend.fontsize": 8,
    "xtick.labelsize": 7.5, "ytick.labelsize": 7.5, "legend.frameon": False,
    "text.color": INK, "axes.labelcolor": INK, "axes.edgecolor": GREY, "axes.linewidth": 0.6,
    "xtick.color": GREY, "ytick.color": GREY, "xtick.labelcolor": INK, "ytick.labelcolor": INK,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "grid.color": "#E6E8EB", "grid.linewidth": 0.6, "lines.linewidth": 1.4,
    "axes.formatter.useoffset": False, "axes.formatter.limits": (-4, 8),
    "figure.constrained_layout.wspace": 0.05, "figure.constrained_layout.hspace": 0.05,
    "text.parse_math": False,  # a column may be called $x$
    "pdf.fonttype": 42, "svg.hashsalt": "pnsim", "savefig.dpi": 200,
}


class Drawing(NamedTuple):
    name: str  # for --figure
    title: str
    draw: Callable[[Figure], str]  # gives the caption
    in_report: bool = True


def styled() -> Any:
    """A block in which matplotlib has these settings, whatever the caller's are."""
    return matplotlib.style.context(["default", SETTINGS])


class StyledFigure(Figure):  # type: ignore[misc]
    """Matplotlib reads some settings only when it renders, which may be long after `draw`."""

    def draw(self, renderer: Any) -> None:
        with styled():
            super().draw(renderer)


def draw(drawing: Drawing) -> tuple[Figure, str]:
    """The figure and its caption."""
    with styled():
        figure = StyledFigure(layout="constrained")
        return figure, drawing.draw(figure)


def image(figure: Figure, form: str) -> bytes:
    """It carries no date, so equal results give equal files."""
    content, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with styled():
        figure.savefig(content, format=form, metadata=undated.get(form))
    return content.getvalue()


def panels(figure: Figure, count: int, across: int = 3, shape: float = 0.75, shared: bool = False,
           alone: float = 4.6) -> list[Axes]:
    """Even rows of panels, each `shape` times as high as wide; a single one is `alone` inches."""
    rows = math.ceil(count / across)
    columns = math.ceil(count / rows)
    width = alone if count == 1 else WIDTH
    figure.set_size_inches(width, rows * width / columns * shape + 0.25)
    grid = list(figure.subplots(rows, columns, squeeze=False, sharex=shared, sharey=shared).flat)
    for place in range(count, len(grid)):
        grid[place].remove()
        grid[place - columns].tick_params(labelbottom=True)
    return grid[:count]


def label_shared(figure: Figure, grid: Sequence[Axes], x: str, y: str) -> None:
    """Labels the outer axes of panels that share their scales."""
    columns = grid[0].get_gridspec().ncols
    for axes in grid[-columns:]:
        axes.set_xlabel(textwrap.fill(x, 104 // columns))
    for axes in grid[::columns]:
        axes.set_ylabel(y)


def colour(index: int) -> str:
    return (*COLOURS, INK, GREY)[index % (len(COLOURS) + 2)]


def line_style(index: int) -> dict[str, Any]:
    return {"color": colour(index), "linestyle": DASHES[index % len(DASHES)]}


def legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    """Beside the panel, where it hides nothing."""
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1.01, 1))


def figure_legend(figure: Figure, entries: dict[str, Any]) -> None:
    """Above the panels; the figure grows to make room."""
    names, handles = list(entries), list(entries.values())
    if not names:
        return
    if len(names) > MOST_ENTRIES:
        names[MOST_ENTRIES - 1:] = [f"and {len(names) - MOST_ENTRIES + 1:,} more"]
        handles[MOST_ENTRIES - 1:] = [Line2D([], [], linestyle="none")]
    width, height = figure.get_size_inches()
    rows = math.ceil(len(names) / max(1, int(width / (0.55 + 0.064 * max(map(len, names))))))
    # Matplotlib would drop a name such as _a.
    box = figure.legend(handles, ["name"] * len(names), loc="upper center", borderaxespad=0.2,
                        ncol=math.ceil(len(names) / rows), handlelength=2.6, columnspacing=1.4)
    for text, name in zip(box.get_texts(), names):
        text.set_text(name)
    room = 0.1 + 0.175 * rows
    figure.set_size_inches(width, height + room)
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + room)))


def short(text: str, most: int = LONGEST_LABEL) -> str:
    """A user's text as a label: on one line, printable, and of bounded length."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else f"{text[:most // 2]}…{text[1 - most // 2:]}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def amount(value: float | None, unit: str = "") -> str:
    """Three digits and an SI prefix: 1.5 M, 20 µJ. A run of no cycles has no power."""
    if value is None:
        return "undefined"
    rounded = float(f"{value:.3g}")
    return str(ticker.EngFormatter(unit)(rounded))


def compact(value: float) -> str:
    return amount(value).replace(" ", "")


def count_axis(axis: Any, ticks: int = 5) -> None:
    """Whole numbers with SI prefixes."""
    axis.set_major_locator(ticker.MaxNLocator(ticks, integer=True, min_n_ticks=1,
                                              steps=[1, 2, 2.5, 5, 10]))
    prefix_axis(axis)


def prefix_axis(axis: Any) -> None:
    """SI prefixes on large numbers, and on small ones where the whole axis is small."""
    prefixed = ticker.EngFormatter(sep="")

    def label(value: float, _: int) -> str:
        is_small = np.abs(axis.get_view_interval()).max() < 0.01 or abs(value) < 1e-4
        return str(prefixed(value)) if is_small or abs(value) >= 1e3 else f"{value:g}"
    axis.set_major_formatter(label)


def thin_ticks(axis: Any, most: int) -> None:
    """For a narrow panel whose limits are final."""
    low, high = axis.get_view_interval()
    ticks = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
    axis.set_ticks(ticks[::max(1, math.ceil(len(ticks) / most))])


def log_axis(axes: Axes, which: str) -> None:
    """A logarithmic scale, with labels between the powers of ten where there are few of those."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    decades = math.log10(high / low)
    axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]) if decades < 0.8 else
                           ticker.LogLocator(subs=(1, 2, 5) if decades < 2.2 else (1,)))
    axis.set_minor_locator(ticker.NullLocator())
    prefix_axis(axis)


def bars(axes: Axes, values: Array, base: Array | None = None, colour: str = BLUE) -> Any:
    """A bar for each item, on top of `base`; many items merge into the means of equal runs."""
    edges, heights, _ = binned(values, MOST_BARS)
    floor = binned(base, MOST_BARS)[1] if base is not None else np.zeros(len(heights))
    axes.set_xlim(edges[0], edges[-1])
    count_axis(axes.xaxis)
    prefix_axis(axes.yaxis)
    if len(values) <= MOST_SEPARATE_BARS:
        return axes.bar(range(len(values)), heights, 0.8, floor, color=colour)
    return axes.stairs(floor + heights, edges, baseline=floor, fill=True, color=colour)


def bars_note(count: int) -> str:
    step = -(-count // MOST_BARS)
    return f" (in runs of {step:,})" if step > 1 else ""


def colour_bar(axes: Axes, shown: Any, label: str, is_open: bool = False) -> None:
    bar = axes.figure.colorbar(shown, cax=axes.inset_axes((1.04, 0, 0.045, 1)), label=label,
                               extend="max" if is_open else "neither")
    bar.outline.set_visible(False)
    bar.ax.locator_params(nbins=5)
