"""Says what a chart or a report holds, apart from its layout.

A chart is a list of panels that each fit a phone. A page lets them flow, and an image for a paper
sets them in a grid.
"""
from __future__ import annotations

from typing import Any, Callable, Iterable, NamedTuple, Sequence

import numpy as np
from matplotlib.axes import Axes

# A panel's width in inches. A page draws a wide one twice, so that it can narrow.
SMALL, NORMAL, WIDE = 1.7, 3.5, 7.2

Columns = dict[str, Any]  # by name: an array, or one value for all rows


class Panel(NamedTuple):
    draw: Callable[[Axes], object]
    title: str = ""
    height: float = 2.3  # inches


class Key(NamedTuple):
    """An entry of a legend, and the look of what it names. By default it is a patch of colour."""
    name: str
    colour: str
    dashes: tuple[float, ...] | None = None  # empty for a solid line, and None for no line
    marker: str = "s"
    size: float = 7
    is_open: bool = False

    @property
    def look(self) -> dict[str, Any]:
        line = "none" if self.dashes is None else (0, self.dashes) if self.dashes else "solid"
        return {"color": self.colour, "linestyle": line, "marker": self.marker,
                "markersize": self.size, "markerfacecolor": "none" if self.is_open else self.colour}


class Chart(NamedTuple):
    panels: Sequence[Panel]
    caption: str
    numbers: Callable[[], Iterable[Columns]]  # blocks of rows with the same columns, for CSV
    legend: Sequence[Key] = ()
    width: float = NORMAL


class Drawing(NamedTuple):
    name: str  # for --figure
    title: str
    chart: Callable[[], Chart]
    in_report: bool = True


class Ranking(NamedTuple):
    """What a page needs to sort and filter a table by its numbers."""
    names: Sequence[str]  # of the rows; any replace the columns of words on a narrow screen
    values: Sequence[Sequence[float]]  # of the cells: NaN for words; an infinite rank cannot win
    high_is_best: Sequence[bool]  # of the columns


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # a cell's lines after the first are details
    note: str = ""
    texts: int = 1  # the leading columns that hold words; the others hold numbers
    is_open: bool = True
    ranking: Ranking | None = None


class Report(NamedTuple):
    title: str
    subtitle: str
    answer: str  # with a line for each paragraph
    warnings: Sequence[str]
    tiles: dict[str, str]
    tables: Sequence[Table]
    config: str = ""


def rows_of(block: Columns) -> Iterable[tuple[Any, ...]]:
    columns = [np.asarray(values, object) for values in block.values()]
    return zip(*np.broadcast_arrays(*map(np.atleast_1d, columns)))
