"""What pricing adds to a run, and how long estimates take: of a huge machine, or of many."""
import itertools
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import BUILD, output_of, print_table

Config = dict[str, Any]
TOPOLOGIES = ["bus", "chain", "ring", "mesh", "torus", "tree", "crossbar", "fat-tree"]
MILLION_PNS: Config = {"pns": 10**6, "pns_per_chip": 1000}
MESH: Config = {"topology": "mesh"}
BUFFERED_MESH = {**MESH, "buffer": 8}
CHIPS: Config = {"pns": 64, "pns_per_chip": 16}
MACHINES = {
    "64 PNs, bus": {"pns": 64},
    "meshes": {**CHIPS, "on_chip": MESH, "off_chip": MESH},
    "with buffers": {**CHIPS, "on_chip": BUFFERED_MESH, "off_chip": BUFFERED_MESH},
    "4,096 PNs, meshes": {"pns": 4096, "pns_per_chip": 64, "on_chip": MESH, "off_chip": MESH},
}
CHARACTERS: Config = {"data": {"source": "characters"}}
MAPS: dict[str, Config] = {
    "8x8 map, chain": {"map": [8, 8], "winner": "chain"},
    "64x64 map, chain": {"map": [64, 64], "winner": "chain"},
    "64x64 map, shortlist": {"map": [64, 64], "shortlist": {"block": 8}},
}
RULES: dict[str, Config] = {
    "sign weights": {"propagation": "sign"},
    "threshold weights": {"propagation": "threshold"},
    "threshold gradients": {"replicas": 4, "accumulate": 16, "gradient": "threshold"},
}
# Category learning ends by itself, so its rows set its length: (patterns, rows, inputs).
PATTERNS = [(26, 800_000, "bipolar"), (26, 600_000, "normalized"), (2000, 600_000, "bipolar")]
BILLION_NODES: dict[str, Config] = {
    **{str(search).replace("'", ""): {"kohonen": {"map": [25000, 40000], "winner": search}}
       for search in ["chain", "central", "tree", "bus", "grid", ["chain", "central"]]},
    "backprop, 64 layers": {"model": "backprop", "backprop": {"hidden": [15_625_000] * 64}},
}
FAULTY_NETWORKS: dict[str, Config] = {
    **{f"map, {search}": {"kohonen": {"map": [2048, 2048], "winner": search}}
       for search in ("chain", "tree", "grid")},
    # The second has nearly as many hops in a step as are allowed.
    **{f"144-{hidden}-26, {rule}": {"model": "backprop",
                                    "backprop": {"hidden": [hidden], "propagation": rule}}
       for hidden in (2048, 5000) for rule in ("exact", "partial-sum")},
    "category": {"model": "category"},
}
FAULTS: Config = {"pns": "1%", "chips": "1%", "links": "1%"}
# 10,000 designs of each network
DESIGNS = ["machine.pns=1..512*2", f"machine.on_chip.topology={','.join(TOPOLOGIES[:5])}",
           "machine.off_chip.topology=bus,mesh", "machine.pns_per_chip=4,16",
           "machine.lanes=1..16*2", "machine.clock_mhz=10..100+10"]
VARIED_NETWORKS = {
    "lwta-band": ["lwta-band"],
    "64x64 map": ["lwta-many-chip", "--set", "kohonen.map=[64,64]"],
    "category-characters": ["category-characters"],
    "backprop-characters": ["backprop-characters"],
    "backprop, 512 hidden nodes": ["backprop-arm", "--set", "backprop.hidden=[512]"],
}


def write_patterns(folder: str, patterns: int, rows: int) -> Config:
    """Noisy copies of random binary patterns in 26 classes, and the `data` keys that read them."""
    dice = np.random.default_rng(1)
    numbers = dice.integers(patterns, size=rows)
    bits = dice.integers(2, size=(patterns, 144), dtype=np.uint8)[numbers]
    bits ^= dice.integers(50, size=bits.shape, dtype=np.uint8) == 0
    source, labels = Path(folder, "rows.npy"), Path(folder, "labels.npy")
    np.save(source, bits)
    np.save(labels, numbers % 26)
    return {"source": source, "label_file": labels}


class Seconds(NamedTuple):
    """CPU time. The first is the whole process, and the first two leave out pricing."""
    run: float
    training: float
    pricing: float


def timed(verb: str, config: Config, folder: str, *options: object) -> tuple[float, float]:
    """The CPU seconds of a command, and its seconds by the wall clock."""
    source = Path(folder, "config.yaml")
    source.write_text(json.dumps(config, default=str))
    before = os.times()
    output_of([BUILD / "pnsim", verb, source, *options])
    after = os.times()
    return (after.children_user + after.children_system
            - before.children_user - before.children_system, after.elapsed - before.elapsed)


def cpu_seconds(config: Config) -> Seconds:
    """Training and pricing take short turns, which pnsim times by the wall clock.

    Both are scaled by the share of that clock for which the process had a core. An estimate stands
    for what is priced before training. The characters have the shape of all data here, but load
    at once.
    """
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "run.h5")
        used, elapsed = timed("run", config, folder, "-o", result)
        host = json.loads(output_of([BUILD / "pnsim", "show", result, "--json"]))["host"]
        once, _ = timed("estimate", {**config, **(CHARACTERS if "data" in config else {})}, folder)
    share = min(used / elapsed, 1)
    during = share * host["pricing_seconds"]
    return Seconds(used - during - once, share * host["train_seconds"] - during, during + once)


def lengthened(config: Config) -> Config:
    """With enough presentations to take more than a second without pricing."""
    presentations = 4096
    while (seconds := cpu_seconds({**config, "presentations": presentations}).training) < 0.1:
        presentations *= 4
    return {**config, "presentations": round(1.5 * presentations / seconds)}


def pricing_shares(config: Config) -> list[object]:
    """The shortest run's seconds, and the percentages added to each run and to its training."""
    times = [cpu_seconds({**config, "machine": keys}) for keys in MACHINES.values()]
    return [min(each.run for each in times),
            *(f"{100 * each.pricing / each.run:.0f} ({100 * each.pricing / each.training:.0f})"
              for each in times)]


def huge_machine_seconds(network: Config, topology: str) -> float:
    links = {"topology": topology}
    machine = {**MILLION_PNS, "on_chip": links, "off_chip": links}
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "config.yaml")
        source.write_text(json.dumps({**CHARACTERS, **network, "machine": machine}))
        return seconds_of_estimate(source)


def seconds_of_estimate(*words: object) -> float:
    began = time.perf_counter()
    output_of([BUILD / "pnsim", "estimate", *words])
    return time.perf_counter() - began


def faulty_machine_seconds(network: Config, topology: str, remap: bool) -> float:
    machine = {"chips": 4096, "pns_per_chip": 256, "on_chip": MESH,
               "off_chip": {"topology": topology}}
    config = {**CHARACTERS, **network, "machine": machine, "faults": {**FAULTS, "remap": remap}}
    with tempfile.TemporaryDirectory() as folder:
        return timed("estimate", config, folder)[0]


def print_faults() -> None:
    cases = [("mesh", True), ("mesh", False), ("torus", True), ("fat-tree", True)]
    print_table("CPU seconds to estimate 4,096 chips of 256 PNs, with 1% of each part dead "
                "(the limit is 10)",
                ["Network", *(topology + ", remap" * remap for topology, remap in cases)],
                [[name, *(faulty_machine_seconds(network, *case) for case in cases)]
                 for name, network in FAULTY_NETWORKS.items()])


def print_designs() -> None:
    words = [*(f"--vary={axis}" for axis in DESIGNS), "--pareto=joules,seconds,area_mm2"]
    print_table("Seconds to estimate 10,000 designs and find their Pareto front",
                ["Network", "packet timing", "bound"],
                [[name, *(seconds_of_estimate(*network, *words, f"--set=machine.timing={timing}")
                          for timing in ("packet", "bound"))]
                 for name, network in VARIED_NETWORKS.items()])


def long_runs(folder: str) -> Iterator[tuple[str, Config]]:
    """Each one's data lasts only until the next is asked for."""
    for name, keys in MAPS.items():
        yield name, lengthened({"kohonen": keys})
    # Traffic dies down once the characters are learnt, but so many patterns never are.
    sources = {"characters": CHARACTERS["data"], "noise": write_patterns(folder, 20_000, 20_000)}
    for source, hidden, rule in itertools.product(sources, [30, 512], RULES):
        yield f"144-{hidden}-26, {source}, {rule}", lengthened(
            {"model": "backprop", "data": sources[source],
             "backprop": {"hidden": [hidden], "epsilon": 0, **RULES[rule]}})
    for patterns, rows, inputs in PATTERNS:
        yield f"category, {patterns} patterns, {inputs}", {
            "model": "category", "category": {"inputs": inputs},
            "data": write_patterns(folder, patterns, rows)}


def print_pricing() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [[name, *pricing_shares(config)] for name, config in long_runs(folder)]
    print_table("The percentage that pricing adds to a run (and to its training), in CPU time",
                ["Run", "unpriced, s", *MACHINES], rows)


def main() -> None:
    print_pricing()
    print_table("Seconds to estimate 10^9 nodes on a million PNs",
                ["Topology", *BILLION_NODES],
                [[topology, *(huge_machine_seconds(each, topology)
                              for each in BILLION_NODES.values())]
                 for topology in TOPOLOGIES])
    print_designs()
    print_faults()


if __name__ == "__main__":
    main()
