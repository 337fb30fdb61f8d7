"""The chips at their places, and the links between them."""
from __future__ import annotations

import math
from functools import partial
from typing import Any, Callable, Iterator, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Rectangle

from . import style, words
from .chart import Chart, Columns, Drawing, Panel
from .result import Array, Result, spaced

MOST_SQUARES, MOST_NUMBERED_ACROSS, MOST_LINES = 512, 10, 1024
MOST_OUTLINED, MOST_NUMBERED_ROWS = 4, 16
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
LARGEST_CHIP = 0.65  # inches
DEAD, UNREACHABLE = 1, 2


class Layer(NamedTuple):
    """One colouring of the plan."""
    name: str
    panel: Panel
    numbers: Columns


def drawings(result: Result) -> list[Drawing]:
    if "machine/chip_places" not in result:
        return []
    plan = FloorPlan(result)
    layers = list(plan.layers())
    return [Drawing("floor-plan", "Floor plan", partial(chart, plan, layers)),
            *(Drawing(f"floor-plan-{name}", "Floor plan",
                      partial(chart, plan, [layer for layer in layers if layer.name == name]),
                      False)
              for name in dict.fromkeys(layer.name for layer in layers))]


def chart(plan: FloorPlan, layers: list[Layer]) -> Chart:
    notes = {"load": "Load is the share of cycles in which a chip's lanes work.",
             "energy": "A chip's energy includes the links that leave it.",
             "links": "Traffic keeps to the right."}
    names = {layer.name for layer in layers}
    spread = (" Load and energy follow a sample of the real winners, and the first PNs also search "
              "the shortlist's leaders." if "leader_pns" in plan.result.summary["machine"] else
              " In load and energy, work that follows the data is spread evenly over the nodes, so "
              "they do not show where it really fell.")
    return Chart([layer.panel for layer in layers],
                 " ".join(["Each square is a chip." if plan.has_numbers else
                           "Each square is a chip, and a row has the number of its leftmost.",
                           f"The highest are outlined, unless more than {MOST_OUTLINED} tie.",
                           *(note for name, note in notes.items() if name in names)])
                 + " Red crosses are dead chips, and grey ones cannot be reached."
                 * bool(plan.faults.any())
                 + " Dotted links are dead." * ("links" in names and bool(plan.dead_links.any()))
                 + spread * bool(names & {"load", "energy"}),
                 lambda: (layer.numbers for layer in layers))


def busiest(values: Array) -> Array:
    """Sums of reals that should be equal may differ in their last digits."""
    return np.flatnonzero(np.isclose(values, np.nanmax(values), rtol=1e-9, atol=0))


def outlined(values: Array) -> Array:
    tops = busiest(values)
    return tops if len(tops) <= MOST_OUTLINED and len(tops) < len(values) else tops[:0]


def headline(subject: str, values: Array, name: Callable[[int], str], noun: str, most: str) -> str:
    tops = busiest(values)
    if len(tops) == len(values) > 1:
        return f"{subject}: {most} on every {noun}"
    where = name(tops[0]) if len(tops) == 1 else f"{len(tops):,} of {len(values):,} {noun}s"
    return f"{subject}: up to {most}, on {where}"


class FloorPlan:
    def __init__(self, result: Result) -> None:
        self.result, self.places = result, result["machine/chip_places"][:, ::-1]  # x and y
        self.chips = len(self.places)
        self.columns, self.rows = self.places.max(axis=0) + 1
        self.pitch = min(2.5 / max(self.columns, self.rows), LARGEST_CHIP)  # inches
        self.has_numbers = max(self.columns, self.rows) <= MOST_NUMBERED_ACROSS
        self.height = max(self.pitch * self.rows, 0.9) + 0.2
        self.faults, self.dead_links = (result[path] if path in result else np.zeros(0, int)
                                        for path in ("faults/chips", "faults/links"))

    def layers(self) -> Iterator[Layer]:
        yield self.chip_layer("load", self.result["cost/utilisation_per_chip"], words.percent)
        yield self.chip_layer("energy", self.result["cost/joules_per_chip"],
                              partial(words.amount, unit="J"), "energy (J)")
        if "wins_per_chip" in self.result.plot:  # of the first replica
            wins = np.full(self.chips, np.nan)
            counted = list(self.result.plot["wins_per_chip"].values())
            wins[:len(counted)] = counted
            yield self.chip_layer("wins", wins, words.exact)
        station, chips, first_link = "chip", 1, 0
        for name, level in list(self.result.summary["levels"].items())[1:]:
            if f"levels/{name}/link_bits" in self.result:
                yield self.link_layer(name, station, chips, first_link)
                first_link += len(self.result[f"levels/{name}/link_bits"])
            station, chips = name, chips * level["size"]

    def draw_chips(self, axes: Axes, values: Array, side: float, **colours: Any) -> Any:
        if self.chips <= MOST_SQUARES:
            shown = axes.add_collection(PolyCollection(
                self.places[:, None] + side * CORNERS, array=values, linewidths=0, **colours))
        else:
            grid = np.full((self.rows, self.columns), np.nan)
            grid[self.places[:, 1], self.places[:, 0]] = values
            shown = axes.imshow(grid, interpolation="none", **colours)
        for state, colour in (DEAD, style.RED), (UNREACHABLE, style.GREY):
            if (chips := np.flatnonzero(self.faults == state)).size:
                style.crosses(axes, self.places[chips], max(72 * self.pitch * side * 0.6, 2.5),
                              colour)
        margin = 0.5 + 0.03 / self.pitch
        axes.set(xlim=(-margin, self.columns - 1 + margin), ylim=(self.rows - 1 + margin, -margin),
                 aspect="equal" if 8 * self.rows > self.columns else "auto", anchor="W")
        axes.set_axis_off()
        return shown

    def number_chips(self, axes: Axes, colours: list[str]) -> None:
        if self.has_numbers:
            for chip, (place, colour) in enumerate(zip(self.places, colours)):
                axes.text(*place, str(chip), color=colour, ha="center", va="center")
            return
        from_left = np.argsort(self.places[:, 0], kind="stable")
        rows, firsts = np.unique(self.places[from_left, 1], return_index=True)
        room = int(min(self.pitch * self.rows / 0.14 + 1, MOST_NUMBERED_ROWS))
        for place in spaced(len(rows), room):
            axes.annotate(str(from_left[firsts[place]]), (-0.5, rows[place]), (-4, 0),
                          textcoords="offset points", color=style.GREY, ha="right", va="center",
                          annotation_clip=False)

    def chip_layer(self, name: str, values: Array, text: Callable[[float], str],
                   label: str = "") -> Layer:
        tops, most = outlined(values), float(np.nanmax(values))

        def draw(axes: Axes) -> None:
            shown = self.draw_chips(axes, values, 0.88, cmap=style.BLUES,
                                    norm=Normalize(0, most or 1))
            self.number_chips(axes, ["white" if value > 0.6 * most else "black" if value >= 0
                                     else style.GREY for value in values])
            for top in tops:
                side = max(1, 0.1 / self.pitch)
                axes.add_patch(Rectangle(self.places[top] - side / 2, side, side, fill=False,
                                         color=style.ORANGE, linewidth=1.8, clip_on=False))
            style.colour_bar(axes, shown, label or name, is_share=name == "load")
        title = headline(name.capitalize(), values, "chip {}".format, "chip", text(most))
        return Layer(name, Panel(draw, title, self.height),
                     {"figure": label or name, "where": [f"chip {n}" for n in range(self.chips)],
                      "row": self.places[:, 1], "column": self.places[:, 0], "value": values})

    def centres(self, chips: int, count: int) -> Array:
        """Of `count` runs of so many chips; NaN for a place that the machine leaves empty."""
        runs = np.arange(self.chips) // chips
        sizes = np.bincount(runs, minlength=count)
        return np.column_stack([np.bincount(runs, along, count) / np.where(sizes, sizes, np.nan)
                                for along in self.places.T])

    def wires(self, name: str, chips: int) -> tuple[list[Array], Array]:
        """A line for each link of a level whose stations have so many chips, and its width."""
        level, ends = self.result.summary["levels"][name], self.result[f"levels/{name}/link_ends"]
        size, groups = level["size"], math.ceil(self.chips / (chips * level["size"]))
        stations, pitch = self.centres(chips, groups * size), math.sqrt(chips)
        width = min(max(72 * self.pitch * pitch * 0.16, 0.4), 2.6)
        if level["topology"] == "bus":
            return list(stations.reshape(groups, size, 2)), np.full(groups, width)
        switches = self.centres(chips * size, groups).repeat(len(ends) // groups, axis=0)
        start, end = (np.where(side[:, None] < 0, switches, stations[side]) for side in ends.T)
        length = np.linalg.norm(end - start, axis=1, keepdims=True)
        ahead = (end - start) / np.maximum(length, 1e-9)
        right = ahead[:, ::-1] * (-1, 1)
        # A link that passes other stations is thin and bows, so that it does not cover their links.
        is_long = (ends.min(axis=1, keepdims=True) >= 0) & (length > 1.5 * pitch + (chips > 1))
        along = np.linspace(0, 1, 9 if is_long.any() else 2)[:, None, None]
        inset = np.minimum(0.25 * pitch, length / 4)
        lines = (start + ahead * (inset + along * (length - 2 * inset))
                 + right * pitch * (0.13 + 1.4 * is_long * along * (1 - along)))
        return list(lines.swapaxes(0, 1)), np.where(is_long[:, 0], max(width / 4, 0.4), width)

    def link_layer(self, name: str, station: str, chips: int, first_link: int) -> Layer:
        level, ends = self.result.summary["levels"][name], self.result[f"levels/{name}/link_ends"]
        bits = self.result[f"levels/{name}/link_bits"]
        dead = np.flatnonzero(self.dead_links[first_link:first_link + len(bits)])

        def link_name(link: int) -> str:
            if level["topology"] == "bus":
                return f"the bus of {name} {link}" if len(bits) > 1 else "the bus"
            return " → ".join("switch" if end < 0 else f"{station} {end}" for end in ends[link])

        def draw(axes: Axes) -> None:
            self.draw_chips(axes, np.zeros(self.chips), 0.56, cmap=ListedColormap([style.MIST]))
            lines, widths = self.wires(name, chips)
            order = np.argsort(bits, kind="stable")
            order = order[~np.isin(order, dead)]
            if dead.size:
                axes.add_collection(LineCollection([lines[link] for link in dead], zorder=3,
                                                   colors=style.INK, linestyles="dotted",
                                                   linewidths=1.2), autolim=False)
            shown = axes.add_collection(LineCollection(
                [lines[link] for link in order], array=bits[order], cmap=style.REDS,
                norm=Normalize(0, bits.max() or 1), linewidths=widths[order],
                rasterized=len(lines) > MOST_LINES), autolim=False)
            for top in outlined(bits):
                for colour, more in (style.INK, 2.4), (style.REDS(1.0), 0.6):
                    axes.plot(*lines[top].T, color=colour, linewidth=widths[top] + more,
                              solid_capstyle="round")
            if level["topology"] != "bus" and chips == 1:
                self.number_chips(axes, [style.INK] * self.chips)
            style.colour_bar(axes, shown, "bits carried")
        title = headline(f"{words.capital(words.short(name))} links ({level['topology']})", bits,
                         link_name, "link", words.amount(bits.max(), "bit"))
        return Layer("links", Panel(draw, title, self.height),
                     {"figure": "bits carried", "where": list(map(link_name, range(len(bits)))),
                      "row": None, "column": None, "value": bits})
