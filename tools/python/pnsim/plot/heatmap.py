"""A value for each node of a map, drawn at the node's place, with the borders between chips."""
from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from . import style
from .result import BLOCK_VALUES, Array, Result

MOST_PIXELS, MOST_HEXAGONS, MOST_BORDERS = 512, 4096, 16
# Corners clockwise from the top left, in columns and rows.
SQUARE = np.array([(-3, -3), (3, -3), (3, 3), (-3, 3)]) / 6
HEXAGON = np.array([(-3, -2), (0, -4), (3, -2), (3, 2), (0, 4), (-3, 2)]) / 6


class Heatmap:
    def __init__(self, result: Result) -> None:
        self.cells = result.cells
        self.sizes: list[int] = list(result.plot["sizes"].values())
        self.hexagonal, self.wrap = bool(result.plot["hexagonal"]), bool(result.plot["wrap"])
        self.nodes = len(self.cells)
        self.is_line = self.sizes[0] == 1
        self.rows = int(self.cells["row"].max()) + 1
        self.columns = int(self.cells["column"].max()) + 1
        self.has_hexagons = self.hexagonal and self.nodes <= MOST_HEXAGONS
        self.row_height = math.sqrt(0.75) if self.hexagonal else 1.0
        self.shape = self.rows * self.row_height / self.columns

        starts = np.flatnonzero(np.diff(self.cells["chip"])) + 1
        chips = len(starts) + 1
        self.chips_a_border = 1 if chips <= MOST_BORDERS else 2 ** math.ceil(math.log2(chips / 8))
        self.borders: Array = starts[self.chips_a_border - 1::self.chips_a_border]

    def border_note(self) -> str:
        if len(self.borders) == 0:
            return "all nodes are on one chip"
        if self.chips_a_border == 1:
            return "lines mark the borders between chips"
        return f"lines mark a border after every {self.chips_a_border:,} chips"

    def centres(self, nodes: Array) -> Array:
        cells = self.cells[nodes]
        shift = cells["row"] % 2 / 2 if self.hexagonal else 0
        return np.column_stack([cells["column"] + shift, cells["row"]])

    def fill(self, axes: Axes, values: Array, cmap: str, pixels: int = MOST_PIXELS,
             nodes: Array | slice = slice(None)) -> Any:
        """Colours the nodes' cells. Where they outnumber pixels, shows their means."""
        if self.has_hexagons:
            corners = self.centres(np.arange(self.nodes))[:, None] + HEXAGON
            shown = PolyCollection(corners, array=values, edgecolors="face", linewidths=0.2,
                                   cmap=cmap)
            axes.add_collection(shown)
        else:
            shown = self.fill_pixels(axes, values, self.cells[nodes], cmap, pixels)
        overhang = 2 / 3 if self.has_hexagons else 0.5
        axes.set(xlim=(-0.5, self.columns - (0 if self.has_hexagons else 0.5)),
                 ylim=(self.rows - 1 + overhang, -overhang),
                 aspect=self.row_height if 1 / 8 <= self.shape <= 4 else "auto")
        axes.spines[:].set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            style.count_axis(axis)
            if len(self.sizes) > 2:
                axis.set_ticks([])
        return shown

    def block(self, pixels: int) -> tuple[int, int]:
        """The rows and columns of cells that merge, for an image of at most `pixels` a side."""
        if self.has_hexagons:
            return 1, 1
        return -(-self.rows // pixels), -(-self.columns // pixels)

    def sample(self) -> Array:
        """A node for each pixel."""
        down, across = self.block(MOST_PIXELS)
        rows, columns = self.cells["row"], self.cells["column"]
        return np.flatnonzero((rows % down == 0) & (columns % across == 0))

    def fill_pixels(self, axes: Axes, values: Array, cells: Array, cmap: str, most: int) -> Any:
        down, across = self.block(most)
        height, width = -(-self.rows // down), -(-self.columns // across)
        sums, counts = np.zeros((2, height * width))
        for first in range(0, len(cells), BLOCK_VALUES):
            part = slice(first, first + BLOCK_VALUES)
            pixels = cells["row"][part] // down * width + cells["column"][part] // across
            counts += np.bincount(pixels, minlength=len(counts))
            sums += np.bincount(pixels, values[part], len(sums))
        means = sums / np.where(counts, counts, np.nan)
        return axes.imshow(means.reshape(height, width), cmap, interpolation="nearest",
                           extent=(-0.5, width * across - 0.5, height * down - 0.5, -0.5))

    def axis_names(self) -> tuple[str, str]:
        if len(self.sizes) > 2:
            planes = self.nodes // (self.sizes[-2] * self.sizes[-1])
            return (f"{planes:,} planes of {self.sizes[-2]:,} × {self.sizes[-1]:,} nodes, "
                    "in reading order", "")
        return "map column (nodes)", "map row (nodes)"

    def border(self, start: int) -> Array:
        """Under the nodes of a line that come before `start`, then over the others."""
        first = start - start % self.sizes[-1]
        before, after = np.arange(first, start), np.arange(start, first + self.sizes[-1])
        if self.has_hexagons:
            under = self.centres(before)[:, None] + HEXAGON[:2:-1]
            over = self.centres(after)[:, None] + HEXAGON[:3]
            return np.concatenate([under.reshape(-1, 2), over.reshape(-1, 2)])
        under = self.centres(before[[0, -1]]) + SQUARE[:1:-1] if len(before) else np.empty((0, 2))
        return np.concatenate([under, self.centres(after[[0, -1]]) + SQUARE[:2]])

    def mark_chips(self, axes: Axes) -> None:
        halo = patheffects.withStroke(linewidth=1.7, foreground=style.INK)
        axes.add_collection(LineCollection([self.border(start) for start in self.borders],
                                           colors="white", linewidths=0.8, path_effects=[halo]),
                            autolim=False)

    def bars(self, axes: Axes, values: Array) -> None:
        """The values against node number."""
        style.bars(axes, values)
        for start in self.borders:
            axes.axvline(start - 0.5, color=style.GREY, linewidth=0.6, linestyle="dashed")


def spare_outliers(shown: Any) -> bool:
    """Keeps a few extreme cells of a large map from taking the whole range of colours."""
    values = np.asarray(shown.get_array(), float)
    values = values[np.isfinite(values)]
    top = np.quantile(values, 0.99) if len(values) > 400 else np.inf
    if not values.min(initial=np.inf) < top < values.max(initial=0) / 1.5:
        return False
    shown.set_clim(vmax=top)
    return True
