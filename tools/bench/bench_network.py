"""Flit-hops per second through `pnsim price`, with the reading of the trace included."""
import json
import random
import resource
import tempfile
from pathlib import Path

from timing import BUILD, REPEATS, output_of, print_table

PNS, WIDTH, FLITS = 256, 32, 400_000
TOPOLOGIES = ["ring", "mesh", "torus", "tree", "fat-tree", "crossbar"]
# Packets in a step, and flits in a packet.
LOADS = {"light, 1 flit": (32, 1), "heavy, 1 flit": (4096, 1), "heavy, 8 flits": (4096, 8)}


def write_trace(path: Path, packets_a_step: int, flits: int) -> None:
    """Uniformly random pairs of PNs."""
    dice = random.Random(1)
    with path.open("w") as file:
        print("step,source,destination,bits", file=file)
        for packet in range(FLITS // flits):
            print(packet // packets_a_step, *dice.sample(range(PNS), 2), flits * WIDTH, sep=",",
                  file=file)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def million_hops_a_second(trace: Path, topology: str, has_buffers: bool) -> float:
    """A flit-hop is one flit on one link; ports do not count."""
    links = {"topology": topology, "latency": 3, "width": WIDTH, "wires": "ideal"}
    if has_buffers:
        links |= {"buffer": 8, "channels": 4 if topology in ("ring", "torus") else 2}
    machine = json.dumps({"pns": PNS, "on_chip": links, "numbering": "snake"})
    began = children_seconds()
    text = output_of([BUILD / "pnsim", "price", trace, "--set", f"machine={machine}", "--json"])
    seconds = children_seconds() - began
    return float(json.loads(text)["levels"]["chip"]["bits"]) / WIDTH / seconds / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        traces = [Path(folder, f"{number}.csv") for number in range(len(LOADS))]
        for trace, load in zip(traces, LOADS.values()):
            write_trace(trace, *load)
        for has_buffers, title in (False, "unlimited buffers"), (True, "buffers of 8 flits"):
            print_table(f"Million flit-hops per CPU second on {PNS} PNs, {title}",
                        ["Topology", *LOADS],
                        [[topology, *(max(million_hops_a_second(trace, topology, has_buffers)
                                          for _ in range(REPEATS)) for trace in traces)]
                         for topology in TOPOLOGIES])


if __name__ == "__main__":
    main()
