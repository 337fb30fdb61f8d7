"""The figures of a Kohonen map."""
from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import mesh, style
from .result import Array, Result, spaced
from .heatmap import MOST_HEXAGONS, MOST_PIXELS, Heatmap, spare_outliers
from .style import Drawing

MOST_MOMENTS, MOST_COMPONENTS = 24, 12


class Moment(NamedTuple):
    presentations: int
    weights: str  # paths in the file
    wins: str


class Map:
    def __init__(self, result: Result) -> None:
        self.result, self.heatmap = result, Heatmap(result)
        self.inputs: int = result.summary["data"]["inputs"]
        self.sample = result["data/sample"]

    def drawings(self) -> list[Drawing]:
        found = [Drawing("map", "The map over its data", self.over_data),
                 Drawing("wins", "Wins per node", self.wins)]
        if not self.heatmap.is_line:
            found.append(Drawing("hits", "Wins across the map", self.hits))
        if self.heatmap.nodes > 1:
            found.append(Drawing("u-matrix", "U-matrix", self.u_matrix))
        if not self.heatmap.is_line or self.inputs > 2:
            found.append(Drawing("components", "Weights by input", self.components))
        return found

    @cached_property
    def moments(self) -> list[Moment]:
        """The snapshots, and the map as it was saved."""
        now, index = self.result.summary["presentations"], "snapshots/presentations"
        earlier = [int(at) for at in self.result[index] if at < now] if index in self.result else []
        return [*(Moment(at, f"snapshots/{at}/map", f"snapshots/{at}/wins") for at in earlier),
                Moment(now, "weights/map", "metrics/wins")]

    def moment_panels(self, figure: Figure, shape: float,
                      shared: bool) -> list[tuple[Axes, Moment]]:
        shown = [self.moments[i] for i in spaced(len(self.moments), MOST_MOMENTS)]
        across = 3 if len(shown) in (5, 6, 9) else 4
        grid = style.panels(figure, len(shown), across, shape, shared, alone=4.2)
        for axes, moment in zip(grid, shown):
            axes.set_title(style.plural(moment.presentations, "presentation"))
        return list(zip(grid, shown))

    def moments_note(self) -> str:
        if len(self.moments) > MOST_MOMENTS:
            return f" Of {len(self.moments):,} moments, {MOST_MOMENTS} evenly spaced are shown."
        return ""

    def widest_inputs(self, most: int) -> Array:
        """Those over which the data ranges furthest, as the map sees it; in file order."""
        spread = self.sample.std(axis=0) * self.result["data/input_factor"]
        return np.sort(np.argsort(-spread, kind="stable")[:most])

    def input_name(self, column: int) -> str:
        if "data/input_names" in self.result:
            return style.short(self.result.texts("data/input_names")[column], 24)
        return f"input {column + 1}"

    def weights(self, path: str, nodes: Array, columns: Array) -> Array:
        """In the data's units."""
        factor, offset = self.result["data/input_factor"], self.result["data/input_offset"]
        return np.asarray(self.result.reals(path, nodes, columns) / factor[columns]
                          + offset[columns])

    def over_data(self, figure: Figure) -> str:
        grid, columns = mesh.thinned(self.heatmap.sizes), self.widest_inputs(2)
        nodes, whole = grid.ravel(), grid.size == self.heatmap.nodes
        shown = self.moment_panels(figure, 1.03, shared=True)
        for axes, moment in shown:
            points = self.weights(moment.weights, nodes, columns)
            if self.inputs == 1:
                points = np.column_stack([points, nodes])
            mesh.draw_sample(axes, self.sample[:, columns])
            mesh.draw_mesh(axes, points.reshape(*grid.shape, 2), self.heatmap.wrap,
                           self.heatmap.hexagonal and whole)
        names = [f"{self.input_name(column)} (data units)" for column in columns] + ["node number"]
        style.label_shared(figure, [axes for axes, _ in shown], names[0], names[1])
        return ("Grey: a sample of the training rows. Blue: the nodes' weights, with neighbours "
                "joined." + " Orange lines close the wrap." * self.heatmap.wrap
                + f" Of {self.inputs:,} inputs, the two that vary most." * (self.inputs > 2)
                + f" Of {self.heatmap.nodes:,} nodes, an even mesh of {grid.size:,}." * (not whole)
                + self.moments_note())

    def wins(self, figure: Figure) -> str:
        shown = self.moment_panels(figure, 0.75, shared=False)
        for axes, moment in shown:
            self.heatmap.bars(axes, self.result[moment.wins])
            axes.set_ylim(0, None if moment.presentations else 1)
            axes.locator_params("y", nbins=5, integer=True, steps=[1, 2, 5, 10])
        style.label_shared(figure, [axes for axes, _ in shown],
                           "node number" + style.bars_note(self.heatmap.nodes),
                           "wins" if self.heatmap.nodes <= style.MOST_BARS else "mean wins a node")
        return (f"How often each node has won since the start; {self.heatmap.border_note()}."
                + self.moments_note())

    def one_heatmap(self, figure: Figure, values: Array, label: str, cmap: str,
                    pixels: int = MOST_PIXELS) -> str:
        figure.set_size_inches(5, min(max(3.6 * self.heatmap.shape, 2.3), 5) + 0.6)
        axes = figure.subplots()
        shown = self.heatmap.fill(axes, values, cmap, pixels)
        self.heatmap.mark_chips(axes)
        style.label_shared(figure, [axes], *self.heatmap.axis_names())
        axes.set_title(self.heatmap.border_note(), loc="left", color=style.GREY, fontsize=7.5)
        style.colour_bar(axes, shown, label, spare_outliers(shown))
        down, across = self.heatmap.block(pixels)
        return f" Each dot is the mean of {down:,} × {across:,} nodes." * (down * across > 1)

    def hits(self, figure: Figure) -> str:
        wins = self.result["metrics/wins"]
        # Where few nodes have ever won, only larger dots show where the winners lie.
        pixels = int(np.clip(np.sqrt(wins.sum() / 8), 32, MOST_PIXELS))
        note = self.one_heatmap(figure, wins, "wins a node", "viridis",
                                pixels if self.heatmap.nodes > MOST_HEXAGONS else MOST_PIXELS)
        return f"How often each node has won, at its place on the map.{note}"

    def u_matrix(self, figure: Figure) -> str:
        distances = self.heatmap.cells["distance"]
        label = f"distance to neighbours ({self.result.plot['distance_unit']})"
        caption = "The mean Euclidean distance from a node's weights to its neighbours'"
        if not self.heatmap.is_line:
            note = self.one_heatmap(figure, distances, label, "magma")
            return f"{caption}. Bright ridges part clusters.{note}"
        [axes] = style.panels(figure, 1, shape=0.6)
        self.heatmap.bars(axes, distances)
        axes.set(xlabel="node number" + style.bars_note(self.heatmap.nodes), ylabel=label)
        return f"{caption}; {self.heatmap.border_note()}. Peaks part clusters."

    def components(self, figure: Figure) -> str:
        heatmap, columns = self.heatmap, self.widest_inputs(MOST_COMPONENTS)
        nodes = spaced(heatmap.nodes, mesh.MOST_IN_A_LINE) if heatmap.is_line else heatmap.sample()
        weights = self.weights("weights/map", nodes, columns)
        shape = 0.75 if heatmap.is_line else min(max(0.68 * heatmap.shape, 0.4), 1.5) + 0.14
        grid = style.panels(figure, len(columns), 3, shape, shared=not heatmap.is_line)
        for axes, column, values in zip(grid, columns, weights.T):
            axes.set_title(self.input_name(column))
            if heatmap.is_line:
                axes.plot(nodes, values, color=style.BLUE, marker="." if len(nodes) < 40 else "")
                style.count_axis(axes.xaxis)
            else:
                style.colour_bar(axes, heatmap.fill(axes, values, "viridis", nodes=nodes), "")
        x, y = ("node number", "weight (data units)") if heatmap.is_line else heatmap.axis_names()
        figure.supxlabel(x + "; colour: weight (data units)" * (not heatmap.is_line))
        figure.supylabel(y)
        return ("Each input's weight across the map."
                + " An even sample of the nodes is shown." * (len(nodes) < heatmap.nodes)
                + f" Of {self.inputs:,} inputs, the {len(columns)} that vary most."
                * (self.inputs > len(columns)))
