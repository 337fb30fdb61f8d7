"""What a run cost the simulated machine, and the host."""
from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import style
from .result import Array, Result, binned, spaced
from .style import Drawing

MOST_POINTS, MOST_NAMED_LINKS = 1000, 16


def drawings(result: Result) -> list[Drawing]:
    found = [("traffic", "Traffic over time", traffic, bool(traced_kinds(result))),
             ("links", "Load per link between chips", links, "machine/link_ends" in result),
             ("cost", "Cycles and energy", cost, result.summary["cost"]["cycles"] > 0),
             ("area", "Area", area, "area" in result.summary["cost"]),
             ("memory", "Memory per PN", memory, "cost/memory_per_pn" in result),
             ("host", "The host's time", host, result.summary["host"]["ranks"] > 1)]
    return [Drawing(name, title, partial(draw, result)) for name, title, draw, has in found if has]


def kinds(result: Result) -> list[str]:
    """The kinds of message that were sent, most bits first. The order decides their colours."""
    bits = {kind: int(sent["bits"])
            for kind, sent in result.summary.get("traffic", {}).items()}
    return sorted((kind for kind in bits if bits[kind] > 0), key=lambda kind: -bits[kind])


def traced_kinds(result: Result) -> list[str]:
    return [kind for kind in kinds(result)
            if f"trace/traffic/{kind}" in result and result[f"trace/traffic/{kind}/bits"][-1] > 0]


def traffic(result: Result, figure: Figure) -> str:
    presentations, names = result["trace/presentations"], traced_kinds(result)
    rows = spaced(len(presentations), MOST_POINTS)
    grid = style.panels(figure, 2, shape=0.68)
    for axes, unit in zip(grid, ("messages", "bits")):
        for kind in names:
            totals = result[f"trace/traffic/{kind}/{unit}"][rows]
            axes.plot(presentations[rows], np.where(totals > 0, totals, np.nan),
                      marker="o" if len(rows) < 3 else "",
                      **style.line_style(kinds(result).index(kind)))
        axes.set(xlabel="presentations", ylabel=f"{unit} so far")
        axes.grid(axis="y")
        style.count_axis(axes.xaxis)
        style.log_axis(axes, "y")
    style.legend(grid[-1], grid[-1].lines, names)
    return "Simulated messages and their bits, by kind, since the start. A broadcast counts once."


def stack(axes: Axes, layers: dict[str, Array], order: list[str]) -> Array:
    """Stacked bars, coloured by their names' places in `order`. Gives the totals."""
    total = np.zeros(len(next(iter(layers.values()))))
    handles = []
    for name, values in layers.items():
        handles.append(style.bars(axes, values, total, style.colour(order.index(name))))
        total = total + values
    style.legend(axes, handles[::-1], [name.replace("_", " ") for name in layers][::-1])
    axes.set_ylim(0, 1.05 * total.max() or 1)
    axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    return total


def mark_peaks(axes: Axes, total: Array, items: str) -> str:
    """Means would hide the one item that sets the limit."""
    if len(total) <= style.MOST_BARS:
        return ""
    edges, _, peaks = binned(total, style.MOST_BARS)
    axes.stairs(peaks, edges, baseline=None, color=style.INK, linewidth=0.7)
    return f" Each bar is the mean of a run of {items}, and the black line the most among them."


def links(result: Result, figure: Figure) -> str:
    ends, order = result["machine/link_ends"], kinds(result) or list(result.summary["traffic"])
    loads = {kind: result[f"traffic/{kind}/bits_per_link"] for kind in order}
    [axes] = style.panels(figure, 1, shape=0.34, alone=style.WIDTH if len(ends) > 6 else 5.5)
    total = stack(axes, {kind: load for kind, load in loads.items() if load.any()} or loads, order)
    if len(ends) < 4:
        axes.set_xlim(len(ends) / 2 - 2.5, len(ends) / 2 + 1.5)
    axes.set(xlabel="link number" + style.bars_note(len(ends)), ylabel="bits carried")

    def name(link: int) -> str:
        return "bus" if max(ends[link]) < 0 else "→".join(
            "switch" if chip < 0 else str(chip) for chip in ends[link])

    if len(ends) <= MOST_NAMED_LINKS:
        axes.set_xticks(range(len(ends)), [name(link) for link in range(len(ends))],
                        rotation=45 if len(ends) > 10 else 0)
        axes.set_xlabel("link (chip to chip)")
    return (f"The bits that each link carried over the whole run. The busiest "
            f"({name(int(total.argmax()))}) carried {style.amount(total.max(), 'bit')}."
            + mark_peaks(axes, total, "links"))


def label_shares(axes: Axes, values: Array, label: str) -> None:
    """For horizontal bars that add up to a whole."""
    axes.set(xlabel=label, xlim=(0, 1.2 * values.max() or 1))
    axes.locator_params("x", nbins=5)
    style.prefix_axis(axes.xaxis)
    for place, value in enumerate(values):
        share = value / (values.sum() or 1)
        axes.annotate("<0.1%" if 0 < share < 0.001 else f"{share:.1%}", (value, place), (3, 0),
                      textcoords="offset points", va="center", fontsize=7.5)


def cost(result: Result, figure: Figure) -> str:
    bill = result.summary["cost"]
    phases = {name: phase for name, phase in bill["phases"].items()
              if phase["cycles"] or phase["joules"]}
    figure.set_size_inches(style.WIDTH, 1.1 + 0.27 * len(phases))
    time, energy = figure.subplots(1, 2, sharey=True)
    places = range(len(phases))
    cycles, waiting, joules = (np.array([float(phase[key]) for phase in phases.values()])
                               for key in ("cycles", "communication_cycles", "joules"))
    time.barh(places, cycles - waiting, 0.7, color=style.BLUE, label="computing")
    time.barh(places, waiting, 0.7, cycles - waiting, color=style.ORANGE, label="communicating")
    energy.barh(places, joules, 0.7, color=style.GREEN)
    time.set_yticks(places, [name.replace("_", " ") for name in phases])
    time.set(ylabel="phase", ylim=(len(phases) - 0.5, -0.5))
    time.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=2, borderaxespad=0.1)
    label_shares(time, cycles, "time (cycles)")
    label_shares(energy, joules, "energy (J)")
    leakage = (f" and leakage {style.amount(bill['static_joules'], 'J')}"
               if "static_joules" in bill else "")
    return (f"The whole run by phase: {bill['cycles']:,} cycles and "
            f"{style.amount(bill['joules'], 'J')}, of which the links take "
            f"{style.amount(bill['communication_joules'], 'J')}{leakage}. Communication that "
            "overlaps computing takes no cycles of its own.")


def area(result: Result, figure: Figure) -> str:
    bill, machine = result.summary["cost"], result.summary["machine"]
    parts = np.array(list(bill["area"].values()), float)
    [axes] = style.panels(figure, 1, shape=0.24)
    axes.barh(list(bill["area"]), parts, 0.7, color=style.PURPLE)
    axes.invert_yaxis()
    label_shares(axes, parts, "area (mm²)")
    if "cannot_be_built" in machine:
        axes.set_title("cannot be built")
    return (f"All chips take {bill['area_mm2']:,.4g} mm² and draw "
            f"{style.amount(bill['watts'], 'W')}. The fullest takes {machine['chip_mm2']:,.4g} "
            f"mm², and its memory has {machine['cells']} cells.")


def memory(result: Result, figure: Figure) -> str:
    names = [name for name in result.members("cost/memory_per_pn") if name != "total"]
    [axes] = style.panels(figure, 1, shape=0.3, alone=6)
    total = stack(axes, {name: result[f"cost/memory_per_pn/{name}"] for name in names}, names)
    axes.set(xlabel="PN number" + style.bars_note(len(total)), ylabel="memory (bytes)")
    style.count_axis(axes.yaxis)
    return (f"What each simulated PN holds. The fullest needs {int(total.max()):,} bytes."
            + mark_peaks(axes, total, "PNs"))


def host(result: Result, figure: Figure) -> str:
    parts = {"computing": "compute", "communicating": "communication", "writing": "write"}
    [axes] = style.panels(figure, 1, shape=0.3, alone=6)
    total = stack(axes, {name: result[f"host/{part}_seconds"] for name, part in parts.items()},
                  list(parts))
    axes.set(xlabel="MPI rank" + style.bars_note(len(total)), ylabel="real time (s)")
    return "Where each rank of the latest launch spent its time." + mark_peaks(axes, total, "ranks")
