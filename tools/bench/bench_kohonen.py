"""Times the Kohonen map. Name parts (peer, batch, machine, options) to run only those."""
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import output_of, print_table, train_seconds

Config = dict[str, Any]

# Format, side, inputs, presentations, the peer's epochs of 1,000 rows, and the target ratio.
WORKLOADS = [
    ("U0.16", 8, 2, 2_000_000, 500, 6),
    ("U0.16", 32, 16, 200_000, 20, 18),
    ("U0.16", 64, 128, 20_000, 2, 30),
    ("U0.16", 64, 3, 200_000, 10, 40),
    ("float", 32, 16, 200_000, 20, 9),
    ("float", 64, 128, 10_000, 2, 16),
]

# The other rules reach most of the map, and so must their sibling. Its rate is too low to gather
# the nodes on one spot, where ties would slow its search.
WHOLE_MAP: Config = {"radius": 1000, "rate": 2e-5}
OPTIONS: list[tuple[Config, Config]] = [
    ({"metric": "manhattan"}, {}),
    ({"metric": "chessboard"}, {}),
    ({"rounding": "truncate"}, {}),
    ({"rounding": "floor"}, {}),
    ({"rounding": "stochastic"}, {}),
    ({"format": "U0.8"}, {}),
    ({"format": "Q3.12"}, {}),
    ({"lattice": "hexagonal"}, {}),
    ({"grid_distance": "manhattan"}, {}),
    ({"grid_distance": "chessboard"}, {}),
    ({"wrap": True}, {}),
    ({"delay": 8}, {}),
    ({"rule": "gaussian"}, WHOLE_MAP),
    ({"rule": "gaussian", "grid_distance": "manhattan"}, WHOLE_MAP),
    ({"rule": "shift"}, WHOLE_MAP),
    ({"rule": "shift", "grid_distance": "manhattan"}, WHOLE_MAP),
]


def workload(side: int, inputs: int, presentations: int, **keys: Any) -> Config:
    return {
        "model": "kohonen",
        "presentations": presentations,
        "data": {"source": "uniform", "rows": 1000, "dims": inputs},
        "kohonen": {"map": [side, side], "grid_distance": "euclidean",
                    "rate": {"from": 0.05, "to": 0.01}, "radius": {"from": side / 4, "to": 1},
                    **keys},
    }


def beside_peer() -> None:
    script = Path(__file__).with_name("kohonen.R")
    peer: dict[tuple[int, int], float] = {}
    rows = []
    for number_format, side, inputs, presentations, epochs, target in WORKLOADS:
        billions = side * side * inputs / 1e9
        if (side, inputs) not in peer:
            seconds = float(output_of(["Rscript", script, side, inputs, epochs]))
            peer[side, inputs] = billions / seconds
        config = workload(side, inputs, presentations, format=number_format)
        ours, theirs = billions * presentations / train_seconds(config), peer[side, inputs]
        rows.append([f"{side}x{side} x {inputs}", number_format, ours, theirs, ours / theirs,
                     target])
    print_table("Kohonen map on one core, in 10^9 connections per second",
                ["Map x inputs", "Format", "pnsim", "R kohonen", "Ratio", "Target"], rows)


def batches() -> None:
    rows = []
    for batch in (1000, 10_000):
        config = workload(64, 128, 20 * batch)
        config["data"]["rows"] = batch
        online = train_seconds(config)
        del config["kohonen"]["rate"]
        config["kohonen"]["training"] = "batch"
        together = train_seconds(config)
        rows.append([batch, online, together, online / together, 2])
    print_table("20 epochs of 64x64 x 128, in seconds",
                ["Rows", "Online", "Batch", "Speed-up", "Target"], rows)


def many_pns() -> None:
    machines = [{"pns": 1}, {"pns": 65536, "pns_per_chip": 256}]
    one, many = (train_seconds({**workload(256, 64, 2000), "machine": machine})
                 for machine in machines)
    print_table("256x256 x 64 by machine size, in seconds",
                ["1 PN", "65,536 PNs", "Ratio", "Target"], [[one, many, many / one, "1.1 at most"]])


def as_text(keys: Config) -> str:
    return ", ".join(f"{key}: {str(value).lower()}" for key, value in keys.items())


def options() -> None:
    sizes = [(8, 2, 300_000), (32, 16, 40_000), (61, 3, 40_000), (50, 101, 3000)]
    times: dict[str, list[float]] = {}

    def timed(keys: Config) -> list[float]:
        if as_text(keys) not in times:
            times[as_text(keys)] = [train_seconds(workload(*size, **keys)) for size in sizes]
        return times[as_text(keys)]

    rows = [[as_text(option), as_text(sibling) or "the defaults",
             *(ours / theirs for ours, theirs in zip(timed(option), timed(sibling)))]
            for option, sibling in OPTIONS]
    print_table("Time of each option over its sibling's (target: 3 at most, stochastic aside)",
                ["Option", "Sibling", *(f"{side}x{side} x {inputs}" for side, inputs, _ in sizes)],
                rows)


PARTS: dict[str, Callable[[], None]] = {
    "peer": beside_peer, "batch": batches, "machine": many_pns, "options": options}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
