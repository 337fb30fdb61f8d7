"""A measure against a number that the study varies."""
from __future__ import annotations

from functools import partial
from itertools import combinations
from typing import Iterator, NamedTuple, Sequence

import numpy as np
from matplotlib.axes import Axes

from . import medians, style, words
from .chart import Chart, Drawing, Panel
from .curves import GREY
from .result import Array
from .variants import Measure, Scale, Variants, differs

MOST_PANELS, MOST_LINES, BEST_LINES = 6, 10, 5
REPORTED_SCALES, REPORTED_PANELS = 3, 24


class Line(NamedTuple):
    name: str
    variants: list[int]  # along the scale

    def within(self, panel: set[int]) -> Line:
        return Line(self.name, [variant for variant in self.variants if variant in panel])


class Layout(NamedTuple):
    panels: dict[str, set[int]]  # the variants of each, by its title
    lines: list[Line]


def layout_of(variants: Variants, scale: Scale) -> Layout:
    """Where lines differ in several ways, one or two keys get panels: numbers, for choice."""
    free = scale.free_keys
    gridded = sorted((key for key in variants.grid[::-1] if key in free),
                     key=lambda key: not variants.is_numeric(key))
    ways = len(gridded) + (len(free) > len(gridded))
    choices = [keys for count in (1, 2) if count < ways for keys in combinations(gridded, count)]
    for by_panel in [*choices, ()]:
        by_line = [key for key in free if key not in by_panel]
        panels, lines = variants.group_by(by_panel), variants.group_by(by_line)
        if len(panels) <= MOST_PANELS and len(lines) <= MOST_LINES:
            break
    return Layout({variants.describe(panel, by_panel): set(panel) for panel in panels},
                  [Line(variants.describe(line, by_line),
                        sorted(line, key=scale.values.__getitem__)) for line in lines])


def drawings(variants: Variants) -> Iterator[Drawing]:
    """Every measure against every scale. A report has time and energy, and quality and area where
    they move."""
    seen: set[tuple[str, ...]] = set()
    telling = [variants.time, variants.measures["joules"], variants.quality,
               variants.measures.get("area_mm2")]
    ordered = {measure.name: measure for measure in telling if measure} | variants.measures
    room = REPORTED_PANELS if variants.is_study else 0
    for scale in variants.scales:
        # One view is enough of scales that move together, such as chips and PNs.
        free, layout = tuple(scale.free_keys), layout_of(variants, scale)
        is_new = free not in seen and len(seen) < REPORTED_SCALES
        seen.add(free)
        for measure in ordered.values():
            is_shown = (is_new and room >= len(layout.panels)
                        and any(measure is other for other in telling)
                        and any(differs(measure.values[line, 0])
                                for line in variants.group_by(free)))
            room -= is_shown * len(layout.panels)
            yield Drawing(f"{measure.name}-vs-{scale.name}",
                          words.capital(f"{measure.noun} against {scale.label.partition(' (')[0]}"),
                          partial(chart, variants, measure, scale, layout), is_shown)


def coinciding(lines: Sequence[Line], measure: Measure, scale: Scale) -> list[list[Line]]:
    """In groups of those that lie on one another from end to end."""
    groups: dict[bytes, list[Line]] = {}
    for line in lines:
        course = np.column_stack([scale.values[line.variants], measure.values[line.variants, 0]])
        if np.isfinite(course[:, 1]).any():
            groups.setdefault(course.tobytes(), []).append(line)
    return list(groups.values())


def ties_note(layout: Layout, measure: Measure, scale: Scale) -> str:
    titles: dict[str, list[str]] = {}
    for title, panel in layout.panels.items():
        for group in coinciding([line.within(panel) for line in layout.lines], measure, scale):
            if len(group) > 1:
                titles.setdefault(" = ".join(line.name for line in group), []).append(title)
    ties = [names + f" (at {words.listed(where)})" * (len(where) < len(layout.panels))
            for names, where in titles.items()]
    return f" Tied throughout: {words.listed(ties, comma='; ')}." * bool(ties)


def best_lines(variants: Variants, scale: Scale, layout: Layout) -> list[Line]:
    """By the rank at the end of each line, so that they keep their colours whatever is drawn. Of
    lines that tie throughout, only the first is taken."""
    ranks = {variant: rank for rank, tied in enumerate(variants.ranking) for variant in tied}
    lines = [group[0] for group in coinciding(layout.lines, variants.ranked_by, scale)]
    return sorted(lines, key=lambda line: ranks.get(line.variants[-1], len(ranks)))[:BEST_LINES]


def chart(variants: Variants, measure: Measure, scale: Scale, layout: Layout) -> Chart:
    is_crowded = len(layout.lines) > MOST_LINES
    lines = best_lines(variants, scale, layout) if is_crowded else layout.lines
    keys = [medians.marked(style.line(name, index), index, len(lines))
            for index, (name, _) in enumerate(lines)]
    x = medians.exact(scale.values)

    def with_gaps(values: Array) -> Array:
        return np.concatenate([part for _, line in layout.lines
                               for part in (values[line], [[np.nan] * 3])])

    def draw(panel: set[int], axes: Axes) -> None:
        medians.set_measure(axes, "y", measure, variants.drawn)
        medians.set_scale(axes, scale, variants.drawn)
        if is_crowded:
            medians.points(axes, with_gaps(x), with_gaps(measure.values), GREY, False)
            axes.lines[-1].set_linewidth(0.6)
        for key, line in zip(keys, lines):
            along = line.within(panel).variants
            medians.points(axes, x[along], measure.values[along], key)
            medians.cross_out(axes, x[along], measure.values[along], variants.is_unbuildable[along])
    shown = [variant for _, line in lines for variant in line]
    note = (f" Of {len(layout.lines):,} lines, {len(lines)} that end best by "
            f"{variants.ranked_by.noun} are in colour." if is_crowded else
            ties_note(layout, measure, scale))
    return Chart([Panel(partial(draw, panel), title) for title, panel in layout.panels.items()],
                 (medians.medians_note(variants) + note).strip(),
                 lambda: [{scale.name: scale.values[variants.drawn],
                           **medians.numbers_of(variants, [measure], variants.drawn)}],
                 [*keys * (len(lines) > 1), *[GREY] * is_crowded,
                  *medians.caveats(variants, [measure], shown)])
