"""A study's variants, or several runs: what sets them apart, and how the library ranked them."""
from __future__ import annotations

import json
import math
from functools import cached_property
from typing import Any, NamedTuple, Sequence

import numpy as np

from . import style, words
from .chart import Key
from .result import Array, Result, Tree, spaced

MOST_NAMED = 8
OTHERS = Key("others", style.PALE, None, "o", 3.5)
# These keys need their full names, since their last words are figures of the machine.
DEAD_PARTS = {"faults.pns": "dead PNs", "faults.chips": "dead chips", "faults.links": "dead links"}
# By a measure's name, which is its column's without `cost.` or `metrics.`.
LABELS = {"cycles": "cycles", "seconds": "time (s)", "joules": "energy (J)",
          "bits": "traffic (bits)", "area_mm2": "area (mm²)",
          "static_joules": "leaked part of the energy (J)", "peak_watts": "peak power (W)",
          "watts": "power (W)", "energy_delay": "energy × delay (J s)", "speedup": "speed-up",
          "area.logic": "area of logic (mm²)", "area.memory": "area of memory (mm²)",
          "area.links": "area of links (mm²)", "machine.chip_mm2": "area of a chip (mm²)",
          "off_chip_bits": "off-chip traffic (bits)", "converged_share": "share of runs converged",
          "per_presentation.cycles": "cycles per presentation",
          "per_presentation.joules": "energy per presentation (J)",
          "machine.pns": "PNs", "machine.chips": "chips", "machine.pns_per_chip": "PNs per chip",
          "machine.on_chip.latency": "on-chip latency (cycles per hop)",
          "machine.off_chip.latency": "off-chip latency (cycles per hop)",
          "machine.on_chip.width": "on-chip link width (bits per cycle)",
          "machine.off_chip.width": "off-chip link width (bits per cycle)",
          "kohonen.delay": "delay (presentations)", "kohonen.map": "nodes in the map",
          **{key: f"share of {parts}" for key, parts in DEAD_PARTS.items()},
          **{group + name: f"{rows} {label}" for rows, group in words.ROW_SETS.items()
             for name, label in words.QUALITIES.items()}}
COUNTED = {"data.dims": "input"}  # keys whose last word would not say what they count


class Measure(NamedTuple):
    path: str  # of its column
    values: Array  # [variant]: median, and the low and high ends of its interval
    rows: int = 0  # on which a metric was taken; the fewest, if variants differ

    @property
    def name(self) -> str:
        return measure_name(self.path)

    @property
    def label(self) -> str:
        return label_of(self.path)

    @property
    def noun(self) -> str:
        return self.label.partition(" (")[0]

    @property
    def prefixed_unit(self) -> str:
        """One that takes SI prefixes, and so stands beside each value."""
        return next((unit for unit in "sJW" if self.label.endswith(f"({unit})")), "")

    @property
    def heading(self) -> str:
        return self.noun if self.prefixed_unit else self.label

    def text(self, value: Any) -> str:
        """With as many digits as `words.exact` gives."""
        if isinstance(value, (int, float)) and math.isfinite(value):
            if self.prefixed_unit:
                return words.amount(value, self.prefixed_unit, 6)
            if words.is_share(self.path):
                return f"{100 * value:.4g}%"
        return words.exact(value)


class Scale(NamedTuple):
    """A number that differs between variants, and can serve as an axis."""
    name: str
    label: str
    values: Array
    free_keys: list[str]  # those that set its lines apart


def measure_name(path: str) -> str:
    return path.removeprefix("cost.").removeprefix("metrics.")


def label_of(path: str) -> str:
    if path.startswith("ratio."):
        return label_of(path.removeprefix("ratio.")).partition(" (")[0] + " ratio"
    if words.is_formula(path):  # A formula stays as typed, and its bracket is no unit.
        return path.replace(" (", "\N{NO-BREAK SPACE}(")
    name = measure_name(path.removeprefix("keys."))
    return LABELS.get(name, words.spoken(name))


def differs(values: Array) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


class Variants:
    def __init__(self, results: Sequence[Result]) -> None:
        parts = bytes(results[-1].rest).decode(errors="replace").split("\0")
        self.query, columns, places, remarks = map(json.loads, parts)
        self.results, self.is_study = results, results[0].is_study
        self.noun = "variant" if self.is_study else "run"
        self.seeds: int = results[0].summary.get("seeds", 1)
        self.columns: dict[str, list[Any]] = columns
        self.places: dict[str, list[Any]] = places
        self.remarks = {name: [text or "" for text in texts]  # per run
                        for name, texts in remarks.items()}
        self.notices = list(self.query["notices"])  # about the target and the query
        self.goals: dict[str, int] = {
            path: is_high for group in ("high_is_best", "goals", "sort", "pareto")
            for path, is_high in self.query[group].items()}
        self.headlines = list(self.query["headlines"])
        self.kept = sorted(self.order("kept"))  # by --where and --best-over
        cycles = self.columns.get("cost.cycles")
        self.drawn = [row for row in self.kept if cycles and cycles[row] is not None]
        self.answer = self.order("answer")
        self.labels: list[str] = self.columns["variant"]
        self.names = self.texts("name")

        keys = {path.removeprefix("keys."): self.texts(path)
                for path in self.columns if path.startswith("keys.")}
        axes = results[0].texts("axes") if self.is_study else []
        self.keys = {key: keys[key] for key in [*axes, *keys] if len(set(keys.get(key, ()))) > 1}
        self.grid = [key for key in axes if key in self.keys]
        figures = [self.measure(path) for path in self.columns
                   if not path.startswith(("keys.", "low.", "high.")) and path != "index"]
        self.measures = {measure.name: measure for measure in figures
                         if not np.isnan(measure.values[:, 0]).all()}
        ranked = [self.measures[name] for name in map(measure_name, self.query["goals"])
                  if name in self.measures]
        self.costs = [each for each in ranked if not each.path.startswith("metrics.")]
        self.quality = next((each for each in ranked if each.path.startswith("metrics.")), None)

    def ranks(self, name: str) -> list[list[int]]:
        """The variants in one of the library's orders, in lists of those that tie."""
        tied: dict[int, list[int]] = {}
        for variant, place in enumerate(self.places.get(name, [])):
            if place is not None:
                tied.setdefault(place, []).append(variant)
        return [tied[place] for place in sorted(tied)]

    def order(self, name: str) -> list[int]:
        return [variant for tied in self.ranks(name) for variant in tied]

    def texts(self, path: str) -> list[str]:
        return ["" if cell is None else str(cell)
                for cell in self.columns.get(path, [None] * len(self.labels))]

    def measure(self, path: str) -> Measure:
        values = np.full((len(self.labels), 3), np.nan)
        values[:, 0] = [math.nan if isinstance(cell, str) else cell for cell in self.columns[path]]
        for place, end in enumerate(("low.", "high."), 1):
            values[:, place] = np.array(self.columns.get(end + path), float)
        if not path.startswith("metrics."):
            return Measure(path, values)
        held_out = "".join(f"{rows}_" for rows in words.ROW_SETS if f".{rows}." in path)
        return Measure(path, values, int(min(
            filter(None, self.columns.get(f"data.{held_out}rows", [])), default=0)))

    def figures(self, variant: int) -> Tree:
        return {path: cells[variant] for path, cells in self.columns.items()
                if cells[variant] is not None}

    def varies(self, measure: Measure) -> bool:
        return differs(measure.values[self.drawn, 0])

    @cached_property
    def time(self) -> Measure:
        """Cycles, unless the clocks differ."""
        cycles, seconds = self.measures["cycles"], self.measures["seconds"]
        with np.errstate(invalid="ignore"):
            clocks = cycles.values[:, 0] / seconds.values[:, 0]
        clocks = clocks[np.isfinite(clocks)]
        return cycles if np.allclose(clocks, clocks[:1]) else seconds

    @cached_property
    def ranked_by(self) -> Measure:
        return self.measure(next(iter(self.query["sort"]))) if self.query["sort"] else self.time

    @cached_property
    def ranking(self) -> list[list[int]]:
        """The variants that can win, best first, in lists of those that tie."""
        return self.ranks("sort" if self.query["sort"] else "cost.seconds")

    @cached_property
    def jobs(self) -> list[list[int]]:
        """The drawn variants that do the same job (src/plot/leads.h), in the study's order."""
        found: dict[int, list[int]] = {}
        for variant in self.drawn:
            found.setdefault(self.places["job"][variant], []).append(variant)
        return list(found.values())

    @cached_property
    def contests(self) -> list[list[list[int]]]:
        """The ranking within each job that has a winner. If none has two variants, there is only
        the ranking of all."""
        if len(self.jobs) in (1, len(self.drawn)):
            return [self.ranking] * bool(self.ranking)
        found: dict[int, dict[int, list[int]]] = {self.places["job"][job[0]]: {}
                                                  for job in self.jobs}
        for rank, tied in enumerate(self.ranking):
            for variant in tied:
                found.get(self.places["job"][variant], {}).setdefault(rank, []).append(variant)
        return [list(ranks.values()) for ranks in found.values() if ranks]

    @cached_property
    def best_first(self) -> list[int]:
        """The query's answer, job by job, with those that cannot win at its end."""
        answer = set(self.answer)
        ranked = [variant for ranking in self.contests for tied in ranking for variant in tied
                  if variant in answer]
        return list(dict.fromkeys([*ranked, *self.answer]))

    def rivals(self, ranking: list[list[int]]) -> list[int]:
        """Those over which the library has judged a lead, nearest first, without the ties."""
        leaders = self.places["leader"]
        judged = [[variant for variant in tied if leaders[variant] is not None] for tied in ranking]
        return [variant for tied in list(filter(None, judged))[1:] for variant in tied]

    def doubtful(self, rivals: Sequence[int]) -> list[int]:
        """Those that may be as good as their leader."""
        return [rival for rival in rivals if self.places["lead"][rival] in ("noise", "untested")]

    def front(self, first: Measure, second: Measure, among: Sequence[int]) -> list[int]:
        """Those that rank better in `second` than all that rank before them in `first`."""
        xs, ys = self.places[first.path], self.places[second.path]
        front: list[tuple[int, int, int]] = []
        for x, y, variant in sorted((xs[variant], ys[variant], variant) for variant in among
                                    if xs[variant] is not None and ys[variant] is not None):
            if not front or y < front[-1][1] or (x, y) == front[-1][:2]:
                front.append((x, y, variant))
        return [variant for _, _, variant in front]

    @cached_property
    def is_unbuildable(self) -> Array:
        return np.array([bool(cause) for cause in self.texts("machine.cannot_be_built")])

    @cached_property
    def looks(self) -> dict[int, Key]:
        """The variants in colour, which they keep in every chart. Of many, these are the best of
        each job, an even choice from the front that was asked for, or the best and its rivals."""
        named, most = self.drawn, len(style.COLOURS)
        if len(named) > MOST_NAMED:
            if len(self.contests) > 1:
                named = [ranking[0][0] for ranking in self.contests]
            elif self.query["pareto"]:
                named = self.best_first
            else:
                rivals = self.rivals(self.ranking) if self.ranking else []
                chosen = [*self.best_first[:1], *rivals[:1], *self.doubtful(rivals)[:2],
                          *self.best_first]
                named = list(dict.fromkeys(chosen))[:most]
            named = [named[place] for place in spaced(len(named), most)]
        return {variant: style.line(self.brief_labels[variant], index)
                for index, variant in enumerate(named)}

    # ---- Keys ----

    def short_key(self, key: str) -> str:
        """Its last word; or, where another key shares that, as many as tell them apart."""
        parts = key.split(".")
        endings = (".".join(parts[-count:])
                   for count in range(1 + (key in DEAD_PARTS), len(parts)))
        return next((ending for ending in endings
                     if sum(other.endswith("." + ending) for other in self.keys) == 1), key)

    def numbers(self, key: str) -> Array:
        """A study also has one for a list of sizes."""
        if self.is_study:
            return self.results[0][f"variants/numbers/{key}"]
        return self.measure(f"keys.{key}").values[:, 0]

    def is_numeric(self, key: str) -> bool:
        return bool(np.isfinite(self.numbers(key)).all())

    @cached_property
    def scales(self) -> list[Scale]:
        """Those along which a line can be drawn. Presets differ in too much for that."""
        numbers = {key: self.numbers(key) for key in self.keys if self.is_numeric(key)}
        found = [Scale(self.short_key(key), LABELS.get(key, words.spoken(self.short_key(key))),
                       values, self.free_keys(values)) for key, values in numbers.items()]
        chips, pns = (self.measures[f"machine.{name}"].values[:, 0] for name in ("chips", "pns"))
        free = [key for key in self.free_keys(chips) if key in self.free_keys(pns)]
        # Chips come first, unless machines of several sizes have the same number of them.
        found.insert(0 if free == self.free_keys(chips) else len(found),
                     Scale("chips", "chips", chips, free))
        return [scale for scale in found
                if any(differs(scale.values[line]) for line in self.group_by(scale.free_keys))]

    def free_keys(self, values: Array) -> list[str]:
        """All but those that simply move with the values, as a map's size does in weak scaling,
        and those that --best-over has chosen."""
        known = [variant for variant in self.drawn if np.isfinite(values[variant])]
        steps = len(set(values[known]))
        return [key for key, texts in self.keys.items()
                if f"keys.{key}" not in self.query["best_over"] and (
                    key == "machine.preset" or
                    len({(values[variant], texts[variant]) for variant in known}) > steps)]

    def group_by(self, keys: Sequence[str]) -> list[list[int]]:
        """The drawn variants that agree in these keys, in order of first appearance."""
        found: dict[tuple[str, ...], list[int]] = {}
        for variant in self.drawn:
            found.setdefault(tuple(self.keys[key][variant] for key in keys), []).append(variant)
        return list(found.values())

    def phrase(self, key: str, value: str) -> str:
        if key in COUNTED and value.isdigit():
            return words.plural(int(value), COUNTED[key])
        if key in DEAD_PARTS:
            return (f"{DEAD_PARTS[key]} {value}" if value.startswith("[") else
                    f"{words.percent(float(value))} {DEAD_PARTS[key]}")
        if key == "faults.at":
            return f"faults at {value}"
        is_word = value.lstrip("[")[:1].isalpha() and value not in ("true", "false")
        return value if is_word else f"{self.short_key(key)} {value}"

    def describe(self, variants: Sequence[int], keys: Sequence[str]) -> str:
        """What these variants have in common: their name, and the keys that it does not cover."""
        first = variants[0]
        named = (any(key not in self.grid for key in keys) and self.names[first] != ""
                 and all(self.names[variant] == self.names[first] for variant in variants))
        phrases = [self.names[first]] if named else []
        for key in keys:
            value = self.keys[key][first]
            if value and (key in self.grid or not named):
                phrases.append(self.phrase(key, value))
        return words.short(", ".join(phrases), 90)

    @cached_property
    def brief_labels(self) -> list[str]:
        """One for each variant, all different."""
        briefs = [self.describe([variant], list(self.keys)) for variant in range(len(self.labels))]
        for labels in [briefs] * self.is_study + [[words.short(text, 90) for text in self.labels]]:
            if all(labels) and len(set(labels)) == len(labels):
                return labels
        return [f"{variant}: {words.short(label)}" for variant, label in enumerate(self.labels)]
