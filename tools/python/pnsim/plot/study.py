"""A study's variants: what sets them apart, and the statistics that the sweep stored for them."""
from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple, Sequence

import h5py
import numpy as np

from . import style
from .result import Array, Result

TOTALS = {"cycles": "cycles", "joules": "energy (J)", "bits": "traffic (bits)",
          "messages": "messages", "presentations": "presentations",
          "static_joules": "leakage (J)"}
COSTS = ("cycles", "joules", "area_mm2", "bits", "messages", "presentations")  # each has a front
LABELS = {**TOTALS, "area_mm2": "area (mm²)", "watts": "power (W)",
          "area.logic": "area of logic (mm²)", "area.memory": "area of memory (mm²)",
          "area.links": "area of links (mm²)", "machine.chip_mm2": "area of a chip (mm²)",
          **style.QUALITIES, "seconds": "simulated time (s)",
          "off_chip_bits": "off-chip traffic (bits)", "converged_share": "share of runs converged",
          "per_presentation.cycles": "cycles a presentation",
          "per_presentation.joules": "energy a presentation (J)",
          "machine.pns": "PNs", "machine.pns_per_chip": "PNs a chip",
          "machine.on_chip.latency": "on-chip latency (cycles a hop)",
          "machine.off_chip.latency": "off-chip latency (cycles a hop)",
          "machine.on_chip.width": "on-chip link width (bits a cycle)",
          "machine.off_chip.width": "off-chip link width (bits a cycle)",
          "kohonen.delay": "delay (presentations)", "kohonen.map": "nodes in the map"}
COUNTED = {"data.dims": "input"}  # keys whose last word would not say what they count


class Measure(NamedTuple):
    name: str
    label: str
    values: Array  # [variant]: median, and the low and high ends of its interval


class Scale(NamedTuple):
    """A number that differs between variants, and can serve as an axis."""
    name: str
    label: str
    values: Array


def measure_name(path: str) -> str:
    return path.removeprefix("cost/").removeprefix("metrics/").replace("/", ".")


def differs(values: Array) -> bool:
    return len(np.unique(values[~np.isnan(values)])) > 1


def groups(columns: Sequence[Sequence[str]], among: Sequence[int]) -> list[list[int]]:
    """The variants that agree in every column, in order of first appearance."""
    found: dict[tuple[str, ...], list[int]] = {}
    for variant in among:
        found.setdefault(tuple(column[variant] for column in columns), []).append(variant)
    return list(found.values())


class Study:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.labels, self.names = result.texts("variants/label"), result.texts("variants/name")
        self.all = range(len(self.labels))
        keys = {key: result.texts(f"variants/keys/{key}")
                for key in result.members("variants/keys")}
        self.keys = {key: values for key, values in keys.items() if len(set(values)) > 1}
        self.grid = [key for key in result.texts("axes") if key in self.keys]
        self.measures: dict[str, Measure] = {}
        share = result["variants/converged_share"]
        self.has_stop_rule = bool(np.isfinite(share).all())
        self.add_measures("statistics", "")
        self.add_measures("host/statistics", "host.")
        self.add_measure("converged_share", "1", np.column_stack([share, share, share]))
        self.quality = self.measures.get(measure_name(result.summary["quality"]))

    def add_measures(self, group: str, prefix: str) -> None:
        def add(path: str, item: h5py.HLObject) -> None:
            if isinstance(item, h5py.Dataset):
                self.add_measure(prefix + measure_name(path), item.attrs["unit"], item[()])
        if group in self.result:
            self.result.file[group].visititems(add)

    def add_measure(self, name: str, unit: str, values: Array) -> None:
        words = name.replace("_", " ").replace(".", " ")
        label = LABELS.get(name, words if unit == "1" or unit in words else f"{words} ({unit})")
        if name.startswith("test.") and name[5:] in LABELS:
            label = "test " + LABELS[name[5:]]
        if name in TOTALS and self.has_stop_rule:
            label = re.sub(r"^\w+", r"\g<0> to converge", label)
        if not np.isnan(values[:, 0]).all():
            self.measures[name] = Measure(name, label, values)

    def short_key(self, key: str) -> str:
        """Its last word; or, where another key shares that, as many as tell them apart."""
        words = key.split(".")
        endings = (".".join(words[-count:]) for count in range(1, len(words)))
        return next((ending for ending in endings
                     if sum(other.endswith("." + ending) for other in self.keys) == 1), key)

    def numbers(self, key: str) -> Array:
        return self.result[f"variants/numbers/{key}"]

    def is_numeric(self, key: str) -> bool:
        return bool(np.isfinite(self.numbers(key)).all())

    def scales(self) -> list[Scale]:
        """Those along which a line can be drawn. Presets differ in too much for that."""
        found = [Scale(self.short_key(key), LABELS.get(key, key), self.numbers(key))
                 for key in self.keys if self.is_numeric(key)]
        if "machine.chips" in self.measures:
            found.insert(0, Scale("chips", "chips", self.measures["machine.chips"].values[:, 0]))
        return [scale for scale in found
                if any(differs(scale.values[line])
                       for line in self.group_by(self.free_keys(scale), self.all))]

    def free_keys(self, scale: Scale) -> list[str]:
        """The keys that do not simply move with the scale, as a map's size does in weak scaling."""
        known = np.flatnonzero(np.isfinite(scale.values))
        steps = len(set(scale.values[known]))
        return [key for key, texts in self.keys.items() if key == "machine.preset" or
                len({(scale.values[variant], texts[variant]) for variant in known}) > steps]

    def group_by(self, keys: Sequence[str], among: Sequence[int]) -> list[list[int]]:
        return groups([self.keys[key] for key in keys], among)

    def phrase(self, key: str, value: str) -> str:
        if key in COUNTED and value.isdigit():
            return style.plural(int(value), COUNTED[key])
        is_word = value.lstrip("[")[:1].isalpha() and value not in ("true", "false")
        return value if is_word else f"{self.short_key(key)} {value}"

    def describe(self, variants: Sequence[int], keys: Sequence[str]) -> str:
        """What these variants have in common: their name, and the keys that it does not cover."""
        first = variants[0]
        named = (any(key not in self.grid for key in keys) and self.names[first] != ""
                 and all(self.names[variant] == self.names[first] for variant in variants))
        words = [self.names[first]] if named else []
        for key in keys:
            value = self.keys[key][first]
            if value and (key in self.grid or not named):
                words.append(self.phrase(key, value))
        return style.short(", ".join(words), 60)

    @cached_property
    def obstacles(self) -> list[str]:
        """Why each variant cannot be built, from its first seed that says so; else empty."""
        path = "runs/machine/cannot_be_built"
        texts = self.result.texts(path) if path in self.result else []
        seeds = self.result.summary["seeds"]
        return [next(filter(None, texts[variant * seeds:(variant + 1) * seeds]), "")
                for variant in self.all]

    @cached_property
    def is_unbuildable(self) -> Array:
        return np.array([bool(cause) for cause in self.obstacles])

    @cached_property
    def brief_labels(self) -> list[str]:
        """One for each variant, all different."""
        briefs = [self.describe([variant], list(self.keys)) for variant in self.all]
        if all(briefs) and len(set(briefs)) == len(briefs):
            return briefs
        return [f"{variant}: {style.short(self.labels[variant])}" for variant in self.all]
