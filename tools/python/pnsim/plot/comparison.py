"""Draws the charts that compare a study's variants, or several runs."""
from __future__ import annotations

import re
import textwrap
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from . import curves, medians, scaling, style, timeline, trade_offs, words
from .chart import Chart, Drawing, Panel
from .variants import OTHERS, Measure, Variants

MOST_ROWS, LINE_LETTERS = 10, 40
BEFORE_VALUE = re.compile(r"(?<=\w) (?=[\d[])")  # no line should end there


def drawings(variants: Variants) -> list[Drawing]:
    if not variants.drawn:
        return []
    ranked = [Drawing("variants", f"{variants.noun.capitalize()}s side by side",
                      partial(side_by_side, variants))]
    if variants.is_study:
        training = curves.of_study(variants)
    else:
        keys = variants.looks
        training = [*curves.of_runs([(variants.results[run], keys.get(run, curves.GREY))
                                     for run in variants.drawn]),
                    *timeline.drawings({variants.brief_labels[run]: variants.results[run]
                                        for run in variants.best_first})]
    scaled, traded = list(scaling.drawings(variants)), list(trade_offs.drawings(variants))
    if variants.query["pareto"]:
        return [*traded, *ranked, *training, *scaled]
    if variants.query["sort"] or training:
        return [*ranked, *training, *traded, *scaled]
    return [*scaled, *traded, *ranked]


def further_names(variants: Variants) -> str:
    """Describes the charts that are too many to list."""
    scales = ", ".join(scale.name for scale in variants.scales)
    measures = dict.fromkeys(re.sub(r"^traffic\.\w+", "traffic.KIND", name)
                             for name in variants.measures if not name.startswith("ratio."))
    return (f"; and Y-vs-X for any two of {', '.join(cost.name for cost in variants.costs)}"
            + f", or with X among {scales} and Y among {', '.join(measures)}" * bool(scales))


def draw_bars(variants: Variants, measure: Measure, labels: dict[int, list[str]],
              axes: Axes) -> None:
    """Each bar stands under its name, so that long names fit a phone."""
    values = measure.values[list(labels)]
    longest = values[np.isfinite(values)].max(initial=0) or 1
    places = np.cumsum([len(lines) + 0.9 for lines in labels.values()]) - 0.5
    is_finite = np.isfinite(values[:, 0])
    axes.barh(places, np.full(len(places), longest), 0.5, color=style.RULE)
    colours = [variants.looks.get(variant, OTHERS).colour for variant in labels]
    axes.barh(places, np.where(is_finite, values[:, 0], 0), 0.5, edgecolor=colours, linewidth=0.6,
              color=["none" if variants.columns["problem"][variant] else colour
                     for variant, colour in zip(labels, colours)])
    axes.plot(np.minimum(values[:, 1:], longest).T, [places] * 2, color=style.INK, linewidth=0.8)
    for place, (variant, lines) in zip(places, labels.items()):
        for above, line in enumerate(lines[::-1]):
            axes.text(0, place - 0.5 - above, line)
        axes.text(longest, place - 0.5, measure.text(variants.columns[measure.path][variant]),
                  ha="right")
    axes.set(xlim=(0, longest), ylim=(places[-1] + 0.4, 0))
    axes.set_axis_off()


def side_by_side(variants: Variants) -> Chart:
    leaders = [ranking[0][0] for ranking in variants.contests]
    rows = (leaders if len(leaders) > 1 and len(variants.drawn) > MOST_ROWS else
            variants.best_first or variants.drawn)[:MOST_ROWS]
    others = (variants.time, variants.measures["joules"], variants.quality,
              variants.measures.get("area_mm2"))
    measures = list({measure.path: measure for measure in (variants.ranked_by, *others) if measure
                     and (measure is variants.ranked_by or variants.varies(measure))}.values())[:4]
    labels = {row: textwrap.wrap(BEFORE_VALUE.sub("\N{NO-BREAK SPACE}", variants.brief_labels[row]),
                                 LINE_LETTERS) for row in rows}
    height = 0.15 + 0.135 * sum(len(lines) + 0.9 for lines in labels.values())
    has_problem = any(variants.columns["problem"][row] for row in rows)
    total = len(variants.kept)
    if len(leaders) > 1:
        which = ("Job by job, and best first," if len(variants.drawn) <= MOST_ROWS else
                 "The best of each job" if len(rows) == len(leaders) else
                 f"The best of the first {len(rows)} jobs")
    else:
        which = (f"The first {len(rows)} of {total:,}" if len(variants.jobs) > 1 else
                 f"The best {len(rows)} of {total:,}" if len(rows) < total else "Best first,")
    return Chart([Panel(partial(draw_bars, variants, measure, labels),
                        words.capital(measure.heading), height) for measure in measures],
                 f"{which} by {variants.ranked_by.noun}."
                 + " A hollow bar cannot win: the table says why." * has_problem
                 + medians.medians_note(variants, "Bars", "lines"),
                 lambda: [medians.numbers_of(variants, measures, variants.best_first)])
