"""What a Liberty library says about its cells, in seconds, farads, joules, watts and um^2."""
from __future__ import annotations

import bisect
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Iterator

COMMENT = re.compile(r"/\*.*?\*/|\\\s*\n", re.S)
STATEMENT = re.compile(r'''(\w+)\s*(?: :\s*("[^"]*"|[^;\n]*) | \(((?:"[^"]*"|[^")])*)\)\s*(\{)? )
                           | \}''', re.X)
PREFIXES = {"": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}


@dataclass(eq=False)
class Group:
    kind: str
    name: str
    values: dict[str, str] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)

    def each(self, *kinds: str) -> Iterator[Group]:
        return (group for group in self.groups if group.kind in kinds)

    def pins(self, direction: str) -> list[Group]:
        return [pin for pin in self.each("pin") if pin.values.get("direction") == direction]


def parse(text: str) -> Group:
    open_groups = [Group("file", "")]
    for name, value, arguments, brace in STATEMENT.findall(COMMENT.sub(" ", text)):
        if brace:
            open_groups.append(Group(name, arguments.replace('"', "").strip()))
            open_groups[-2].groups.append(open_groups[-1])
        elif name:
            open_groups[-1].values[name] = (value or arguments).replace('"', "").strip()
        elif len(open_groups) > 1:
            open_groups.pop()
    return open_groups[0]


def unit(text: str) -> float:
    """Of a text such as "1ns", "100ps" or "1, ff"."""
    number, symbol = re.findall(r"[\d.]+|[a-z]+", text.lower())
    return float(number) * PREFIXES[symbol[:-1]]


def numbers(text: str) -> list[float]:
    return [float(word) for word in text.replace(",", " ").split()]


def evaluate(function: str, values: dict[str, bool]) -> bool:
    """Liberty binds NOT most tightly, then XOR, then AND (also written as a space), then OR."""
    tokens = re.findall(r"[\w\[\]]+|\S", function)[::-1]

    def take(*symbols: str) -> bool:
        return bool(tokens) and tokens[-1] in symbols and bool(tokens.pop())

    def operand() -> bool:
        if take("!"):
            return not operand()
        if take("("):
            value = disjunction()
            take(")")
        else:
            value = {"0": False, "1": True, **values}[tokens.pop()]
        return value != take("'")

    def parity() -> bool:
        value = operand()
        while take("^"):
            value ^= operand()
        return value

    def conjunction() -> bool:
        value = parity()
        while take("&", "*") or (tokens and tokens[-1] not in "|+)"):
            value &= parity()
        return value

    def disjunction() -> bool:
        value = conjunction()
        while take("|", "+"):
            value |= conjunction()
        return value

    return disjunction()


@lru_cache(maxsize=None)
def truth_table(cell: Group, output: Group) -> int:
    """Bit i is the output for the inputs i, the first one lowest; a flip-flop's, after an edge."""
    inputs, table = cell.pins("input"), 0
    for row in range(1 << len(inputs)):
        values = {pin.name: bool(row >> at & 1) for at, pin in enumerate(inputs)}
        for state in cell.each("ff"):
            stored = evaluate(state.values["next_state"], values)
            values.update(zip(re.findall(r"\w+", state.name), (stored, not stored)))
        table |= evaluate(output.values["function"], values) << row
    return table


class Library:
    """Tables are read at one slope of the inputs: that of an inverter which drives four others."""

    def __init__(self, path: Path) -> None:
        library = next(parse(path.read_text(errors="replace")).each("library"), None)
        if library is None:
            raise ValueError(f"{path} is not a Liberty library")
        self.path = path
        self.cells = {cell.name: cell for cell in library.each("cell")}
        self.templates = {group.name: group
                          for group in library.each("lu_table_template", "power_lut_template")}
        self.second = unit(library.values.get("time_unit", "1ns"))
        self.farad = unit(library.values["capacitive_load_unit"])
        self.watt = unit(library.values["leakage_power_unit"])
        volt = unit(library.values.get("voltage_unit", "1V"))
        self.joule = self.farad * volt**2
        self.volts = float(library.values["nom_voltage"]) * volt
        self.inverter = self.smallest_gate(1, 0b01)
        self.fan_out_of_four = 4 * self.capacitance(self.inverter.pins("input")[0])
        self.slope = 0.0
        for _ in range(3):
            self.slope = self.second * self.mean(self.inverter.pins("output")[0], "timing",
                                                 self.fan_out_of_four, "_transition")

    def smallest(self, what: str, cells: list[Group]) -> Group:
        usable = [cell for cell in cells if cell.values.get("dont_use") != "true"]
        if not usable:
            raise ValueError(f"{self.path} has no {what}")
        return min(usable, key=lambda cell: (self.area(cell), self.leakage(cell)))

    def smallest_gate(self, inputs: int, table: int) -> Group:
        def fits(cell: Group) -> bool:
            outputs = cell.pins("output")
            return (len(cell.pins("input")) == inputs and len(outputs) == 1
                    and not any(cell.each("ff", "latch", "statetable"))
                    and "function" in outputs[0].values and "three_state" not in outputs[0].values
                    and truth_table(cell, outputs[0]) == table)
        return self.smallest(f"gate with the truth table {table:0{2**inputs}b}",
                             [cell for cell in self.cells.values() if fits(cell)])

    def area(self, cell: Group) -> float:
        return float(cell.values.get("area", 0))

    def leakage(self, cell: Group) -> float:
        states = [float(state.values["value"]) for state in cell.each("leakage_power")]
        return self.watt * float(cell.values.get("cell_leakage_power", fmean(states or [0])))

    def capacitance(self, pin: Group) -> float:
        return self.farad * float(pin.values.get("capacitance", 0))

    def look_up(self, table: Group, load: float) -> float:
        """It interpolates within the table, and extrapolates beyond."""
        template = self.templates.get(table.name, table).values
        values = numbers(table.values["values"])
        for axis in ("1", "2"):
            if "variable_" + axis not in template:
                break
            points = numbers({**template, **table.values}["index_" + axis])
            is_load = "capacitance" in template["variable_" + axis]
            wanted = load / self.farad if is_load else self.slope / self.second
            if len(points) > 1:
                low = min(max(bisect.bisect(points, wanted) - 1, 0), len(points) - 2)
                share = (wanted - points[low]) / (points[low + 1] - points[low])
                size = len(values) // len(points)
                values = [below + share * (above - below) for below, above in
                          zip(values[low * size:(low + 1) * size], values[(low + 1) * size:])]
        return values[0]

    @lru_cache(maxsize=None)
    def mean(self, pin: Group, kind: str, load: float, part: str) -> float:
        """Over all arcs and states, and over the rising and falling tables named by `part`."""
        return fmean([self.look_up(table, load) for arc in pin.each(kind)
                      for table in arc.groups if part in table.kind] or [0])

    def delay(self, output: Group, load: float) -> float:
        return self.second * self.mean(output, "timing", load, "cell_")

    def energy(self, pin: Group, load: float = 0) -> float:
        """What the cell spends inside when this pin toggles."""
        return self.joule * self.mean(pin, "internal_power", load, "power")
