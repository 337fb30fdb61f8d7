"""Times each command as a whole process, on the papers' small runs and on large or real data."""
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from timing import BUILD, REPEATS, ROOT, output_of, print_table

Config = dict[str, Any]

IMAGES = Path("/usr/share/datasets/fashion-mnist")
FASHION = {"source": IMAGES / "train-images-idx3-ubyte.gz",
           "label_file": IMAGES / "train-labels-idx1-ubyte.gz"}
MILLION: Config = {"presentations": 1000, "data": {"source": "uniform", "dims": 16},
                   "kohonen": {"map": [1000, 1000]},
                   "machine": {"pns": 10 ** 6, "pns_per_chip": 250}}


def seconds_of(*arguments: object) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 5:
        began = time.perf_counter()
        output_of([BUILD / "pnsim", *arguments])
        times.append(time.perf_counter() - began)
    return min(times)


def write_clusters(path: Path) -> Path:
    draw = random.Random(1)
    centres = [[draw.uniform(0, 100) for _ in range(23)] for _ in range(7)]
    path.write_text("".join(",".join(f"{draw.gauss(mean, 6):.3f}" for mean in centres[row % 7]) +
                            f",kind{row % 7}\n" for row in range(100_003)))
    return path


def cases(folder: Path) -> list[tuple[str, Path | Config, object]]:
    """A name, a config, and data to apply the result to."""
    clusters = write_clusters(folder / "clusters.csv")
    found: list[tuple[str, Path | Config, object]] = [
        ("the LWTA paper's band", ROOT / "configs" / "lwta-band.yaml", "band"),
        ("backprop, characters", ROOT / "configs" / "backprop-characters.yaml", "characters"),
        ("category, characters", ROOT / "configs" / "category-characters.yaml", "characters"),
        ("`lwta-many-chip`", ROOT / "configs" / "lwta-many-chip.yaml", "square"),
        ("a map of 10^6 nodes and PNs", MILLION, "uniform"),
    ]
    found += [(f"{model}, 100,003 clustered rows of 23",
               {"model": model, "data": {"source": clusters}}, clusters)
              for model in ("kohonen", "backprop")]
    if IMAGES.exists():
        test = IMAGES / "t10k-images-idx3-ubyte.gz"
        lengths = {"kohonen": 120_000, "backprop": 600_000, "category": 60_000}
        found += [(f"{model}, Fashion-MNIST",
                   {"model": model, "data": FASHION, "presentations": length}, test)
                  for model, length in lengths.items()]
    return found


def config_file(config: Path | Config, folder: Path) -> Path:
    if isinstance(config, Path):
        return config
    path = folder / "config.yaml"
    path.write_text(json.dumps(config, default=str))
    return path


def commands(folder: Path) -> None:
    result, rows = folder / "run.h5", []
    for name, given, data in cases(folder):
        config = config_file(given, folder)
        whole = seconds_of("run", config, "-o", result, "--force")
        host = json.loads(output_of([BUILD / "pnsim", "show", result, "--json"]))["host"]
        rows.append([name, whole, host["train_seconds"], host["evaluate_seconds"],
                     seconds_of("estimate", config), seconds_of("show", result),
                     seconds_of("apply", result, data),
                     seconds_of("export", result, "-o", folder / "weights.csv", "--force"),
                     seconds_of("plot", result, "-o", folder / "report.html", "--force")])
    print_table("Seconds for each command, without mpirun",
                ["Run", "`run`", "of that, training", "and metrics", "`estimate`", "`show`",
                 "`apply`", "`export` CSV", "`plot`"], rows)


def recording(folder: Path) -> None:
    rows = []
    for name, config in [("the LWTA paper's band", ROOT / "configs" / "lwta-band.yaml"),
                         ("a map of 10^6 nodes and PNs", config_file(MILLION, folder))]:
        run = ["run", config, "-o", folder / "run.h5", "--force", "--set", "presentations=10",
               "--set", "record={trace_every: 1, snapshots: []}", "--set", "data.rows=10"]
        plain = seconds_of(*run)
        snapshots = seconds_of(*run, "--set", "record.snapshot_every=1") - plain
        checkpoints = seconds_of(*run, "--set", "record.checkpoint_seconds=1e-9") - plain
        rows.append([name, snapshots / 11 * 1e3, checkpoints / 10 * 1e3])
    print_table("Milliseconds for each", ["Run", "Snapshot", "Checkpoint"], rows)


def study_report(folder: Path) -> None:
    study = folder / "study.h5"
    config: Config = {"presentations": 50, "data": {"source": "uniform", "rows": 20, "dims": 16},
                      "kohonen": {"map": [16, 16], "stop": {"every": 10}},
                      "machine": {"pns": 64, "pns_per_chip": 16}}
    varied = ["kohonen.winner=chain,central,tree,bus,grid", "machine.pns=16..256*2",
              "machine.lanes=1..16*2", "machine.off_chip.latency=1,4",
              "machine.off_chip.width=4..32*2"]
    output_of([BUILD / "pnsim", "sweep", config_file(config, folder), "-o", study, "--seeds", 6,
               *(word for values in varied for word in ("--vary", values))])
    print_table("Seconds for a report", ["Study", "`plot`"], [[
        "1,000 variants, 6 seeds",
        seconds_of("plot", study, "-o", folder / "report.html", "--force")]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
        recording(Path(scratch))
        study_report(Path(scratch))
