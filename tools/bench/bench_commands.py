"""Times each command as a whole process, on the papers' small runs and on large or real data.

Name parts (commands, classifying, exporting, recording, study_report) to run only those.
"""
import filecmp
import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from fashion import TEST_IMAGES, TRAINING_IMAGES, TRAINING_LABELS
from released import released_build
from timing import BUILD, REPEATS, ROOT, output_of, print_table

Config = dict[str, Any]

FASHION = {"source": TRAINING_IMAGES, "label_file": TRAINING_LABELS}
CATEGORY: Config = {"model": "category", "data": FASHION, "presentations": 60_000}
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


def write_noise(path: Path) -> Path:
    """No bound helps here, so it shows what trying one costs."""
    draw = random.Random(1)
    path.write_text("".join(",".join(str(draw.randrange(100)) for _ in range(256)) +
                            f",kind{row % 7}\n" for row in range(8000)))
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
    if TRAINING_IMAGES.exists():
        lengths = {"kohonen": 120_000, "backprop": 600_000, "category": 60_000}
        found += [(f"{model}, Fashion-MNIST",
                   {"model": model, "data": FASHION, "presentations": length}, TEST_IMAGES)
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


def timed(command: list[object]) -> tuple[float, float, float]:
    """Its seconds by the clock, of user time, and of system time."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output_of(command)
    after, ended = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    return ended - began, after.ru_utime - before.ru_utime, after.ru_stime - before.ru_stime


def programs() -> list[Path]:
    return [released_build() / "pnsim", BUILD / "pnsim"]


def classifying(folder: Path) -> None:
    """On a busy computer, a phase's share of the CPU time is steadier than its own time."""
    rows = []
    for name, given in [
            ("Fashion-MNIST", CATEGORY),
            ("its first 15,000 presentations", {**CATEGORY, "presentations": 15_000}),
            ("uniform rows", {"model": "category", "presentations": 8000,
                              "data": {"source": write_noise(folder / "noise.csv")}})]:
        found = []
        for program in programs():
            wall, user, system = timed([program, "run", config_file(given, folder), "-o",
                                        folder / "run.h5", "--force"])
            summary = json.loads(output_of([program, "show", folder / "run.h5", "--json"]))
            found.append((summary, summary["host"]["evaluate_seconds"] * (user + system) / wall,
                          user + system))
        (old, old_metrics, old_whole), (new, new_metrics, new_whole) = found
        if old["checksum"] != new["checksum"] or any(
                new["metrics"][figure] != value for figure, value in old["metrics"].items()):
            raise SystemExit(f"{name}: the results differ from those of 0.2.0")
        rows.append([name, new["metrics"]["prototypes"], old_metrics, new_metrics,
                     f"{old_metrics / new_metrics:.2g}x", old_whole, new_whole])
    print_table("CPU seconds of a category network's metrics; the first row's target is 3x",
                ["Data", "Prototypes", "0.2.0", "Now", "Speed-up", "All of `run`, 0.2.0", "Now"],
                rows)


def exporting(folder: Path) -> None:
    result, rows = folder / "run.h5", []
    texts = [folder / "old.csv", folder / "new.csv"]
    layers = {"model": "backprop", "data": FASHION, "presentations": 100,
              "backprop": {"hidden": [4096]}}
    for name, given in [("a map of 10^6 nodes", MILLION), ("category, Fashion-MNIST", CATEGORY),
                        ("784-4096-10", layers)]:
        output_of([programs()[0], "run", config_file(given, folder), "-o", result, "--force"])
        runs = [[timed([program, "export", result, "-o", text, "--force"])
                 for program, text in zip(programs(), texts)] for _ in range(REPEATS)]
        files = sorted(folder.glob("new*.csv"))
        if not all(filecmp.cmp(file, folder / file.name.replace("new", "old", 1), shallow=False)
                   for file in files):
            raise SystemExit(f"{name}: the text differs from that of 0.2.0")
        largest = max(files, key=lambda file: file.stat().st_size)
        runs = [[*run, timed(["dd", f"if={largest}", f"of={folder / 'copy'}", "bs=256k",
                              "conv=fsync"])] for run in runs]
        for label, times in zip(["0.2.0", "now", "`dd` of the text"], zip(*runs)):
            rows.append([name, label, *(min(column) for column in zip(*times))])
        for file in [*folder.glob("old*.csv"), *files]:
            file.unlink()
    print_table("Seconds to export as CSV; the target is 3x",
                ["Network", "", "By the clock", "User", "System"], rows)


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
    parts = {part.__name__: part
             for part in (commands, classifying, exporting, recording, study_report)}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(scratch))
