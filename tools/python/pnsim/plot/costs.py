"""What a run cost the simulated machine, and the host."""
from __future__ import annotations

from functools import partial
from typing import Sequence

import numpy as np
from matplotlib.axes import Axes

from . import floor_plan, style, timeline, words
from .chart import Chart, Drawing, Key, Panel
from .result import Array, Result, binned, spaced
from .timeline import COMPUTING, WAITING

MOST_POINTS, MOST_NAMED_LINKS = 1000, 8


def drawings(result: Result) -> list[Drawing]:
    found = [("cost", "Cycles and energy by phase", cost, result.summary["cost"]["cycles"] > 0),
             ("traffic", "Traffic over time", traffic,
              result.prices_training and bool(traced_kinds(result))),
             ("links", "Load per link between chips", links, "machine/link_ends" in result),
             ("area", "Area", area, "area" in result.summary["cost"]),
             ("memory", "Memory per PN", memory, "cost/memory_per_pn" in result),
             ("host", "The host's time", host, result.summary["host"]["ranks"] > 1)]
    return [*timeline.drawings({result.name: result}), *floor_plan.drawings(result),
            *(Drawing(name, title, partial(draw, result))
              for name, title, draw, has in found if has)]


def kinds(result: Result) -> list[str]:
    """The kinds of message that were sent, most bits first. The order decides their colours."""
    bits = {kind: int(sent["bits"])
            for kind, sent in result.summary.get("traffic", {}).items()}
    return sorted((kind for kind in bits if bits[kind] > 0), key=lambda kind: -bits[kind])


def traced_kinds(result: Result) -> list[str]:
    return [kind for kind in kinds(result)
            if f"trace/traffic/{kind}" in result and result[f"trace/traffic/{kind}/bits"][-1] > 0]


def traffic(result: Result) -> Chart:
    presentations, units = result["trace/presentations"], ("messages", "bits")
    rows = spaced(len(presentations), MOST_POINTS)
    keys = [style.line(kind, kinds(result).index(kind))
            ._replace(marker="o" if len(rows) < 3 else "", size=4) for kind in traced_kinds(result)]

    def totals(key: Key, unit: str) -> Array:
        return result[f"trace/traffic/{key.name}/{unit}"]

    def draw(unit: str, axes: Axes) -> None:
        for key in keys:
            shown = totals(key, unit)[rows]
            axes.plot(presentations[rows], np.where(shown > 0, shown, np.nan), **key.look)
        axes.set(xlabel="presentations", ylabel=f"{unit} so far")
        axes.grid(axis="y")
        style.count_axis(axes.xaxis)
        style.log_axis(axes, "y")
    return Chart([Panel(partial(draw, unit)) for unit in units],
                 "Simulated messages and their bits, by kind. A broadcast counts once.",
                 lambda: ({"kind": key.name, "presentations": presentations,
                           **{unit: totals(key, unit) for unit in units}} for key in keys), keys)


def stacked(layers: dict[str, Array], item: str, label: str, caption: str,
            order: Sequence[str] = (), names: Sequence[str] = ()) -> Chart:
    """A bar per item, with its layers coloured by their places in `order`."""
    total = np.sum(list(layers.values()), axis=0, dtype=float)
    keys = [Key(words.spoken(name), style.colour(list(order or layers).index(name)))
            for name in layers]
    is_binned = len(total) > style.MOST_BARS

    def draw(axes: Axes) -> None:
        base = np.zeros(len(total))
        for key, values in zip(keys, layers.values()):
            style.bars(axes, values, base, key.colour)
            base = base + values
        if is_binned:  # means would hide the one item that sets the limit
            edges, _, peaks = binned(total, style.MOST_BARS)
            axes.stairs(peaks, edges, baseline=None, color=style.INK, linewidth=0.7)
        if len(total) < 4:
            axes.set_xlim(len(total) / 2 - 2.5, len(total) / 2 + 1.5)
            axes.set_xticks(range(len(total)))
        axes.set(xlabel=item + style.bars_note(len(total)), ylabel=label,
                 ylim=(0, 1.05 * total.max() or 1))
        if names:
            axes.set_xticks(range(len(names)), names)
        axes.grid(axis="y")
    return Chart([Panel(draw, height=1.9)],
                 caption + " Each bar is the mean of a group." * is_binned,
                 lambda: [{item: np.arange(len(total)), **layers}],
                 keys + [Key("the most in a group", style.INK, (), "")] * is_binned)


def links(result: Result) -> Chart:
    ends, order = result["machine/link_ends"], kinds(result) or list(result.summary["traffic"])
    loads = {kind: result[f"traffic/{kind}/bits_per_link"] for kind in order}
    has_names = len(ends) <= MOST_NAMED_LINKS and ends.min() >= 0
    return stacked({kind: load for kind, load in loads.items() if load.any()} or loads, "link",
                   "bits carried", "The bits that each link carried in the whole run, by kind.",
                   order, [f"{start}→{end}" for start, end in ends] if has_names else ())


def memory(result: Result) -> Chart:
    group = "cost/memory_per_pn"
    return stacked({name: result[f"{group}/{name}"] for name in result.members(group)
                    if name != "total"}, "PN", "memory (bytes)",
                   f"The fullest PN needs {int(result[f'{group}/total'].max()):,} bytes.")


def host(result: Result) -> Chart:
    parts = {"computing": "compute", "communicating": "communication", "writing": "write"}
    return stacked({name: result[f"host/{part}_seconds"] for name, part in parts.items()},
                   "MPI rank", "real time (s)", "Each rank's time in the last launch.")


def shares(names: list[str], layers: Sequence[tuple[str, Array]], label: str) -> Panel:
    """Horizontal bars that add up to a whole. Each layer has a colour."""
    def draw(axes: Axes) -> None:
        total = np.zeros(len(names))
        for colour, values in layers:
            axes.barh(range(len(names)), values, 0.66, total, color=colour)
            total = total + values
        style.name_rows(axes, list(map(words.spoken, names)))
        style.label_bars(axes, total, [words.percent(part / (total.sum() or 1)) for part in total])
        axes.set(xlabel=label, xlim=(0, 1.2 * total.max() or 1))
        style.amount_axis(axes.xaxis)
    return Panel(draw, height=0.55 + 0.22 * len(names))


def cost(result: Result) -> Chart:
    bill = result.summary["cost"]
    names = [name for name, phase in bill["phases"].items() if phase["cycles"] or phase["joules"]]
    figures = {key: [bill["phases"][name][key] for name in names]
               for key in ("cycles", "communication_cycles", "joules")}
    cycles, waiting, joules = (np.array(values, float) for values in figures.values())
    leakage = (f" and leakage {words.amount(bill['static_joules'], 'J')}"
               if "static_joules" in bill else "")
    return Chart([shares(names, [(COMPUTING.colour, cycles - waiting), (WAITING.colour, waiting)],
                         "time (cycles)"), shares(names, [(style.GREEN, joules)], "energy (J)")],
                 f"The run takes {bill['cycles']:,} cycles and {words.amount(bill['joules'], 'J')}"
                 f", of which the links take {words.amount(bill['communication_joules'], 'J')}"
                 f"{leakage}. Messages that pass during work take no cycles of their own.",
                 lambda: [{"phase": names, **figures}], [COMPUTING, WAITING])


def area(result: Result) -> Chart:
    bill, machine = result.summary["cost"], result.summary["machine"]
    names, parts = list(bill["area"]), np.array(list(bill["area"].values()), float)
    panel = shares(names, [(style.PURPLE, parts)], "area (mm²)")
    return Chart([panel._replace(title="Cannot be built" * ("cannot_be_built" in machine))],
                 f"All chips take {words.rounded(bill['area_mm2'])} mm² and draw "
                 f"{words.amount(bill['watts'], 'W')}. The fullest takes "
                 f"{words.rounded(machine['chip_mm2'])} mm², and its memory has "
                 f"{machine['cells']} cells.", lambda: [{"part": names, "area_mm2": parts}])
