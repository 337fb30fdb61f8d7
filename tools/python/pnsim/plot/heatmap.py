"""A value for each node of a map, drawn at the node's place, with the borders between chips."""
from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from . import style
from .chart import Columns
from .result import BLOCK_VALUES, Array, Result

MOST_PIXELS, MOST_HEXAGONS, MOST_BORDERS = 512, 4096, 16
MOST_CROSSED = 1024
# Corners clockwise from the top left, in columns and rows.
HEXAGON = np.array([(-3, -2), (0, -4), (3, -2), (3, 2), (0, 4), (-3, 2)]) / 6


def blocks_along(cells: int, most: int) -> Array:
    """The block of each cell on a side. Their sizes differ by one at most, and the two halves of
    the side mirror each other, so that neither edge of a map is diluted more than the other."""
    if cells <= most:
        return np.arange(cells)
    count = -(-cells // -(-cells // most))
    count -= cells % 2 > count % 2  # a middle cell needs a middle block
    blocks = (2 * np.arange(cells) + 1) * count // (2 * cells)
    return np.concatenate([blocks[:-(cells // 2)], count - 1 - blocks[cells // 2 - 1::-1]])


class Heatmap:
    def __init__(self, result: Result) -> None:
        self.cells = result.cells
        self.sizes: list[int] = list(result.plot["sizes"].values())
        self.hexagonal, self.wrap = bool(result.plot["hexagonal"]), bool(result.plot["wrap"])
        self.nodes = len(self.cells)
        self.lost = (result["faults/lost"] > 0 if "lost_at" in result.plot else
                     np.zeros(self.nodes, bool))
        self.is_line = self.sizes[0] == 1
        self.rows = int(self.cells["row"].max()) + 1
        self.columns = int(self.cells["column"].max()) + 1
        self.has_hexagons = self.hexagonal and self.nodes <= MOST_HEXAGONS
        self.row_height = math.sqrt(0.75) if self.hexagonal else 1.0
        self.shape = self.rows * self.row_height / self.columns

        self.chips = int(self.cells["chip"].max()) + 1
        self.chips_per_border = (1 if self.chips <= MOST_BORDERS else
                                 2 ** math.ceil(math.log2(self.chips / 8)))

    def border_note(self) -> str:
        if self.chips == 1:
            return "All nodes are on one chip."
        if self.chips_per_border == 1:
            return "Lines mark the borders between chips."
        return f"Lines mark a border after every {self.chips_per_border:,} chips."

    def lost_note(self) -> str:
        marks = "Crosses" if self.nodes <= MOST_CROSSED else "Gaps"
        return f" {marks} are lost nodes." * bool(self.lost.any())

    def centres(self, nodes: Array) -> Array:
        cells = self.cells[nodes]
        shift = cells["row"] % 2 / 2 if self.hexagonal else 0
        return np.column_stack([cells["column"] + shift, cells["row"]])

    def fill(self, axes: Axes, values: Array, cmap: Any, pixels: int = MOST_PIXELS,
             nodes: Array | slice = slice(None)) -> Any:
        """Colours the nodes' cells. Where they outnumber pixels, shows their means."""
        if self.has_hexagons:
            corners = self.centres(np.arange(self.nodes))[:, None] + HEXAGON
            shown = PolyCollection(corners[~self.lost], array=values[~self.lost], cmap=cmap,
                                   edgecolors="face", linewidths=0.2, rasterized=self.nodes > 400)
            axes.add_collection(shown)
        else:
            living: Array | slice = ~self.lost[nodes] if self.lost.any() else slice(None)
            shown = self.fill_pixels(axes, values[living], self.cells[nodes][living], cmap, pixels)
        if self.nodes <= MOST_CROSSED and self.lost.any():
            style.crosses(axes, self.centres(np.flatnonzero(self.lost)),
                          min(5, 60 / max(self.rows, self.columns)))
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

    def blocks(self, pixels: int) -> tuple[Array, Array]:
        """The pixel of each row and of each column, in an image of at most `pixels` a side."""
        most = MOST_HEXAGONS if self.has_hexagons else pixels
        return blocks_along(self.rows, most), blocks_along(self.columns, most)

    def blocks_note(self, pixels: int) -> str:
        down, across = (len(side) / (side[-1] + 1) for side in self.blocks(pixels))
        about = "about " * bool(down % 1 or across % 1)
        return (f" Each dot is the mean of {about}{down:,.0f} × {across:,.0f} nodes."
                * bool(down * across > 1))

    def sample(self, pixels: int = MOST_PIXELS) -> Array:
        """A node for each pixel."""
        rows, columns = (np.diff(side, prepend=-1) > 0 for side in self.blocks(pixels))
        return np.flatnonzero(rows[self.cells["row"]] & columns[self.cells["column"]])

    def numbers(self, nodes: Array | slice = slice(None)) -> Columns:
        return {"node": np.arange(self.nodes)[nodes],
                **{name: self.cells[name][nodes] for name in ("row", "column", "chip")}}

    def fill_pixels(self, axes: Axes, values: Array, cells: Array, cmap: Any, most: int) -> Any:
        down, across = self.blocks(most)
        height, width = down[-1] + 1, across[-1] + 1
        sums, counts = np.zeros((2, height * width))
        for first in range(0, len(cells), BLOCK_VALUES):
            part = slice(first, first + BLOCK_VALUES)
            pixels = down[cells["row"][part]] * width + across[cells["column"][part]]
            is_known = ~np.isnan(values[part])  # a node without living neighbours has no distance
            counts += np.bincount(pixels, is_known, len(counts))
            sums += np.bincount(pixels, np.where(is_known, values[part], 0), len(sums))
        means = sums / np.where(counts, counts, np.nan)
        return axes.imshow(means.reshape(height, width), cmap, interpolation="none",
                           extent=(-0.5, self.columns - 0.5, self.rows - 0.5, -0.5))

    def label_axes(self, axes: Axes) -> None:
        if len(self.sizes) > 2:
            planes = self.nodes // (self.sizes[-2] * self.sizes[-1])
            axes.set_xlabel(f"{planes:,} planes of {self.sizes[-2]:,} × {self.sizes[-1]:,} nodes")
        else:
            axes.set(xlabel="map column", ylabel="map row")

    def hexagon_borders(self, groups: Array) -> Array:
        """The right and the two lower sides of each hexagon, where another group lies beyond."""
        rows, columns = self.cells["row"], self.cells["column"]
        padded, odd, sides = np.pad(groups, 1, constant_values=-1), rows % 2, []
        for corner, down, across in (2, 0, np.ones_like(rows)), (3, 1, odd), (4, 1, odd - 1):
            beyond = padded[rows + 1 + down, columns + 1 + across]
            nodes = np.flatnonzero((beyond >= 0) & (beyond != groups[rows, columns]))
            sides.append(self.centres(nodes)[:, None] + HEXAGON[corner:corner + 2])
        return np.concatenate(sides)

    def borders(self) -> Array:
        """[segment, end, x and y], to the nearest pixel."""
        cells = self.cells[slice(None) if self.has_hexagons else self.sample()]
        down, across = self.blocks(MOST_PIXELS)
        groups = np.full((down[-1] + 1, across[-1] + 1), -1)
        groups[down[cells["row"]], across[cells["column"]]] = cells["chip"] // self.chips_per_border
        if self.has_hexagons:
            return self.hexagon_borders(groups)
        ys, xs = (np.flatnonzero(np.diff(side, prepend=-1, append=-1)) - 0.5
                  for side in (down, across))
        return np.concatenate([level_borders(groups, xs, ys),
                               level_borders(groups.T, ys, xs)[..., ::-1]])

    def mark_chips(self, axes: Axes) -> None:
        borders = self.borders()
        for colour, width in ("black", 1.6), ("white", 0.7):
            axes.add_collection(LineCollection(borders, colors=colour, linewidths=width,
                                               capstyle="round"), autolim=False)

    def bars(self, axes: Axes, values: Array) -> None:
        """The values against node number."""
        style.bars(axes, values)
        if self.has_chips_in_order:
            for last in np.flatnonzero(np.diff(self.cells["chip"] // self.chips_per_border)):
                axes.axvline(last + 0.5, color=style.PALE, linewidth=0.6, zorder=0.6)

    @cached_property
    def has_chips_in_order(self) -> bool:
        """Tiles give a chip many runs of nodes."""
        return bool((np.diff(self.cells["chip"]) >= 0).all())


def level_borders(groups: Array, xs: Array, ys: Array) -> Array:
    """The longest segments between pixels of one row and the next that are in different groups."""
    apart = (groups[:-1] != groups[1:]) & (groups[:-1] >= 0) & (groups[1:] >= 0)
    rows, ends = np.nonzero(np.diff(apart, prepend=False, append=False))
    return np.column_stack([xs[ends], ys[rows + 1]]).reshape(-1, 2, 2)


def spare_outliers(shown: Any) -> bool:
    """Keeps a few extreme cells of a large map from taking the whole range of colours."""
    values = np.asarray(shown.get_array(), float)
    values = values[np.isfinite(values)]
    top = np.quantile(values, 0.99) if len(values) > 400 else np.inf
    if not values.min(initial=np.inf) < top < values.max(initial=0) / 1.5:
        return False
    shown.set_clim(vmax=top)
    return True
