"""A flat netlist of library cells and clock gates, and what each toggle in it costs."""
from __future__ import annotations

import json
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path

from liberty import Group, Library

LOW, HIGH = 0, 1  # the constant nets
MOST_LOADS = 10  # on one net, other than a clock


@dataclass
class Instance:
    cell: Group
    nets: dict[str, int]  # by pin

    def connected(self, direction: str) -> list[tuple[Group, int]]:
        return [(pin, self.nets[pin.name]) for pin in self.cell.pins(direction)
                if pin.name in self.nets]

    def clock_pin(self) -> str | None:
        """Of a flip-flop."""
        return next((state.values["clocked_on"].strip("() ") for state in self.cell.each("ff")),
                    None)


@dataclass
class ClockGate:
    enable: int
    gated: int


class Netlist:
    def __init__(self, path: Path, library: Library) -> None:
        """Reads the module `machine` from the JSON of Yosys."""
        def net(bit: int | str) -> int:
            return bit if isinstance(bit, int) else HIGH if bit == "1" else LOW

        module = json.loads(path.read_text())["modules"]["machine"]
        self.library = library
        self.inputs, self.outputs = (
            {name: [net(bit) for bit in port["bits"]] for name, port in module["ports"].items()
             if port["direction"] == direction} for direction in ("input", "output"))
        self.clock, = self.inputs.pop("clk")
        self.logic: list[Instance] = []
        self.gates: list[ClockGate] = []
        self.nets = 1 + max(net(bit) for wire in module["netnames"].values()
                            for bit in wire["bits"])
        for cell in module["cells"].values():
            nets = {pin: net(bits[0]) for pin, bits in cell["connections"].items() if bits}
            if cell["type"] == "clock_gate":
                self.gates.append(ClockGate(nets["enable"], nets["gated"]))
            elif cell["type"] in library.cells:
                self.logic.append(Instance(library.cells[cell["type"]], nets))
            else:
                raise ValueError(f"{library.path} has no cell for Yosys's {cell['type']}")
        self.buffer_loads()

        # The nets inside the clock gates, each with the net that it toggles with.
        self.followers: dict[int, int] = {}
        self.gate_cells = self.build_gates()

    def buffer_loads(self) -> None:
        """ABC maps one module's logic at a time, and takes all else on a net for a single load."""
        loads: dict[int, deque[tuple[Instance, str]]] = defaultdict(deque)
        # Flip-flops come first, so that logic stays nearest to its driver.
        for instance in sorted(self.logic, key=lambda each: not each.clock_pin()):
            for pin, net in instance.connected("input"):
                if net > HIGH and pin.name != instance.clock_pin():
                    loads[net].append((instance, pin.name))
        cell = self.library.smallest_gate(1, 0b10)
        source, output = cell.pins("input")[0].name, cell.pins("output")[0].name
        for net, pins in loads.items():
            while len(pins) > MOST_LOADS:
                for instance, name in (pins.popleft() for _ in range(MOST_LOADS)):
                    instance.nets[name] = self.nets
                self.logic.append(Instance(cell, {source: net, output: self.nets}))
                pins.append((self.logic[-1], source))
                self.nets += 1

    def follower_of(self, net: int) -> int:
        self.followers[self.nets] = net
        self.nets += 1
        return self.nets - 1

    def build_gates(self) -> list[Instance]:
        """From the library's own clock gate, or else from a latch and an AND."""
        library, cells = self.library, list(self.library.cells.values())
        whole = [cell for cell in cells
                 if cell.values.get("clock_gating_integrated_cell", "").startswith("latch_posedge")]
        if whole:
            cell = library.smallest("clock gate", whole)
            roles = {pin.name: next((role for role in ("clock", "enable", "out")
                                     if f"clock_gate_{role}_pin" in pin.values), "test")
                     for pin in cell.pins("input") + cell.pins("output")}
            return [Instance(cell, {pin: {"clock": self.clock, "enable": gate.enable, "test": LOW,
                                          "out": gate.gated}[role] for pin, role in roles.items()})
                    for gate in self.gates]

        def wired(cell: Group, *nets: int) -> Instance:
            pins = cell.pins("input") + cell.pins("output")
            return Instance(cell, {pin.name: net for pin, net in zip(pins, nets)})

        latch = library.smallest("clock gate and no latch", [
            cell for cell in cells if len(cell.pins("input")) == 2 and any(cell.each("latch"))])
        state = next(latch.each("latch"))
        opener, held = state.values["enable"], state.name.split(",")[0].strip()
        output = next(pin for pin in latch.pins("output") if pin.values["function"] == held)
        both, built = library.smallest_gate(2, 0b1000), []
        for gate in self.gates:
            clock, enabled = self.clock, self.follower_of(gate.enable)
            if "!" not in opener and "'" not in opener:  # it must be open while the clock is low
                clock = self.follower_of(self.clock)
                built.append(wired(library.inverter, self.clock, clock))
            built.append(Instance(latch, {opener.strip("!'() "): clock, output.name: enabled,
                                          state.values["data_in"]: gate.enable}))
            built.append(wired(both, self.clock, enabled, gate.gated))
        return built

    def instances(self) -> list[Instance]:
        return self.logic + self.gate_cells

    def with_ideal_clocks(self) -> list[Instance]:
        """For timing: no gate delays the clock, and an enable must meet it as a register's data."""
        gated = {gate.gated for gate in self.gates}
        model = next(instance for instance in self.logic if instance.clock_pin())
        ends = [Instance(model.cell, {
            pin.name: self.clock if pin.name == model.clock_pin() else net if net <= HIGH
            else gate.enable for pin, net in model.connected("input")}) for gate in self.gates]
        return ends + [Instance(instance.cell, {pin: self.clock if net in gated else net
                                                for pin, net in instance.nets.items()})
                       for instance in self.logic]

    def verilog(self, instances: list[Instance]) -> str:
        names = [f"n{net}" for net in range(self.nets)]
        names[LOW], names[HIGH], names[self.clock] = "1'b0", "1'b1", "clk"
        for port, nets in self.inputs.items():
            for at, net in enumerate(nets):
                names[net] = f"{port}[{at}]"
        lines = [f"module machine (clk, {', '.join([*self.inputs, *self.outputs])});", "input clk;"]
        for direction, ports in ("input", self.inputs), ("output", self.outputs):
            lines += [f"{direction} [{len(nets) - 1}:0] {port};" for port, nets in ports.items()]
        lines += [f"wire {name};" for net, name in enumerate(names) if name == f"n{net}"]
        for number, instance in enumerate(instances):
            pins = ", ".join(f".{pin}({names[net]})" for pin, net in instance.nets.items())
            lines.append(f"{instance.cell.name} c{number} ({pins});")
        lines += [f"assign {port}[{at}] = {names[net]};"
                  for port, nets in self.outputs.items() for at, net in enumerate(nets)]
        return "\n".join([*lines, "endmodule", ""])

    def loads(self) -> dict[int, float]:
        """The capacitance of the pins on each net. Wires are left out."""
        loads: dict[int, float] = defaultdict(float)
        for instance in self.instances():
            for pin, net in instance.connected("input"):
                loads[net] += self.library.capacitance(pin)
        # Three digits are enough, and let many nets share one look-up.
        return defaultdict(float, {net: float(f"{load:.2e}") for net, load in loads.items()})

    def joules(self, toggles: list[int]) -> float:
        library, loads = self.library, self.loads()
        toggles = [toggles[self.followers.get(net, net)] for net in range(self.nets)]
        total = sum(toggles[net] * load for net, load in loads.items()) * library.volts**2 / 2
        # A real clock has buffers, so a gate's tables are not stretched to all of its flip-flops.
        gated = {gate.gated for gate in self.gates}
        for instance in self.instances():
            for pin, net in instance.connected("input"):
                total += toggles[net] * library.energy(pin)
            for pin, net in instance.connected("output"):
                load = library.fan_out_of_four if net in gated else loads[net]
                total += toggles[net] * library.energy(pin, load)
        return total
