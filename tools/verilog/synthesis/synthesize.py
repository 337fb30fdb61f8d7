"""Maps the machine to a cell library, and measures it. `make synthesize` runs this."""
from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path

from liberty import Library, truth_table
from netlist import HIGH, MOST_LOADS, Instance, Netlist

OUT = Path("out")

# The usual `synth`, without the passes that take long and gain little here. Modules that are marked
# keep_hierarchy are mapped once, however often they occur.
MAPPING = """
read_verilog -defer -I. {sources}
read_verilog -lib out/clock_gate.v
hierarchy -check -top machine
proc -noopt
flatten
opt_expr; opt_clean
opt -fast -nosdff
wreduce; peepopt; opt_clean
alumacc
memory
opt -fast -nosdff -mux_undef
techmap -map synthesis/gate_clocks.v
opt_merge -share_all
techmap
opt -fast -nodffe -nosdff -mux_undef
dfflibmap -liberty out/cells.lib
abc -liberty out/cells.lib -constr out/abc.constr -script out/abc.script
setattr -mod -unset keep_hierarchy
flatten
hierarchy -top machine
opt_clean -purge
setattr -unset src -unset hdlname
write_json out/netlist.json
"""

# It maps for the least delay, and then recovers area on the other paths.
ABC = f"strash; &get -n; &dch; &nf; &put; buffer -p -N {MOST_LOADS}; upsize; dnsize\n"

TIMING = """
read_liberty out/cells.lib
read_verilog out/timing.v
link_design machine
create_clock -name clk -period {period} [get_ports clk]
set_input_delay 0 -clock clk [get_ports {{{inputs}}}]
set_output_delay 0 -clock clk [all_outputs]
report_checks -digits 4
"""

# At each rising edge, it notes the ports, and whether the cycle was one of the run's.
RECORDER = """
module recorder;
    integer file;
    reg [63:0] cycles = 0;
    initial file = $fopen("out/ports.txt", "w");
    always @(posedge bench.machine.clk) begin
        $fdisplay(file, "%b", {{bench.cycles != cycles, {ports}}});
        cycles = bench.cycles;
    end
endmodule
"""

STEPS_PER_GATE = 8  # of simulated time, in the delay of an inverter that drives four others
MOST_STEPS = 255  # of one cell's delay, as in toggles.c


def run(log: str, *command: str) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    (OUT / log).write_text(done.stdout)
    if done.returncode:
        raise ValueError(f"{command[0]} failed; see {OUT / log}:\n{done.stdout[-600:]}")
    return done.stdout


def write(name: str, text: str) -> str:
    (OUT / name).write_text(text)
    return str(OUT / name)


def map_to_cells(library: Library, sources: list[str]) -> Netlist:
    # The tools' scripts cannot quote every path.
    link, target = OUT / "cells.lib", library.path.resolve()
    if link.resolve() != target:
        link.unlink(missing_ok=True)
        link.symlink_to(target)
    write("clock_gate.v", "module clock_gate (input clk, enable, output gated); endmodule\n")
    write("abc.script", ABC)
    write("abc.constr", f"set_driving_cell {library.inverter.name}\n"
                        f"set_load {library.fan_out_of_four * 1e15}\n")
    run("yosys.log", "yosys", "-s", write("mapping.ys", MAPPING.format(sources=" ".join(sources))))
    netlist = Netlist(OUT / "netlist.json", library)
    (OUT / "netlist.json").unlink()
    write("netlist.v", netlist.verilog(netlist.instances()))
    return netlist


def shortest_period(netlist: Netlist) -> float:
    """Every path runs from edge to edge, so the worst slack at one period gives the least one."""
    second = netlist.library.second
    period = 1e-7 / second
    write("timing.v", netlist.verilog(netlist.with_ideal_clocks()))
    script = TIMING.format(period=period, inputs=" ".join(f"{port}[*]" for port in netlist.inputs))
    report = run("timing.log", "sta", "-no_splash", "-exit", write("timing.tcl", script))
    slack = re.search(r"(-?[\d.]+)\s+slack", report)
    if not slack or "Error" in report:
        raise ValueError(f"OpenSTA could not time the netlist; see {OUT / 'timing.log'}")
    return (period - float(slack[1])) * second


def describe(netlist: Netlist) -> str:
    """The circuit, as toggles.c reads it."""
    library, loads = netlist.library, netlist.loads()
    gate_delay = library.delay(library.inverter.pins("output")[0], library.fan_out_of_four)
    step = gate_delay / STEPS_PER_GATE
    enables = {netlist.clock: HIGH, **{gate.gated: gate.enable for gate in netlist.gates}}
    clocked: dict[int | None, list[str]] = {None: [], **{clock: [] for clock in enables}}

    def add(instance: Instance) -> None:
        inputs = [net for _, net in instance.connected("input")]
        for pin, net in instance.connected("output"):
            steps = min(max(round(library.delay(pin, loads[net]) / step), 1), MOST_STEPS)
            clocked[instance.nets.get(instance.clock_pin() or "")].append(
                f"{net} {steps} {truth_table(instance.cell, pin)} {len(inputs)} "
                + " ".join(map(str, inputs)))

    for instance in netlist.logic:
        add(instance)
    inputs, outputs = ([str(net) for nets in ports.values() for net in reversed(nets)]
                       for ports in (netlist.inputs, netlist.outputs))
    lines = [f"{netlist.nets} {len(enables)}",
             f"{len(inputs)} {len(outputs)} {2 * STEPS_PER_GATE}", *inputs, *outputs,
             str(len(clocked[None])), *clocked[None]]
    for clock, enable in enables.items():
        lines += [f"{clock} {enable} {len(clocked[clock])}", *clocked[clock]]
    return "\n".join(lines)


def count_toggles(netlist: Netlist, sources: list[str]) -> list[int]:
    """The netlist gets the inputs of the run, and must give its outputs, the weights among them."""
    ports = ", ".join(f"bench.machine.{port}" for port in [*netlist.inputs, *netlist.outputs])
    run("recorder.log", "iverilog", "-g2005", "-I.", "-s", "bench", "-s", "recorder", "-o",
        "out/recorder", "bench.v", write("recorder.v", RECORDER.format(ports=ports)), *sources)
    run("recorder.log", "vvp", "-n", "out/recorder")
    counts = run("toggles.txt", "out/toggles", write("circuit.txt", describe(netlist)),
                 "out/ports.txt")
    return [int(count) for count in counts.split()]


def main(liberty: str, *sources: str) -> None:
    library = Library(Path(liberty))
    netlist = map_to_cells(library, list(sources))
    cells = [instance.cell for instance in netlist.instances()]
    figures = json.dumps({
        "area_mm2": sum(map(library.area, cells)) * 1e-6,
        "period_ns": shortest_period(netlist) * 1e9,
        "leakage_watts": sum(map(library.leakage, cells)),
        "dynamic_joules": netlist.joules(count_toggles(netlist, list(sources))),
    }, indent=2)
    write("figures.json", figures + "\n")
    print(figures)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyError as missing:
        sys.exit(f"{sys.argv[1]} does not give {missing}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
