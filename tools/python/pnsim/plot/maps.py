"""Draws the charts of a Kohonen map."""
from __future__ import annotations

import math
from functools import cached_property, partial
from typing import Callable, Iterator, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, hsv_to_rgb, to_hex

from . import mesh, style, words
from .chart import NORMAL, SMALL, Chart, Columns, Drawing, Key, Panel
from .classes import class_names
from .heatmap import MOST_HEXAGONS, MOST_PIXELS, Heatmap, spare_outliers
from .result import Array, Result, spaced

MOST_MOMENTS, MOST_COMPONENTS, MOST_KEYS, MOST_CLASS_LABELS = 24, 12, 26, 40
COMPONENT_PIXELS = 256
MEAN_WINS = "mean wins per node"


class Moment(NamedTuple):
    presentations: int
    weights: str  # paths in the file
    wins: str


class Map:
    def __init__(self, result: Result) -> None:
        self.result, self.heatmap = result, Heatmap(result)
        self.inputs: int = result.summary["data"]["inputs"]
        self.sample = result["data/sample"] if "data/sample" in result else None

    def drawings(self) -> list[Drawing]:
        is_line = self.heatmap.is_line
        found = [("map", "The map over its data", self.over_data, True),
                 ("wins", "Wins per node", self.wins, True),
                 ("classes", "Classes on the map", self.classes, "classes/map" in self.result),
                 ("hits", "Wins across the map", self.hits, not is_line),
                 ("u-matrix", "U-matrix", self.u_matrix, self.heatmap.nodes > 1),
                 ("components", "Weights by input", self.components,
                  not is_line or self.inputs > 2)]
        return [Drawing(name, title, chart) for name, title, chart, has in found if has]

    @cached_property
    def moments(self) -> list[Moment]:
        """The snapshots, and the map as it was saved."""
        now, index = self.result.summary["presentations"], "snapshots/presentations"
        earlier = [int(at) for at in self.result[index] if at < now] if index in self.result else []
        return [*(Moment(at, f"snapshots/{at}/map", f"snapshots/{at}/wins") for at in earlier),
                Moment(now, "weights/map", "metrics/wins")]

    @cached_property
    def shown_moments(self) -> list[Moment]:
        return [self.moments[i] for i in spaced(len(self.moments), MOST_MOMENTS)]

    def moment_chart(self, draw: Callable[[Moment, Axes], None], shape: float, caption: str,
                     numbers: Callable[[Moment], Columns]) -> Chart:
        """A panel for each moment, `shape` times as high as it is wide."""
        shown = self.shown_moments
        width = SMALL if len(shown) > 2 else NORMAL
        note = f" Of {len(self.moments):,} moments, {len(shown)} evenly spaced are shown."
        return Chart([Panel(partial(draw, moment),
                            words.plural(moment.presentations, "presentation") * (len(shown) > 1),
                            max(shape * width, 1.5)) for moment in shown],
                     caption + note * (len(shown) < len(self.moments)),
                     lambda: ({"presentations": moment.presentations, **numbers(moment)}
                              for moment in shown), width=width)

    def widest_inputs(self, most: int) -> Array:
        """Those over which the data ranges furthest, as the map sees it; in file order."""
        if self.sample is None or "data/widest_inputs" in self.result:
            return np.sort(self.result["data/widest_inputs"][:most])
        spread = self.sample.std(axis=0) * self.result["data/input_factor"]  # before format 3
        return np.sort(np.argsort(-spread, kind="stable")[:most])

    def input_name(self, column: int) -> str:
        if "data/input_names" in self.result:
            return self.input_labels[column]
        return f"input {column + 1}"

    @cached_property
    def input_labels(self) -> list[str]:
        return words.distinct(self.result.texts("data/input_names"), 18)

    def weights(self, path: str, nodes: Array, columns: Array) -> Array:
        """In the data's units."""
        factor, offset = self.result["data/input_factor"], self.result["data/input_offset"]
        return np.asarray(self.result.reals(path, nodes, columns) / factor[columns]
                          + offset[columns])

    def over_data(self) -> Chart:
        grid, columns = mesh.thinned(self.heatmap.sizes), self.widest_inputs(2)
        nodes, whole = grid.ravel(), grid.size == self.heatmap.nodes
        names = [*map(self.input_name, columns), "node"]
        points = {moment: np.column_stack([self.weights(moment.weights, nodes, columns), nodes])
                  [:, :2] for moment in self.shown_moments}
        everywhere = np.concatenate(list(points.values()))
        density = {name: self.result[f"data/density/{name}"]
                   for name in self.result.members("data/density")}
        backdrop = (", over a grey sample of the training rows." if self.sample is not None else
                    ". The darker the grey, the more training rows lie there." if density else ".")

        def draw(moment: Moment, axes: Axes) -> None:
            axes.update_datalim(everywhere)  # so that all moments have the same scales
            mesh.prepare_axes(axes, len(columns))
            if self.sample is not None:
                mesh.draw_sample(axes, self.sample[:, columns])
            elif density:
                mesh.draw_density(axes, **density)
            lost = self.heatmap.lost[nodes] & (
                moment.presentations >= self.result.plot.get("lost_at", 0))
            living = np.where(lost[:, None], np.nan, points[moment])
            mesh.draw_mesh(axes, living.reshape(*grid.shape, 2), self.heatmap.wrap,
                           self.heatmap.hexagonal and whole)
            if lost.any():
                style.crosses(axes, points[moment][lost], 3.5)
            axes.set(xlabel=names[0], ylabel=names[1])
        return self.moment_chart(
            draw, 0.92, "The nodes' weights in the data's units, with neighbours joined" + backdrop
            + " Crosses are lost nodes, where they died." * bool(self.heatmap.lost.any())
            + " Orange lines close the wrap." * self.heatmap.wrap
            + f" Of {self.inputs:,} inputs, these two vary most." * (self.inputs > 2)
            + f" Of {self.heatmap.nodes:,} nodes, {grid.size:,} are shown." * (not whole),
            lambda moment: {"node": nodes, **{f"{axis}: {name}": values for axis, name, values
                                              in zip("xy", names, points[moment].T)}})

    def wins(self) -> Chart:
        group = style.bar_size(self.heatmap.nodes)

        def draw(moment: Moment, axes: Axes) -> None:
            self.heatmap.bars(axes, self.result[moment.wins])
            axes.set(xlabel="node", ylabel=MEAN_WINS if group > 1 else "wins",
                     ylim=(0, None if moment.presentations else 1))
            style.count_axis(axes.xaxis, 2 if len(self.moments) > 2 else 5)
        return self.moment_chart(
            draw, 0.8, "How often each node has won since the start."
            + f" Each bar is the mean of {group:,} nodes." * (group > 1)
            + f" {self.heatmap.border_note()}" * self.heatmap.has_chips_in_order,
            lambda moment: {"node": np.arange(self.heatmap.nodes),
                            "wins": self.result[moment.wins]})

    def height(self, width: float) -> float:
        """Of a panel in which the map itself is so wide."""
        return width * min(max(self.heatmap.shape, 0.3), 1.5) + 0.45

    def heat_chart(self, values: Array, label: str, cmap: str, caption: str,
                   pixels: int = MOST_PIXELS) -> Chart:
        def draw(axes: Axes) -> None:
            shown = self.heatmap.fill(axes, values, cmap, pixels)
            self.heatmap.mark_chips(axes)
            self.heatmap.label_axes(axes)
            is_mean = label == "wins" and self.heatmap.blocks_note(pixels)
            style.colour_bar(axes, shown, MEAN_WINS if is_mean else label, spare_outliers(shown))
        return Chart([Panel(draw, height=self.height(2.4))],
                     f"{caption} {self.heatmap.border_note()}{self.heatmap.blocks_note(pixels)}"
                     + self.heatmap.lost_note(),
                     lambda: [{**self.heatmap.numbers(), label: values}])

    def hits(self) -> Chart:
        wins = self.result["metrics/wins"]
        # Where few nodes have ever won, only larger dots show where the winners lie.
        pixels = int(np.clip(np.sqrt(wins.sum() / 8), 32, MOST_PIXELS))
        return self.heat_chart(wins, "wins", "viridis",
                               "How often each node has won, at its place on the map.",
                               pixels if self.heatmap.nodes > MOST_HEXAGONS else MOST_PIXELS)

    def u_matrix(self) -> Chart:
        distances = self.heatmap.cells["distance"]
        label = f"distance ({self.result.plot['distance_unit']})"
        chart = self.heat_chart(distances, label, "magma", "The mean distance from a node's "
                                "weights to its neighbours'. High values separate clusters.")

        def draw_line(axes: Axes) -> None:
            self.heatmap.bars(axes, np.nan_to_num(distances))
            axes.set(xlabel="node" + style.bars_note(self.heatmap.nodes), ylabel=label)
        return chart._replace(panels=[Panel(draw_line)]) if self.heatmap.is_line else chart

    def name_regions(self, axes: Axes, nodes: Array, classes: Array, names: list[str]) -> None:
        """Names each class at a node near its middle, the largest first, while there is room."""
        centres, sizes = self.heatmap.centres(nodes).astype(float), np.bincount(classes)
        inch = np.array([self.heatmap.columns / 2.9, self.heatmap.rows / (self.height(2.9) - 0.45)])
        taken: list[tuple[Array, Array]] = []
        for number in np.argsort(-sizes, kind="stable")[:min(np.count_nonzero(sizes),
                                                             MOST_CLASS_LABELS)]:
            own, name = centres[classes == number], names[number]
            place = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
            reach = inch * (0.033 * len(name) + 0.02, 0.07)
            place[0] = min(max(place[0], reach[0] - 0.5), self.heatmap.columns - 0.5 - reach[0])
            if not any((np.abs(place - other) < reach + more).all() for other, more in taken):
                taken.append((place, reach))
                axes.text(*place, name, ha="center", va="center", color="black", bbox={
                    "boxstyle": "round,pad=0.12", "color": "white", "alpha": 0.75, "linewidth": 0})

    def classes(self) -> Chart:
        names, nodes = class_names(self.result), self.heatmap.sample()
        living = nodes[~self.heatmap.lost[nodes]]
        classes = self.result["classes/map"]
        # Steps of the golden ratio keep any number of hues apart.
        colours = list(style.COLOURS[:len(names)]) if len(names) <= len(style.COLOURS) else [
            to_hex(hsv_to_rgb(((0.57 + number * (math.sqrt(5) - 1) / 2) % 1,
                               (0.7, 0.4, 0.55)[number % 3], (0.72, 0.95)[number % 2])))
            for number in range(len(names))]
        colours[0] = style.PIXEL_BLUE

        def draw(axes: Axes) -> None:
            shown = self.heatmap.fill(axes, classes[nodes], ListedColormap(colours), nodes=nodes)
            shown.set_clim(-0.5, len(names) - 0.5)
            self.heatmap.label_axes(axes)
            self.name_regions(axes, living, classes[living], words.distinct(names, 12))
        return Chart([Panel(draw, height=self.height(2.9))],
                     "Each node has the commonest class of the training rows that it wins. One "
                     "that wins none has the class of the nearest node that does."
                     + self.heatmap.lost_note(),
                     lambda: [{**self.heatmap.numbers(),
                               "class": np.array(names, object)[classes]}],
                     [Key(name, colour) for name, colour in zip(words.distinct(names), colours)]
                     if len(names) <= MOST_KEYS else [])

    def components(self) -> Chart:
        heatmap, columns = self.heatmap, self.widest_inputs(MOST_COMPONENTS)
        nodes = (spaced(heatmap.nodes, mesh.MOST_IN_A_LINE) if heatmap.is_line else
                 heatmap.sample(COMPONENT_PIXELS))
        weights = self.weights("weights/map", nodes, columns).T

        def draw(values: Array, axes: Axes) -> None:
            if heatmap.is_line:
                axes.plot(nodes, values, color=style.BLUE, marker="." if len(nodes) < 40 else "")
                axes.set_xlabel("node")
                style.count_axis(axes.xaxis, 3)
            else:
                shown = heatmap.fill(axes, values, "viridis", COMPONENT_PIXELS, nodes)
                style.colour_bar(axes, shown)
                axes.set(xticks=[], yticks=[])

        def numbers() -> Iterator[Columns]:
            for column, values in zip(columns, weights):
                yield {"input": self.input_name(column), **heatmap.numbers(nodes), "weight": values}
        height = 1.4 if heatmap.is_line else max(self.height(1.2) - 0.3, 0.9)
        return Chart([Panel(partial(draw, values), self.input_name(column), height)
                      for column, values in zip(columns, weights)],
                     "Each input's weight across the map, in the data's units."
                     + heatmap.lost_note() * (not heatmap.is_line)
                     + " An even sample of the nodes is shown." * (len(nodes) < heatmap.nodes)
                     + f" Of {self.inputs:,} inputs, these {len(columns)} vary most."
                     * (self.inputs > len(columns)), numbers, width=SMALL)
