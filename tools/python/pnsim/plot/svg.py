"""Panels and legends as SVG within a page, where text stays text and colours follow dark mode."""
from __future__ import annotations

import io
import re

import matplotlib
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.markers import MarkerStyle

from . import style
from .chart import Key, Panel

TAG = re.compile(r"<[^>]*>")  # a user's text is escaped, so no part of it matches
COLOUR = re.compile("|".join(style.THEMED))
FONT = re.compile(r"font: (?:\w+ )*([\d.]+px)[^;\"]*")


def themed(colours: str) -> str:
    return COLOUR.sub(lambda colour: f"var(--{style.THEMED[colour[0]]})", colours)


def embedded(tag: re.Match[str]) -> str:
    """The page sets the typeface, and the names of groups would clash between panels."""
    if tag[0].startswith("<g id="):
        return "<g" + tag[0].split('"', 2)[2]
    return FONT.sub(r"font-size: \1", themed(" ".join(tag[0].split())))


def keep_colour_bar(figure: Figure) -> None:
    """The layout leaves too little room for the bar beside a square plot that is nearly as wide."""
    axes = figure.axes[0]
    whole = axes.get_tightbbox() if axes.child_axes else None
    if whole and whole.x1 > figure.bbox.x1 - 1:
        left, bottom, width, height = axes.get_position().bounds
        axes.set_position((left, bottom, width - (whole.x1 + 1) / figure.bbox.x1 + 1, height))


def of_panel(panel: Panel, width: float, salt: str) -> str:
    """The content of an <svg> whose units are points. `salt` sets its ids apart."""
    figure, text = Figure((width, panel.height), dpi=72), io.StringIO()
    FigureCanvasSVG(figure)
    panel.draw(figure.add_subplot())
    # A figure that has a layout engine of its own is drawn twice.
    ConstrainedLayoutEngine().execute(figure)
    keep_colour_bar(figure)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": salt}):
        figure.savefig(text, format="svg", facecolor="none")
    content = text.getvalue()
    return TAG.sub(embedded, content[content.index('<g id="figure_1"'):content.rindex("</svg>")])


def of_key(key: Key) -> str:
    paint, shapes = themed(key.colour), ""
    if key.dashes is not None:
        dashes = " ".join(f"{1.3 * length:g}" for length in key.dashes) or "none"
        shapes += f'<path d="M-10 0H10" stroke-width="1.3" stroke-dasharray="{dashes}"/>'
    if key.marker:
        marker = MarkerStyle(key.marker)
        outline = marker.get_path().transformed(marker.get_transform().scale(key.size, -key.size))
        path = "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in corners)
                       for corners in outline.to_polygons(closed_only=False))
        shapes += f'<path d="{path}Z" style="fill: {"none" if key.is_open else paint}"/>'
    reach = 6 if key.dashes is None else 10
    return (f'<svg aria-hidden="true" viewBox="{-reach} -6 {2 * reach} 12" '
            f'style="stroke: {paint}">{shapes}</svg>')
