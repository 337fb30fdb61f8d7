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
from .variants import MOST_NAMED, OTHERS, Measure, Variants

FRONT = Key("Pareto front", style.GREY, (), "o", 3)
MOST_PAIRS = 6


class Pair(NamedTuple):
    x: Measure
    y: Measure
    front: list[int]


def pair_of(variants: Variants, x: Measure, y: Measure) -> Pair:
    return Pair(x, y, variants.front(x, y))


def main_pairs(variants: Variants) -> list[Pair]:
    """Those of --pareto; else time against energy and against area."""
    asked = [variants.measure(path) for path in variants.query["pareto"]]
    if asked:
        front = variants.order("pareto")
        return [Pair(x, y, front) for x, y in combinations(asked, 2)]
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
                          partial(chart, variants, [pair_of(variants, cost, quality)]),
                          variants.varies(quality) and cost.name in (variants.time.name, "joules"))
    for x, y in permutations(variants.costs, 2):
        yield Drawing(f"{y.name}-vs-{x.name}", words.capital(f"{y.noun} against {x.noun}"),
                      partial(chart, variants, [pair_of(variants, x, y)]), False)


def draw(variants: Variants, pair: Pair, keys: dict[int, Key], front_key: Key, axes: Axes) -> None:
    x, y, kept = pair.x.values, pair.y.values, variants.drawn
    medians.set_measure(axes, "x", pair.x, kept)
    medians.set_measure(axes, "y", pair.y, kept)
    others = [variant for variant in kept if variant not in keys]
    medians.points(axes, x[others], y[others], OTHERS, False)
    is_high = bool(variants.goals[pair.x.path])
    front = sorted(pair.front, key=lambda variant: float(x[variant, 0]), reverse=is_high)
    axes.plot(x[front, 0], y[front, 0], **front_key.look, drawstyle="steps-post", linewidth=0.9,
              label=front_key.name)
    for variant, key in keys.items():
        medians.points(axes, x[[variant]], y[[variant]], key)
    medians.cross_out(axes, x[kept], y[kept], variants.is_unbuildable[kept])


def chart(variants: Variants, pairs: Sequence[Pair]) -> Chart:
    """The best variant and an even choice from the fronts get names."""
    members = list(dict.fromkeys(variant for pair in pairs for variant in pair.front))
    chosen = [members[place] for place in spaced(len(members), MOST_NAMED - 1)]
    named = variants.legend(list(dict.fromkeys([*variants.best_first[:1], *chosen])))
    keys = {variant: key._replace(dashes=None, marker=style.MARKERS[index % len(style.MARKERS)],
                                  is_open=True, size=9 - 0.4 * index)
            for index, (variant, key) in enumerate(named.items())}
    measures = list({measure.path: measure for pair in pairs for measure in pair[:2]}.values())
    # A front of three or more figures is no staircase in any two of them.
    is_joined = len(pairs) == 1 or pairs[0].front is not pairs[1].front
    front_key = FRONT if is_joined else FRONT._replace(dashes=None)
    has_others = len(keys) < len(variants.drawn)

    def title(pair: Pair) -> str:
        return f"{len(pair.front):,} of {len(variants.drawn):,} on the front"
    return Chart([Panel(partial(draw, variants, pair, keys, front_key), title(pair), 2.5)
                  for pair in pairs[:MOST_PAIRS]],
                 f"A {variants.noun} is on the front if no other beats it in one figure without "
                 f"losing in {'the other' if is_joined else 'another'}."
                 + medians.medians_note(variants),
                 lambda: [{**medians.numbers_of(variants, measures, variants.drawn),
                           **{f"front of {pair.x.name} and {pair.y.name}" if is_joined else "front":
                              np.isin(variants.drawn, pair.front).astype(int) for pair in pairs}}],
                 [front_key, *keys.values(),
                  *[OTHERS] * has_others, *medians.caveats(variants, measures, variants.drawn)])
