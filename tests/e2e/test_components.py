"""No design wins by something that the price leaves out."""
import json
import os
import subprocess
from pathlib import Path

import pytest

from hardware import ENVIRONMENT
from harness import pnsim
from pricing import price, refused

ROOT = Path(__file__).resolve().parents[2]
MAP = {"presentations": 1000, "data": {"source": "uniform", "dims": 16},
       "kohonen": {"map": [32, 32], "rate": 0.1, "radius": 4}, "machine": {"pns": 64}}
NETWORK = {"model": "backprop", "presentations": 100, "data": {"source": "characters"},
           "backprop": {"hidden": [32]}, "machine": {"pns": 8}}
MESH = {"machine.pns": 32, "machine.on_chip.topology": "mesh", "machine.on_chip.latency": 1}
CHIPS = {"machine.pns_per_chip": 16}
SMALL = {"kohonen.map": [8, 8]}


def figure(summary, path):
    for name in path.split("."):
        summary = summary[name]
    return summary


def dynamic_joules(summary):
    return summary["cost"]["joules"] - summary["cost"]["static_joules"]


# With these keys, the figure is lower for the first value of the varied key than for the second.
ORDERINGS = [
    # The clock, working registers and multiplexers cost energy.
    (MAP, {}, "cost.joules", "machine.pj.clock_gate", 0, 0.01),
    (MAP, {}, "cost.joules", "machine.pj.crosspoint", 0, 0.01),
    (MAP, {"machine.pj.memory": 1}, "cost.joules", "machine.pj.registers", 0, 1),
    # A faster clock costs stages, area and energy.
    (MAP, {}, "machine.stages", "machine.clock_mhz", 100, 600),
    (MAP, {}, "cost.area.logic", "machine.clock_mhz", 100, 600),
    (MAP, {}, "cost.components.register.joules", "machine.clock_mhz", 100, 600),
    (MAP, {"machine.volts": "lowest"}, "cost.joules", "machine.clock_mhz", 300, 600),
    (MAP, {}, "machine.max_clock_mhz", "kohonen.format", "U0.16", "U0.6"),
    (MAP, {}, "machine.max_clock_mhz", "machine.unrolled", True, False),
    (MAP, {}, "machine.max_clock_mhz", "machine.volts", 0.9, 1.1),
    (MAP, {}, "cost.joules", "machine.volts", 0.9, 1.1),
    # Lanes do not escape their wires and their reduction.
    (MAP, {"machine.pns": 1}, "machine.stages", "machine.lanes", 16, 16384),
    (MAP, {"machine.pns": 1}, "cost.components.wire.joules", "machine.lanes", 1, 16384),
    (MAP, {"machine.pns": 1}, "cost.components.comparator.mm2", "machine.lanes", 16, 16384),
    # Each operation is priced at its own widths.
    (NETWORK, {}, "cost.area.logic", "backprop.delta_bits", 4, 16),
    (NETWORK, {}, "cost.area.logic", "backprop.propagation", "sign", "threshold"),
    (NETWORK, {}, "cost.components.multiplier.joules", "backprop.propagation", "sign", "exact"),
    (NETWORK, {"machine.cells": "registers"}, "cost.area_mm2", "backprop.propagation", "sign",
     "exact"),
    (NETWORK, {}, "cost.components.random.mm2", "backprop.rounding", "nearest", "stochastic"),
    (MAP, {}, "cost.area.logic", "kohonen.distance_form", "squared", "root"),
    (MAP, {}, "cost.area.logic", "kohonen.rounding", "nearest", "stochastic"),
    # A link's energy follows its length, and a transceiver's area its bandwidth.
    (MAP, {}, "cost.communication_joules", "machine.memory_bytes", 4096, 4194304),
    (MAP, CHIPS, "cost.components.transceiver.mm2", "machine.off_chip.gb_per_s", 10, 20),
    (MAP, CHIPS, "cost.components.transceiver.mm2", "machine.clock_mhz", 1000, 2000),
    # Whatever waits is stored: in unlimited buffers, or at the ports between levels.
    (NETWORK, {**MESH, "machine.on_chip.width": 4}, "cost.components.router.mm2",
     "machine.on_chip.buffer", 1, "unlimited"),
    (NETWORK, {**MESH, **CHIPS, "machine.on_chip.buffer": 1, "machine.off_chip.buffer": 1,
               "machine.off_chip.topology": "chain"},
     "cost.components.router.mm2", "machine.timing", "bound", "packet"),
]


@pytest.mark.parametrize("config, keys, path, key, less, more", ORDERINGS,
                         ids=[f"{row[2]}-{row[3]}" for row in ORDERINGS])
def test_designs_rank_as_the_hardware_would(estimate, config, keys, path, key, less, more):
    lower, higher = (figure(estimate(config, keys, {key: value}), path) for value in (less, more))
    assert lower < higher


def test_a_clock_has_a_limit(estimate):
    limit = estimate(MAP)["machine"]["max_clock_mhz"]
    below, above = (estimate(MAP, {"machine.clock_mhz": limit * share})["machine"]
                    for share in (0.99, 1.01))
    assert 500 < limit < 1500
    assert "cannot_be_built" not in below and below["period_ns"] <= 1e3 / below["clock_mhz"]
    assert "its PNs reach only" in above["cannot_be_built"]


def test_the_lowest_supply_is_the_least_that_meets_the_clock(estimate):
    lowest = estimate(MAP, {"machine.volts": "lowest"})
    volts = lowest["machine"]["volts"]
    assert volts < 1.1 and "cannot_be_built" not in lowest["machine"]
    assert estimate(MAP, {"machine.volts": volts})["cost"] == lowest["cost"]
    assert "cannot_be_built" in estimate(MAP, {"machine.volts": volts - 0.01})["machine"]


@pytest.mark.parametrize("process_nm", [7, 28, 45, 90])
def test_the_lowest_supply_reaches_both_ends_of_the_range(estimate, process_nm):
    def machine(volts, clock_mhz):
        return estimate(MAP, {"machine.process_nm": process_nm, "machine.volts": volts,
                              "machine.clock_mhz": clock_mhz})["machine"]

    usual = machine(None, 1)["volts"]
    assert machine("lowest", 1)["volts"] == pytest.approx(0.5 * usual)
    fastest = machine("lowest", machine(1.25 * usual, 1)["max_clock_mhz"] * 0.9999)
    assert fastest["volts"] == pytest.approx(1.25 * usual) and "cannot_be_built" not in fastest


def test_links_between_chips_keep_their_energy_at_any_supply(estimate):
    usual, low = (estimate(MAP, CHIPS, {"machine.volts": volts}) for volts in (1.1, 0.55))
    assert low["levels"]["board"]["joules"] == usual["levels"]["board"]["joules"] > 0
    assert low["levels"]["chip"]["joules"] < 0.3 * usual["levels"]["chip"]["joules"]


def test_a_supply_that_the_process_cannot_use_is_refused(config_file):
    assert "machine.volts: a process of 45 nm works from 0.55 to 1.375 V, not at 0.3" in refused(
        "estimate", config_file(MAP), "--set", "machine.volts=0.3")


def test_simple_lanes_cannot_join_a_long_sum_at_once(estimate):
    """There are lanes to spare in both, so only the depth of the sum differs."""
    keys = {"kohonen.map": [2], "machine.pns": 1, "machine.lanes": 65536, "machine.fused": False,
            "machine.clock_mhz": 1, "machine.on_chip.width": "unlimited"}
    short, long = (estimate(MAP, keys, {"data.dims": dims})["cost"]["phases"]["distance"]["cycles"]
                   for dims in (16, 256))
    assert long - short == pytest.approx(4 * MAP["presentations"], rel=0.01)
    many = estimate(MAP, keys, {"kohonen.map": [64]})["cost"]["phases"]["distance"]["cycles"]
    assert many - short == pytest.approx(5 * MAP["presentations"], rel=0.01)


@pytest.mark.parametrize("topology, length, roundings", [
    ("tree", 2 * (4 + 4 + 2 + 2 + 1 + 1 + 1 + 1), 2), ("crossbar", 4 * 8, 2),
    ("fat-tree", 4 * (1 + 2 + 4 + 8), 4)])
def test_wires_that_each_fit_in_a_cycle_still_add_up(estimate, topology, length, roundings):
    """A report goes to the sequencer and back. A wire of length 1 takes 0.11 cycles."""
    keys = {"machine.pns": 256, "kohonen.winner": "central", "machine.clock_mhz": 100,
            "machine.on_chip.topology": topology, "machine.on_chip.width": "unlimited"}
    area = estimate(MAP, keys)["cost"]["area"]
    side = ((area["logic"] + area["memory"]) / 256) ** 0.5
    cost = estimate(MAP, keys, {"machine.wire_ns_per_mm": 1.1 / side})["cost"]
    assert 0.11 * length - roundings < cost["winner_search"]["cycles"] <= 0.11 * length


@pytest.mark.parametrize("winner, topology, length", [
    ("chain", "crossbar", 255 * 16), ("chain", "mesh", 255), ("tree", "crossbar", (8 + 8) * 16),
    ("grid", "crossbar", (15 + 15) * 16)])
def test_a_search_adds_up_its_wires_on_any_topology(estimate, winner, topology, length):
    """No hand-over's wire takes a cycle, and each of two legs may lose a part of one."""
    keys = {"machine.pns": 256, "kohonen.winner": winner, "machine.clock_mhz": 1,
            "machine.on_chip.topology": topology, "machine.on_chip.width": "unlimited"}
    area = estimate(MAP, keys)["cost"]["area"]
    side = ((area["logic"] + area["memory"]) / 256) ** 0.5
    for each in (0.02, 0.03):
        cost = estimate(MAP, keys, {"machine.wire_ns_per_mm": 1000 * each / side})["cost"]
        registers = each * (255 if winner == "chain" else 0)  # that the comparators need
        assert each * length - 2 < cost["winner_search"]["cycles"] - registers < each * length + 2


def test_simple_lanes_pay_for_the_links_that_join_them(estimate):
    """The second lane has a link, so it adds more than the first one has."""
    keys = {"machine.pns": 1, "machine.fused": False, "machine.clock_mhz": 1}
    one, two, three = (
        estimate(MAP, keys, {"machine.lanes": lanes})["cost"]["components"]["multiplexer"]
        for lanes in (1, 2, 3))
    assert two["mm2"] - one["mm2"] == pytest.approx(three["mm2"] - two["mm2"])
    assert two["mm2"] > 2.01 * one["mm2"] and two["joules"] > 1.01 * one["joules"]


def test_many_simple_lanes_take_more_energy_than_fused_ones(estimate):
    keys = {"machine.pns": 1, "machine.lanes": 4096}
    fused, simple = (estimate(MAP, keys, {"machine.fused": fused})["cost"]["joules"]
                     for fused in (True, False))
    assert fused < simple


def test_four_lanes_add_much_to_a_pn(estimate):
    one, four = (estimate(MAP, SMALL, {"machine.lanes": lanes})["cost"] for lanes in (1, 4))
    assert four["area_mm2"] > 1.5 * one["area_mm2"]


@pytest.mark.parametrize("dims, kind, other", [(2, "register_file", "ram"),
                                               (2048, "ram", "register_file")])
def test_a_memory_is_of_one_kind(estimate, dims, kind, other):
    cost = estimate(MAP, SMALL, {"data.dims": dims})["cost"]
    assert cost["components"][kind]["mm2"] == pytest.approx(cost["area"]["memory"])
    assert cost["components"][kind]["joules"] > 0
    assert cost["components"][other] == {"mm2": 0, "joules": 0}


def test_a_memory_is_banked_before_it_changes_its_cells(estimate):
    slow, fast = (estimate(MAP, {"machine.memory_bytes": 32768, "machine.clock_mhz": clock})
                  for clock in (800, 850))
    assert slow["machine"]["cells"] == fast["machine"]["cells"] == "low-leakage"
    assert fast["machine"]["memory_banks"] > slow["machine"]["memory_banks"]
    assert fast["cost"]["joules"] < 1.1 * slow["cost"]["joules"]


def test_a_link_of_fixed_bandwidth_has_the_same_transceiver_at_any_clock(estimate):
    keys = {**CHIPS, "machine.off_chip.gb_per_s": 10, "machine.on_chip.um2_per_bit": 0}
    slow, fast = (estimate(MAP, keys, {"machine.clock_mhz": clock})["cost"]["components"]
                  for clock in (250, 500))
    assert fast["transceiver"]["mm2"] == pytest.approx(slow["transceiver"]["mm2"])


def test_peak_power_is_that_of_the_most_costly_radius(estimate):
    radii = {0: 0, 400: 30, 410: 4}
    whole = estimate(MAP, {"kohonen.radius": radii})["cost"]
    each = [estimate(MAP, {"kohonen.radius": radius, "presentations": 10**7})["cost"]["watts"]
            for radius in radii.values()]
    assert whole["peak_watts"] == pytest.approx(max(each), rel=0.03)
    assert whole["peak_watts"] > 1.1 * whole["watts"]


@pytest.mark.parametrize("config", [MAP, NETWORK, {"model": "category", "data": NETWORK["data"]}],
                         ids=["map", "network", "category"])
def test_the_defaults_can_be_built_and_their_components_add_up(train, config):
    summary = train(config, {"presentations": 50}).summary
    cost, parts = summary["cost"], summary["cost"]["components"].values()
    assert summary["machine"]["clock_mhz"] == 500 and "cannot_be_built" not in summary["machine"]
    assert cost["static_joules"] < 0.5 * cost["joules"]
    assert cost["peak_watts"] >= cost["watts"]
    assert sum(part["mm2"] for part in parts) == pytest.approx(cost["area_mm2"])
    assert sum(part["joules"] for part in parts) == pytest.approx(cost["joules"], abs=0, rel=1e-9)


def test_the_simba_preset_holds_all_buffers_of_a_chiplet(estimate):
    simba = estimate({**NETWORK, "machine": {"preset": "simba"}})
    weights_only = estimate({**NETWORK, "machine": {"preset": "simba", "memory_bytes": 32768}})
    assert simba["machine"]["volts"] == 0.72
    assert simba["machine"]["chip_mm2"] > weights_only["machine"]["chip_mm2"] > 1


def test_each_process_has_its_own_supply_energy_and_speed(estimate):
    keys = {"machine.clock_mhz": 25, "machine.pns": 1024, "machine.logic_mw_per_mm2": 0}
    old, new = (estimate(MAP, keys, {"machine.process_nm": nm}) for nm in (45, 16))
    assert new["machine"]["volts"] == pytest.approx(0.86)
    assert new["machine"]["max_clock_mhz"] / old["machine"]["max_clock_mhz"] == pytest.approx(
        13.6 / 6.35)
    path = "cost.components.multiplier.joules"
    assert figure(new, path) / figure(old, path) == pytest.approx(0.142 / 1.04, rel=0.01)


def test_a_technology_lies_beneath_the_preset_and_the_users_keys(estimate, tmp_path):
    technology, preset = tmp_path / "technology.yaml", tmp_path / "preset.yaml"
    technology.write_text("machine: {um2: {add: 1, multiply: 2, shift: 3}}\n")
    preset.write_text("machine: {technology: technology.yaml, um2: {add: 10, multiply: 20}}\n")
    laid = estimate(MAP, {"machine.preset": str(preset), "machine.um2.add": 100})
    assert laid["cost"] == estimate(MAP, {"machine.um2.add": 100, "machine.um2.multiply": 20,
                                          "machine.um2.shift": 3})["cost"]


def test_a_changed_technology_file_is_not_taken_for_the_runs(train, tmp_path):
    technology = tmp_path / "technology.yaml"
    technology.write_text("machine.pj.add: 5\n")
    result = train(MAP, {"presentations": 5, "machine.technology": str(technology)})
    assert price(result.path)["cost"]["joules"] == result.summary["cost"]["joules"]
    technology.write_text("machine.pj.add: 6\n")
    assert "--set machine.technology=FILE" in refused("price", result.path)


@pytest.mark.slow
def test_characterize_measures_the_stored_technology_again(tmp_path):
    liberty, output = "/usr/share/qflow/tech/osu018/osu018_stdcells.lib", tmp_path / "osu018.yaml"
    subprocess.run([ROOT / "tools/characterize", liberty, "-o", output], check=True,
                   env=ENVIRONMENT)
    now, stored = (dict(line.split(": ") for line in path.read_text().splitlines()[1:])
                   for path in (output, ROOT / "tests/synthesis/osu018.yaml"))
    assert {key: float(value) for key, value in now.items()} == pytest.approx(
        {key: float(value) for key, value in stored.items()}, rel=0.05)


@pytest.mark.parametrize("winner", ["chain", "tree"])
@pytest.mark.parametrize("clock_mhz", [25, 200, 500, 650, 1500])
def test_a_search_meets_the_clock_or_cannot_be_built(config_file, winner, clock_mhz):
    config = {"kohonen": {"map": [32, 32], "winner": winner},
              "machine": {"pns": 256, "clock_mhz": clock_mhz}}
    machine = json.loads(pnsim("estimate", config_file(config), "--json").stdout)["machine"]
    assert (machine["search_period_ns"] > 1e3 / clock_mhz) == (clock_mhz == 1500)
    assert ("cannot_be_built" in machine) == (clock_mhz == 1500)


def test_a_queue_holds_bits_however_slow_its_link_is(estimate):
    config = {"kohonen": {"map": [16, 16], "training": "batch", "replicas": 2},
              "machine": {"pns": 12, "pns_per_chip": 6, "off_chip": {"topology": "mesh"}}}
    slow, plain = (estimate(config, {"machine.off_chip.gb_per_s": speed})["cost"]["area_mm2"]
                   for speed in (0.001, 0.0625))  # The second is one bit per cycle.
    assert slow == pytest.approx(plain, rel=0.02)


def test_a_row_of_no_cycles_has_no_infinite_power(estimate):
    machine = {"pns": 8, "on_chip": {"latency": 1, "width": "unlimited"}}
    cost = estimate({"model": "category", "data": {"source": "characters"},
                     "machine": machine})["cost"]
    assert cost["peak_watts"] >= cost["watts"]


def test_a_technology_of_another_process_must_be_whole(config_file, train, tmp_path):
    whole, part = ROOT / "tests" / "synthesis" / "osu018.yaml", tmp_path / "part.yaml"
    part.write_text(whole.read_text().replace("machine.um2.multiply:", "#"))
    config = {"presentations": 20, "machine": {"pns": 2, "technology": part}}
    assert "must also give machine.um2.multiply" in pnsim("estimate", config_file(config),
                                                          status=2).stderr
    run = train(config, {"machine.technology": whole})
    assert json.loads(pnsim("price", run.path, "--json").stdout)["cost"] == run.summary["cost"]


def test_a_technology_in_a_pipe_is_refused(config_file, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    config = config_file({"machine": {"technology": tmp_path / "pipe"}})
    assert "must be a regular file" in pnsim("estimate", config, status=2).stderr
