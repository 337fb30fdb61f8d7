"""make synthesize, with the cell library of Debian's qflow-tech-osu018."""
import json
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from hardware import Machine

pytestmark = pytest.mark.slow

CELLS = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
MAP = {"presentations": 8, "data": {"source": "square"},
       "kohonen": {"map": [4], "format": "U0.6"}, "machine": {"pns": 2}}
NETWORK = {"model": "backprop", "presentations": 4, "data": {"source": "arm"},
           "backprop": {"hidden": [2], "format": "Q1.4", "activation_bits": 4, "delta_bits": 4,
                        "rate": 0.5, "momentum": 0, "propagation": "sign"},
           "machine": {"pns": 2}}

# A register of eight bits, which takes the opposite of its last value in every fourth cycle.
REGISTER = """
module machine (input clk, input writes, input [7:0] in, output reg [7:0] out);
    always @(posedge clk) if (writes) out <= in;
endmodule
"""
REGISTER_BENCH = """
module bench;
    reg clk = 0;
    integer cycles = 0, step;
    wire [7:0] out;
    machine machine (.clk(clk), .writes(step % 4 == 0), .in({8{step[2]}}), .out(out));
    initial for (step = 0; step < 48; step = step + 1) begin
        #1 clk = 1;
        #1 clk = 0;
        cycles = cycles + (step >= 4 && step < 44);
    end
endmodule
"""


def synthesize(machine, *settings):
    done = machine.make("synthesize", f"LIBERTY={CELLS}", *settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((machine.folder / "out" / "figures.json").read_text())


def yosys(machine, script):
    return subprocess.run(["yosys", "-p", script], cwd=machine.folder, check=True, text=True,
                          capture_output=True).stdout


@pytest.mark.parametrize("config", [MAP, NETWORK], ids=["map", "backprop"])
def test_the_netlist_learns_the_runs_weights(train, config):
    machine = Machine(train(config))
    figures = synthesize(machine)
    assert list(figures) == ["area_mm2", "period_ns", "leakage_watts", "dynamic_joules"]
    assert min(figures.values()) > 0

    # Yosys adds up the area by itself, and gives Icarus the cells' models to run the netlist.
    report = yosys(machine, f"read_liberty -ignore_miss_func {CELLS}; "
                            "write_verilog -noattr out/cells.v; read_verilog out/netlist.v; "
                            f"stat -liberty {CELLS} machine")
    [area] = re.findall(r"Chip area for module .*: ([\d.]+)", report)
    assert figures["area_mm2"] == pytest.approx(float(area) / 1e6)
    # Gates spread an unknown value where the design ignores it, so each register starts at 0.
    cells = machine.folder / "out" / "cells.v"
    cells.write_text(re.sub(r"(?m)^( +reg \w+);", r"\1 = 0;", cells.read_text()))
    machine.simulate("SIMULATOR=icarus", "RTL=out/netlist.v out/cells.v")
    assert machine.has_the_runs_weights
    assert abs(machine.cycle_error) <= 0.02


@pytest.fixture
def register(train):
    machine = Machine(train(MAP))
    (machine.folder / "register.v").write_text(REGISTER)
    (machine.folder / "bench.v").write_text(REGISTER_BENCH)
    return machine


def test_toggles_are_counted_behind_a_clock_gate(register):
    synthesize(register, "RTL=register.v")
    netlist = (register.folder / "out" / "netlist.v").read_text()
    toggles = (register.folder / "out" / "toggles.txt").read_text().split()
    flip_flops = re.findall(r"DFFPOSX1 \w+ \(\.CLK\(n(\d+)\), .*\.Q\(n(\d+)\)", netlist)
    # Of the 40 cycles that count, 10 write.
    assert [(toggles[int(clock)], toggles[int(out)]) for clock, out in flip_flops] == 8 * [
        ("20", "10")]


def test_a_value_reaches_many_registers_through_buffers(register):
    register.plant("register.v", "    always @(posedge clk) if (writes) out <= in;", """
        reg [7:0] words[0:127];
        reg [6:0] at = 0;
        always @(posedge clk) {at, words[at], out} <= {at + writes, ~in, words[at ^ in]};""")
    register.make("synthesize", f"LIBERTY={CELLS}", "RTL=register.v")
    netlist = (register.folder / "out" / "netlist.v").read_text()
    loads = Counter(re.findall(r"DFFPOSX1 .*\.D\(([^)]+)\)", netlist))
    assert loads.total() > 1024 and max(loads.values()) <= 10


def test_a_netlist_that_differs_from_the_design_gives_no_figures(register):
    register.plant("register.v", "    always @(posedge clk) if (writes) out <= in;", """
        `ifdef SYNTHESIS
            always @(posedge clk) if (writes) out <= in ^ 1;
        `else
            always @(posedge clk) if (writes) out <= in;
        `endif""")
    done = register.make("synthesize", f"LIBERTY={CELLS}", "RTL=register.v")
    assert "the netlist's outputs differ" in done.stderr
    assert not (register.folder / "out" / "figures.json").exists()


@pytest.mark.parametrize("setting, cause", [
    ("LIBERTY=", "name a cell library"), ("LIBERTY=none.lib", "No such file or directory"),
    ("LIBERTY=bench.v", "bench.v is not a Liberty library")])
def test_a_bad_library_is_named(register, setting, cause):
    done = register.make("synthesize", setting)
    assert done.returncode != 0 and cause in done.stderr and "Traceback" not in done.stderr
