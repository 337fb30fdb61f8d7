"""One measure against another, with the variants that no other beats in both."""
from __future__ import annotations

from functools import partial
from itertools import combinations, permutations
from typing import Iterator, NamedTuple, Sequence

import numpy as np
from matplotlib.axes import Axes

from . import medians, style, words
from .chart import Chart, Drawing, Key, Panel
from .result import spaced
from .variants import OTHERS, Measure, Variants

FRONT = Key("Pareto front", style.GREY, (), "o", 3)
MOST_PAIRS, MOST_INTERVALS, NAMED_PER_FRONT = 6, 200, 3
FRONT_MARKERS = "os^Dv<p>hP*Xd"


class Pair(NamedTuple):
    x: Measure
    y: Measure
    fronts: list[list[int]]

    @property
    def front(self) -> list[int]:
        return [variant for front in self.fronts for variant in front]


def pair_of(variants: Variants, x: Measure, y: Measure) -> Pair:
    """Costs compare only within a job. Against quality, a larger network may earn its cost."""
    groups = [variants.drawn] if y is variants.quality else variants.jobs
    return Pair(x, y, [variants.front(x, y, group) for group in groups])


def main_pairs(variants: Variants) -> list[Pair]:
    """Those of --pareto; else time against energy and against area."""
    asked = [variants.measure(path) for path in variants.query["pareto"]]
    if asked:
        fronts = [variants.order("pareto")]
        return [Pair(x, y, fronts) for x, y in combinations(asked, 2)]
    others = [cost for cost in variants.costs
              if cost.name == "joules" or cost.name == "area_mm2" and variants.varies(cost)]
    return [pair_of(variants, variants.time, other) for other in others]


def drawings(variants: Variants) -> Iterator[Drawing]:
    if len(variants.labels) < 2:
        return
    yield Drawing("trade-off", "Trade-offs", lambda: chart(variants, main_pairs(variants)))
    quality = variants.quality
    for cost in variants.costs:
        if quality:
            yield Drawing("pareto" if cost.name == "cycles" else f"pareto-{cost.name}",
                          f"Quality against {cost.noun}",
                          partial(chart_of_pair, variants, cost, quality),
                          variants.varies(quality) and cost.name in (variants.time.name, "joules"))
    for x, y in permutations(variants.costs, 2):
        yield Drawing(f"{y.name}-vs-{x.name}", words.capital(f"{y.noun} against {x.noun}"),
                      partial(chart_of_pair, variants, x, y), False)


def chart_of_pair(variants: Variants, x: Measure, y: Measure) -> Chart:
    return chart(variants, [pair_of(variants, x, y)])


def draw(variants: Variants, pair: Pair, keys: dict[int, Key], front_key: Key, axes: Axes) -> None:
    x, y, kept = pair.x.values, pair.y.values, variants.drawn
    medians.set_measure(axes, "x", pair.x, kept)
    medians.set_measure(axes, "y", pair.y, kept)
    others = [variant for variant in kept if variant not in keys]
    medians.points(axes, x[others], y[others], OTHERS, len(others) <= MOST_INTERVALS)
    sign = -1 if variants.goals[pair.x.path] else 1
    steps = [np.column_stack([x[front, 0], y[front, 0]])[np.argsort(sign * x[front, 0])]
             for front in pair.fronts]
    path = np.concatenate([part for own in steps for part in ([[np.nan] * 2], own)])[1:]
    axes.plot(*path.T, **front_key.look, drawstyle="steps-post", linewidth=0.9,
              label=front_key.name)
    for variant, key in keys.items():
        medians.points(axes, x[[variant]], y[[variant]], key)
    medians.cross_out(axes, x[kept], y[kept], variants.is_unbuildable[kept])


def landmarks(variants: Variants, pairs: Sequence[Pair]) -> list[int]:
    """The ends and the middle of each front, unless they have a colour."""
    chosen = [front[place] for front in (pair.front for pair in pairs)
              for place in spaced(len(front), NAMED_PER_FRONT)]
    return [variant for variant in dict.fromkeys(chosen) if variant not in variants.looks]


def keys_of(variants: Variants, pairs: Sequence[Pair]) -> dict[int, Key]:
    """Landmarks have no colour, but keep their marker in all charts of the report."""
    keys = {variant: key._replace(dashes=None, marker=style.MARKERS[index % len(style.MARKERS)],
                                  is_open=True, size=9 - 0.4 * index)
            for index, (variant, key) in enumerate(variants.looks.items())}
    if len(pairs[0].fronts) > 1:
        return keys
    reported = [*main_pairs(variants), *(pair_of(variants, cost, variants.quality) for cost in (
        variants.time, variants.measures["joules"]) if variants.quality)]
    marked, own = landmarks(variants, [*reported, *pairs]), landmarks(variants, pairs)
    return keys | {variant: Key(variants.brief_labels[variant], style.INK, None,
                                FRONT_MARKERS[marked.index(variant) % len(FRONT_MARKERS)], 6, True)
                   for variant in own}


def chart(variants: Variants, pairs: Sequence[Pair]) -> Chart:
    keys = keys_of(variants, pairs[:MOST_PAIRS])
    measures = list({measure.path: measure for pair in pairs for measure in pair[:2]}.values())
    # A front of three or more figures is no staircase in any two of them.
    is_joined = len(pairs) == 1 or pairs[0].fronts is not pairs[1].fronts
    front_key = FRONT if is_joined else FRONT._replace(dashes=None)
    has_others = len(keys) < len(variants.drawn)

    def title(pair: Pair) -> str:
        return f"{len(pair.front):,} of {len(variants.drawn):,} on the front"
    return Chart([Panel(partial(draw, variants, pair, keys, front_key), title(pair), 2.5)
                  for pair in pairs[:MOST_PAIRS]],
                 f"A {variants.noun} is on the front if no other beats it in one figure without "
                 f"losing in {'the other' if is_joined else 'another'}."
                 + " Each job has a front of its own." * (len(pairs[0].fronts) > 1)
                 + medians.medians_note(variants)
                 + " The front joins medians, so a variant whose bars reach it may belong there."
                 * (variants.seeds >= 6)
                 + " Only the named have bars."
                 * (variants.seeds >= 6 and len(variants.drawn) - len(keys) > MOST_INTERVALS),
                 lambda: [{**medians.numbers_of(variants, measures, variants.drawn),
                           **{f"front of {pair.x.name} and {pair.y.name}" if is_joined else "front":
                              np.isin(variants.drawn, pair.front).astype(int) for pair in pairs}}],
                 [front_key, *keys.values(),
                  *[OTHERS] * has_others, *medians.caveats(variants, measures, variants.drawn)])
