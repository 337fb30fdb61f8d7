"""What pricing adds to training, and how long estimates take: of a huge machine, or of many."""
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from timing import BUILD, REPEATS, output_of, print_table, run

Config = dict[str, Any]
TOPOLOGIES = ["bus", "chain", "ring", "mesh", "torus", "tree", "crossbar", "fat-tree"]
MILLION_PNS: Config = {"pns": 10**6, "pns_per_chip": 1000}
MACHINES = {
    "thesis": {"preset": "thesis"},
    "chiplet": {"preset": "chiplet"},
    "one bus": {"pns": 56},
    "meshes": {"pns": 64, "pns_per_chip": 16,
               "on_chip": {"topology": "mesh"}, "off_chip": {"topology": "mesh"}},
}
CHARACTERS: Config = {"data": {"source": "characters"}}
LEARNING = {**CHARACTERS, "model": "backprop", "presentations": 25000}
BIPOLAR: Config = {"model": "category", "category": {"inputs": "bipolar"}}
NETWORKS: dict[str, Config] = {
    "characters, sign": {**LEARNING, "backprop": {"propagation": "sign", "epsilon": 0}},
    "characters, threshold": {**LEARNING, "backprop": {"propagation": "threshold", "epsilon": 0}},
    "characters, category, 8 bits": {**CHARACTERS, "model": "category"},
    "characters, category, bipolar": {**CHARACTERS, **BIPOLAR},
}
LARGE_MAP = {"model": "kohonen", "presentations": 1000, "kohonen": {"map": [1000, 1000]},
             "data": {"source": "uniform", "dims": 2, "rows": 100}, "machine": MILLION_PNS}
BILLION_NODES: dict[str, Config] = {
    **{str(search).replace("'", ""): {"kohonen": {"map": [25000, 40000], "winner": search}}
       for search in ["chain", "central", "tree", "bus", "grid", ["chain", "central"]]},
    "backprop, 64 layers": {"model": "backprop", "backprop": {"hidden": [15_625_000] * 64}},
}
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


def write_patterns(path: Path) -> None:
    """Noisy copies of random binary patterns, for a category network that takes a while."""
    dice = random.Random(1)
    patterns = [dice.choices([0, 1], k=144) for _ in range(2000)]
    with path.open("w") as file:
        for number in dice.choices(range(len(patterns)), k=10000):
            bits = [bit ^ (dice.random() < 0.02) for bit in patterns[number]]
            print(*bits, f"class{number % 26}", sep=",", file=file)


def pricing_share(config: Config) -> list[float]:
    """Microseconds per presentation of training and of pricing, and the second as a percentage."""
    runs = [run(config) for _ in range(REPEATS)]
    pricing = min(each["host"]["pricing_seconds"] for each in runs)
    training = min(each["host"]["train_seconds"] - each["host"]["pricing_seconds"] for each in runs)
    scale = 1e6 / runs[0]["presentations"]
    return [training * scale, pricing * scale, 100 * pricing / training]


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


def print_designs() -> None:
    words = [*(f"--vary={axis}" for axis in DESIGNS), "--pareto=joules,seconds,area_mm2"]
    print_table("Seconds to estimate 10,000 designs and find their Pareto front",
                ["Network", "packet timing", "bound"],
                [[name, *(seconds_of_estimate(*network, *words, f"--set=machine.timing={timing}")
                          for timing in ("packet", "bound"))]
                 for name, network in VARIED_NETWORKS.items()])


def print_pricing(patterns: Path) -> None:
    write_patterns(patterns)
    networks = {**NETWORKS, "2,000 patterns, bipolar": {**BIPOLAR, "data": {"source": patterns}}}
    cases = {f"{network}, {machine}": {**config, "machine": keys}
             for network, config in networks.items() for machine, keys in MACHINES.items()}
    cases["1000x1000 map, a million PNs"] = LARGE_MAP
    print_table("Pricing beside training, in microseconds per presentation",
                ["Run", "training", "pricing", "added, %"],
                [[name, *pricing_share(config)] for name, config in cases.items()])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_pricing(Path(folder, "patterns.csv"))
    print_table("Seconds to estimate 10^9 nodes on a million PNs",
                ["Topology", *BILLION_NODES],
                [[topology, *(huge_machine_seconds(each, topology)
                              for each in BILLION_NODES.values())]
                 for topology in TOPOLOGIES])
    print_designs()


if __name__ == "__main__":
    main()
