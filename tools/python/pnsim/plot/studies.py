"""The figures of a study. Points are medians over seeds, and bars their 95% intervals."""
from __future__ import annotations

import re
import textwrap
from functools import partial
from typing import Iterator, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from . import style
from .medians import cross_out, exact, look_of, points, set_measure, set_scale, shade_infinity
from .result import spaced
from .study import COSTS, LABELS, Measure, Scale, Study, differs, groups
from .style import Drawing

MOST_PANELS, MOST_ROWS, MOST_SERIES, MOST_NAMED, REPORTED_SCALES = 12, 80, 12, 8, 3
ONLY_IN_TABLE = "converged_share", "messages", "static_joules"
MEDIANS = "Points are medians over the seeds, and bars their 95% intervals (from six seeds up)."


def drawings(study: Study) -> list[Drawing]:
    if not study.measures.keys() & set(COSTS):
        return []
    return [*scaling_drawings(study), *pareto_drawings(study),
            Drawing("variants", "Variants side by side", partial(variants, study))]


def scaling_drawings(study: Study) -> Iterator[Drawing]:
    """Every measure against every scale. A report has time and energy, and area and quality
    where they move."""
    seen: set[tuple[str, ...]] = set()
    for scale in study.scales():
        # One view is enough of scales that move together, such as chips and PNs.
        free = tuple(study.free_keys(scale))
        is_new = free not in seen and len(seen) < REPORTED_SCALES
        seen.add(free)
        for measure in sorted(study.measures.values(), key=lambda one: one is study.quality):
            is_telling = measure.name in ("cycles", "joules") or (
                (measure is study.quality or measure.name == "area_mm2")
                and any(differs(measure.values[line, 0])
                        for line in study.group_by(free, study.all)))
            title = f"{noun(measure.label)} against {noun(scale.label)}"
            yield Drawing(f"{measure.name}-vs-{scale.name}", title[0].upper() + title[1:],
                          partial(curves, study, measure, scale), is_new and is_telling)


def pareto_drawings(study: Study) -> Iterator[Drawing]:
    quality = study.quality
    for cost in COSTS:
        if quality and cost in study.measures and len(study.all) > 1:
            yield Drawing("pareto" if cost == "cycles" else f"pareto-{cost}",
                          f"Quality against {noun(LABELS[cost])}",
                          partial(pareto, study, study.measures[cost], quality),
                          cost == "cycles" or cost in ("joules", "area_mm2", "bits")
                          and differs(quality.values[:, 0]))


def further_names(study: Study) -> str:
    """Describes the figures that are too many to list."""
    scales = ", ".join(scale.name for scale in study.scales())
    measures = dict.fromkeys(re.sub(r"^traffic\.\w+", "traffic.KIND", name)
                             for name in study.measures)
    return f"; and Y-vs-X, with X among {scales} and Y among {', '.join(measures)}" * bool(scales)


def noun(label: str) -> str:
    return label.partition(" (")[0]


def panel_key(study: Study, free: list[str]) -> list[str]:
    """Where lines differ in two ways, one of them gets panels: a number, for choice."""
    gridded = [key for key in study.grid if key in free]
    if len(gridded) + (len(free) > len(gridded)) < 2:
        return []
    return ([key for key in gridded if study.is_numeric(key)] or gridded)[-1:]


def curves(study: Study, measure: Measure, scale: Scale, figure: Figure) -> str:
    free = study.free_keys(scale)
    by_panel = panel_key(study, free)
    by_line = [key for key in free if key not in by_panel]
    panels, lines = study.group_by(by_panel, study.all), study.group_by(by_line, study.all)
    shown = [panels[i] for i in spaced(len(panels), MOST_PANELS)]
    grid = style.panels(figure, len(shown), 4 if len(shown) > 6 else 3,
                        {1: 0.6, 2: 0.72, 4: 0.62}.get(len(shown), 1), True, alone=5.4)
    set_measure(grid[0], "y", measure)
    set_scale(grid[0], scale, 12 if len(shown) in (1, 2, 4) else 6)
    # Lines stand a little apart where their intervals would hide each other.
    has_bars = (measure.values[:, 1] < measure.values[:, 2]).any() or np.isinf(measure.values).any()
    gap = min(1.5, 6 / len(lines)) if has_bars else 0
    entries, band = {}, {}
    crosses: dict[str, Artist] = {}
    for axes, panel in zip(grid, shown):
        axes.set_title(study.describe(panel, by_panel))
        axes.grid(axis="y")
        band = shade_infinity(axes, "y", measure)
        for index, line in enumerate(lines):
            along = np.intersect1d(line, panel)
            along = along[np.argsort(scale.values[along])]
            x, y = exact(scale.values[along]), measure.values[along]
            aside = gap * (index - (len(lines) - 1) / 2)
            entries[study.describe(line, by_line)] = points(axes, x, y, look_of(index, True), aside)
            crosses |= cross_out(axes, x, y, study.is_unbuildable[along], aside)
    style.label_shared(figure, grid, scale.label, measure.label)
    style.figure_legend(figure, {**(entries if len(lines) > 1 else {}), **band, **crosses})
    return (MEDIANS + " Lines are set slightly apart sideways." * (gap > 0 and len(lines) > 1)
            + f" Of {len(panels)} panels, {len(shown)} are shown." * (shown != panels))


def families(study: Study) -> dict[str, list[int]]:
    """Variants that share a colour: each alone if they are few, else by name or first key."""
    if len(study.all) <= MOST_SERIES:
        return {label: [variant] for variant, label in enumerate(study.brief_labels)}
    if len(set(study.names)) > 1:
        return {style.short(study.names[group[0]]): group
                for group in groups([study.names], study.all)}
    keys = study.grid[:1]
    return {study.describe(group, keys): group for group in study.group_by(keys, study.all)}


def pareto(study: Study, cost: Measure, quality: Measure, figure: Figure) -> str:
    [axes] = style.panels(figure, 1, shape=0.58, alone=5.6)
    set_measure(axes, "x", cost)
    set_measure(axes, "y", quality)
    entries = {name: points(axes, cost.values[group], quality.values[group], look_of(index, False))
               for index, (name, group) in enumerate(families(study).items())}
    front = np.flatnonzero(study.result[f"variants/pareto/{cost.name}"])
    front = front[np.argsort(cost.values[front, 0], kind="stable")]
    x, y = cost.values[front, 0], quality.values[front, 0]
    [steps] = axes.step(x, y, "o-", where="post", color=style.GREY, linewidth=0.9, zorder=1,
                        markersize=11, markerfacecolor="#E6E8EB", markeredgewidth=0)
    axes.set(xlabel=cost.label, ylabel=quality.label)
    axes.grid()
    style.figure_legend(figure, {
        "Pareto front": steps, **shade_infinity(axes, "x", cost),
        **cross_out(axes, cost.values, quality.values, study.is_unbuildable), **entries})
    named = "; ".join(study.brief_labels[variant]
                      + " (cannot be built)" * bool(study.obstacles[variant])
                      for variant in front[:MOST_NAMED])
    return (f"{MEDIANS} No variant beats one on the front in both cost and quality."
            + f" From the cheapest up: {named}{'; …' * (len(front) > MOST_NAMED)}."
            * (len(front) > 0))


def compared(study: Study) -> list[Measure]:
    """The measures of a study's table."""
    names = ("converged_share", "presentations", "messages", "bits", "cycles", "joules",
             "static_joules", "watts", "area_mm2")
    return [*(study.measures[name] for name in names if name in study.measures),
            *filter(None, [study.quality])]


def variants(study: Study, figure: Figure) -> str:
    measures: Sequence[Measure] = [measure for measure in compared(study)
                                   if measure.name not in ONLY_IN_TABLE]
    rows = len(study.all)
    measures = [measure for measure in measures if differs(measure.values[:, 0])] or measures
    names = 0.06 * max(map(len, study.brief_labels))
    figure.set_size_inches(max(style.WIDTH, names + 1.3 * len(measures)),
                           1.1 + 0.15 * (rows if rows <= MOST_ROWS else 30))
    grid = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    grid[0].set(ylim=(rows - 0.5, -0.5), ylabel="variant number" * (rows > MOST_ROWS))
    if rows <= MOST_ROWS:
        grid[0].set_yticks(study.all, study.brief_labels)
    marks: dict[str, Artist] = {}
    for axes, measure in zip(grid, measures):
        set_measure(axes, "x", measure)
        marks |= shade_infinity(axes, "x", measure)
        style.thin_ticks(axes.xaxis, 3)
        points(axes, measure.values, exact(np.arange(rows)), look_of(0, False))
        marks |= cross_out(axes, measure.values, exact(np.arange(rows)), study.is_unbuildable)
        axes.set_xlabel(textwrap.fill(measure.label, 14))
        axes.grid()
    style.figure_legend(figure, marks)
    return MEDIANS + " Measures that are the same for all are left out." * (rows > 1)
