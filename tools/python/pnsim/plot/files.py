"""Writes one chart as an image for a paper, or as its numbers."""
from __future__ import annotations

import csv
import io
import math
import re
import textwrap
from typing import Any, Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from . import style
from .chart import NORMAL, WIDE, Chart, Key, rows_of

ALONE = 1.3  # by which a single panel grows
LETTER = 0.064  # inches
FORMULA = re.compile(r"\s*[-+=@](?!\.?\d[\d.]*(e[-+]?\d+)?$).", re.S | re.I)


class StyledFigure(Figure):  # type: ignore[misc]
    """Matplotlib reads some settings only when it renders, which may be long after `figure_of`."""

    def draw(self, renderer: Any) -> None:
        with style.styled():
            super().draw(renderer)


def add_legend(figure: Figure, keys: Sequence[Key]) -> None:
    """Above the panels; the image grows to make room."""
    width, height = figure.get_size_inches()
    longest = 0.55 + LETTER * max(len(key.name) for key in keys)
    rows = math.ceil(len(keys) / max(1, int(width / longest)))
    # Matplotlib would drop a name such as _a.
    box = figure.legend([Line2D([], [], **key.look) for key in keys], ["name"] * len(keys),
                        loc="upper center", borderaxespad=0.2, ncol=math.ceil(len(keys) / rows),
                        handlelength=2.6, columnspacing=1.4)
    for text, key in zip(box.get_texts(), keys):
        text.set_text(key.name)
    room = 0.1 + 0.175 * rows
    figure.set_size_inches(width, height + room)
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + room)))


def figure_of(chart: Chart) -> Figure:
    """The panels in even rows."""
    rows = math.ceil(len(chart.panels) / round(WIDE / chart.width))
    columns = math.ceil(len(chart.panels) / rows)
    scale = ALONE if len(chart.panels) == 1 and chart.width == NORMAL else 1
    width = scale * chart.width
    titles = [textwrap.wrap(panel.title, int(width / LETTER) - 6) for panel in chart.panels]
    tallest = max(scale * panel.height + 0.15 * len(title)
                  for panel, title in zip(chart.panels, titles))
    with style.styled():
        figure = StyledFigure((columns * width, rows * tallest), layout="constrained")
        grid = figure.add_gridspec(rows, columns)
        for place, (panel, title) in enumerate(zip(chart.panels, titles)):
            panel.draw(figure.add_subplot(grid[place], title="\n".join(title)))
        if chart.legend:
            add_legend(figure, chart.legend)
    return figure


def image_of(chart: Chart, form: str) -> bytes:
    """It carries no date, so equal results give equal files."""
    content, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    with style.styled():
        figure_of(chart).savefig(content, format=form, metadata=undated.get(form))
    return content.getvalue()


def cell_of(value: Any) -> str:
    """As in pnsim's other CSV, a spreadsheet must not take a user's text for a formula."""
    if isinstance(value, str):
        return "'" * bool(FORMULA.match(value)) + value
    return "" if value is None or math.isnan(value) else str(value).removesuffix(".0")


def csv_of(chart: Chart) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    for number, block in enumerate(chart.numbers()):
        if number == 0:
            writer.writerow(map(cell_of, block))
        writer.writerows(map(cell_of, row) for row in rows_of(block))
    return text.getvalue()
