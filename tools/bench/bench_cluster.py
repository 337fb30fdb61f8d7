"""Scaling on a simulated cluster: SimGrid runs the real program, and models the network.

Name parts (online, batch, large_batch, large_sweep, weak_map, limit, replicas, memory, strong,
weak) to run only those. HOSTS=1024 takes the last two beyond 64 hosts. That takes far longer, since
one core does the work of all.
"""
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from fashion import TRAINING_IMAGES
from released import released_build
from timing import BUILD, REPEATS, ROOT, launcher, output_of, print_table

Config = dict[str, Any]

HOSTS = [hosts for hosts in (1, 4, 16, 64, 256, 1024) if hosts <= int(os.environ.get("HOSTS", 64))]
SMPI, RUN = BUILD / "smpi", ROOT / "tools" / "smpi" / "run"
MACHINE = {"pns": 4096}


def simulate(folder: Path, hosts: int, build: Path, command: str, config: Config,
             *options: str, computes: bool = True) -> float:
    """The simulated seconds of a whole command, which leaves its result in out.h5."""
    (folder / "job.yaml").write_text(json.dumps(config, default=str))
    done = subprocess.run([str(RUN), str(hosts), f"--cfg=smpi/simulate-computation:{computes:d}",
                           str(build / "pnsim"), command, "job.yaml", "-o", "out.h5", "--force",
                           *options],
                          cwd=folder, text=True, capture_output=True)
    ending = re.search(r"Simulated time: (\S+) seconds", done.stderr)
    if done.returncode or not ending:
        raise SystemExit(f"the simulated cluster failed: {done.stderr.strip()}")
    return float(ending[1])


def training(folder: Path, hosts: int, config: Config, build: Path = SMPI,
             computes: bool = True) -> tuple[float, float]:
    """Its seconds, and their share in MPI. As a sweep's one run, it writes no weights."""
    simulate(folder, hosts, build, "sweep", config, f"--group={hosts}", computes=computes)
    with h5py.File(folder / "out.h5") as file:
        runs = file["host/runs"]
        return float(runs["train_seconds"][0]), float(runs["communication_share"][0])


def map_of(nodes: int, inputs: int, presentations: int, **data: int) -> Config:
    side = round(nodes ** 0.5)
    return {"presentations": presentations, "data": {"source": "uniform", "dims": inputs, **data},
            "kohonen": {"map": [side, side]}, "machine": MACHINE}


def batch_map(rows: int) -> Config:
    config = map_of(10 ** 6, 120, rows, rows=rows)
    config["kohonen"].update(training="batch", init="random")
    return config


def labelled_rows(folder: Path, rows: int, inputs: int, classes: int = 16) -> Config:
    """Random, so that errors stay large and nearly every row becomes a prototype."""
    random = np.random.default_rng(1)
    np.save(folder / "rows.npy", (random.random((rows, inputs)) < 0.3).astype(np.uint8))
    np.save(folder / "labels.npy", random.integers(classes, size=rows))
    return {"source": "rows.npy", "label_file": "labels.npy"}


def kohonen(folder: Path, hosts: int, size: int) -> float:
    return training(folder, hosts, map_of(4096 * size, 128, 100, rows=100))[0]


def backprop(folder: Path, hosts: int, size: int) -> float:
    return training(folder, hosts, {
        "model": "backprop", "presentations": 50, "data": labelled_rows(folder, 50, 4096),
        "backprop": {"hidden": [64 * size]}, "machine": {"pns": 1024}})[0]


def category(folder: Path, hosts: int, size: int) -> float:
    rows = round(2000 * size ** 0.5)  # each meets the prototypes of all before it
    return training(folder, hosts, {
        "model": "category", "presentations": rows, "data": labelled_rows(folder, rows, 144),
        "machine": MACHINE})[0]


def sweep(folder: Path, hosts: int, size: int) -> float:
    return simulate(folder, hosts, SMPI, "sweep", {**map_of(1024, 16, 0), "machine": {"pns": 16}},
                    "--vary=presentations=5000,20000,50000", f"--seeds={size}")


# Each takes its size in units of one host's share.
WORKLOADS: dict[str, Callable[[Path, int, int], float]] = {
    "Map: 4,096 nodes of 128 inputs": kohonen,
    "Back propagation: 64 hidden nodes of 4,096 inputs": backprop,
    "Category learning: 2,000 rows of 144 inputs, squared": category,
    "Sweep: 3 maps of unequal length, the whole command": sweep,
}


def strong(folder: Path) -> None:
    rows = []
    for name, seconds in WORKLOADS.items():
        alone, *shared = (seconds(folder, hosts, HOSTS[-1]) for hosts in HOSTS)
        rows.append([name, alone, *(f"{alone / time:.3g}x" for time in shared)])
    print_table(f"Strong scaling on simulated hosts: speed-up on {HOSTS[-1]} units of work",
                ["A unit", "Seconds on 1", *map(str, HOSTS[1:])], rows)


def weak(folder: Path) -> None:
    rows = []
    for name, seconds in WORKLOADS.items():
        alone, *shared = (seconds(folder, hosts, hosts) for hosts in HOSTS)
        rows.append([name, alone, *(f"{alone / time:.0%}" for time in shared)])
    print_table("Weak scaling on simulated hosts: efficiency with a unit of work each",
                ["A unit", "Seconds on 1", *map(str, HOSTS[1:])], rows)


def online(folder: Path) -> None:
    """Tells the program's own loss from that of simulating all hosts on one core."""
    config, hosts = map_of(10 ** 6, 120, 400, rows=400), 128
    builds = {"0.2.0": released_build(smpi=True), "now": SMPI}
    runs = [{(name, count): training(folder, count, config, build)
             for name, build in builds.items() for count in (1, hosts)} for _ in range(REPEATS)]
    rows = []
    for name in builds:
        (alone, _), (many, waiting) = (min(run[name, count] for run in runs)
                                       for count in (1, hosts))
        rows.append([f"{name}, simulated", round(1e3 * alone), 1e3 * many,
                     1e3 * many * (1 - waiting), f"{alone / many:.3g}x"])
    messages, _ = training(folder, hosts, config, computes=False)
    whole, mean, slowest = map(float, output_of(
        [BUILD / "bench" / "cluster_slices", folder / "job.yaml", hosts]).split())
    rows.append(["now, each slice alone, plus the messages", round(1e3 * whole),
                 1e3 * (slowest + messages), 1e3 * mean, f"{whole / (slowest + messages):.3g}x"])
    print_table(f"An online map of 1000x1000 x 120, in ms; the messages take {1e3 * messages:.3g}, "
                "and the target is 64x",
                ["", "1 host", f"{hosts} hosts", "A host's mean computing", "Speed-up"], rows)


def large_batch(folder: Path) -> None:
    config = batch_map(1024)
    (alone, _), (many, waiting) = (training(folder, hosts, config) for hosts in (1, 1024))
    messages, _ = training(folder, 1024, config, computes=False)
    print_table("A batch of 1,024 rows on a map of 1000x1000 x 120, on simulated hosts",
                ["Seconds on 1", "On 1,024", "A host's mean computing", "Messages", "Speed-up"],
                [[alone, many, many * (1 - waiting), messages, f"{alone / many:.3g}x"]])


def large_sweep(folder: Path) -> None:
    alone, many = (sweep(folder, hosts, 1024) for hosts in (1, 1024))
    print_table("A sweep of 3,072 small maps on simulated hosts, the whole command",
                ["Seconds on 1", "On 1,024", "Speed-up"], [[alone, many, f"{alone / many:.3g}x"]])


def weak_map(folder: Path) -> None:
    rows = []
    for name, build in ("0.2.0", released_build(smpi=True)), ("now", SMPI):
        (alone, _), (many, waiting) = (
            training(folder, hosts, map_of(16384 * hosts, 128, 200, rows=200), build)
            for hosts in (1, 256))
        rows.append([name, f"{alone / many:.0%}", f"{waiting:.0%}"])
    print_table("16,384 nodes x 128 on each of 256 simulated hosts; the target is 70%",
                ["Version", "Efficiency", "Share of time in MPI"], rows)


def limit(folder: Path) -> None:
    """All simulated hosts share one real cache, which holds the slice of only one of them."""
    alone, many = (float(output_of([RUN, hosts, SMPI / "cluster_limit"])) for hosts in (1, 256))
    print_table("A program that only reads its slice and reduces, on simulated hosts",
                ["Seconds on 1", "On 256", "Efficiency"], [[alone, many, f"{alone / many:.0%}"]])


def replicas(folder: Path) -> None:
    def timed(hosts: int, **keys: object) -> tuple[float, float]:
        return training(folder, hosts, {
            "model": "backprop", "presentations": 24 * 4096, "machine": {"pns": 64},
            "data": labelled_rows(folder, 1024, 784, classes=10), "record": {"trace_every": 4096},
            "backprop": {"hidden": [256], "accumulate": 4096, "rate": 0.002, "epsilon": 0, **keys}})

    alone, _ = timed(1)
    rows = []
    for kind in "ring", "tree":
        seconds, waiting = timed(64, replicas=64, all_reduce=kind)
        rows.append([f"64 replicas, `{kind}`", f"{alone / seconds:.3g}x", f"{waiting:.0%}"])
    print_table(f"784-256-10 with `accumulate: 4096` on 64 simulated hosts, over {alone:.3g} s on "
                "one; the target is 30x", ["", "Speed-up", "Share of time in MPI"], rows)


def batch(folder: Path) -> None:
    (alone, _), (many, waiting) = (training(folder, hosts, batch_map(400)) for hosts in (1, 128))
    print_table("A batch map of 1000x1000 x 120 on simulated hosts",
                ["Seconds on 1", "On 128", "Share in MPI", "Speed-up", "Target"],
                [[alone, many, f"{waiting:.0%}", f"{alone / many:.3g}x", "100x"]])


def settled_megabytes(folder: Path, ranks: int, build: Path, source: Config) -> float:
    """The ranks' proportional set sizes in all, once a map on real ranks has begun to train."""
    config, output = folder / "endless.yaml", folder / "endless.h5"
    config.write_text(json.dumps({
        "presentations": 10 ** 12, "data": source, "kohonen": {"map": [16, 16]},
        "machine": {"pns": 8}, "record": {"checkpoint_seconds": 0.2}}, default=str))
    output.unlink(missing_ok=True)
    with subprocess.Popen([*launcher(ranks), str(build / "pnsim"), "run", str(config), "-o",
                           str(output)], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as job:
        while not output.exists():
            try:
                raise SystemExit(f"a run on {ranks} ranks ended with status {job.wait(0.1)}")
            except subprocess.TimeoutExpired:
                pass
        pids = output_of(["pgrep", "-P", job.pid]).split() if ranks > 1 else [str(job.pid)]
        sizes = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
        job.send_signal(signal.SIGUSR1)
    return sum(map(int, re.findall(r"^Pss: +(\d+) kB", sizes, re.M))) * 1024 / 1e6


def memory(folder: Path) -> None:
    rows = []
    for name, build in ("0.2.0", released_build()), ("now", BUILD):
        one, eight, idle_one, idle_eight = (
            settled_megabytes(folder, ranks, build, {"source": source})
            for source in (TRAINING_IMAGES, "square") for ranks in (1, 8))
        own = idle_eight - idle_one
        rows.append([name, round(one), round(eight), round(own), f"{(eight - own) / one:.2f}x"])
    print_table("Megabytes on Fashion-MNIST, by PSS; the target is 1.3x",
                ["Version", "1 rank", "8 ranks", "What 8 add without data", "8 ranks beyond that"],
                rows)


def main() -> None:
    parts = {part.__name__: part for part in (online, batch, large_batch, large_sweep, weak_map,
                                              limit, replicas, memory, strong, weak)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
