"""Times maps beside version 0.2.0, and shortlists beside full searches.

Name parts (structured, chips, uniform, ranks, slowest, shortlists, huge) to run only those.
"""
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bench_kohonen import Config, workload
from fashion import TEST_IMAGES, TRAINING_IMAGES, write_small_images
from released import released_build
from timing import BUILD, REPEATS, output_of, print_table, run, train_seconds

COLUMNS = ["0.2.0", "Now", "Speed-up"]

# Side, inputs, presentations and format.
UNIFORM = [(8, 2, 1_000_000, "U0.16"), (32, 16, 100_000, "U0.16"), (61, 3, 100_000, "U0.16"),
           (50, 101, 10_000, "U0.16"), (64, 128, 10_000, "U0.16"), (256, 64, 2000, "U0.16"),
           (32, 16, 100_000, "float"), (64, 128, 5000, "float")]

# The map, its first radius, its block and the blocks kept, the rows, and the training.
SHORTLISTS = [([256, 256], 12, 8, 4, "images", "online"),
              ([256, 256], 12, 16, 4, "images", "online"),
              ([256, 256], 12, 8, 4, "images", "batch"), ([100, 150], 8, 6, 3, "images", "online"),
              ([600, 500], 20, 12, 4, "images", "online"),
              ([40, 40, 40], 8, 4, 4, "images", "online"),
              ([256, 256], 12, 8, 4, "clusters", "online")]


def beside_release(seconds: Callable[[Path], float]) -> list[object]:
    before, now = seconds(released_build()), seconds(BUILD)
    return [before, now, before / now]


def command_seconds(build: Path, arguments: Sequence[object]) -> float:
    def once() -> float:
        began = time.perf_counter()
        output_of([build / "pnsim", *arguments])
        return time.perf_counter() - began

    return min(once() for _ in range(REPEATS))


def write_clusters(path: Path) -> Path:
    """100,000 rows of 23 inputs, around 20 centres that spread three times as far as they do."""
    dice = random.Random(1)
    centres = [[dice.gauss(0, 3) for _ in range(23)] for _ in range(20)]
    path.write_text("".join(",".join(f"{dice.gauss(mean, 1):.3f}" for mean in dice.choice(centres))
                            + "\n" for _ in range(100_000)))
    return path


def job_seconds(build: Path, folder: Path, source: Path, side: int, rows: int) -> list[float]:
    """Training, metrics and `apply`."""
    config, result = folder / "map.yaml", folder / "map.h5"
    config.write_text(json.dumps({"model": "kohonen", "presentations": rows,
                                  "data": {"source": str(source)},
                                  "kohonen": {"map": [side, side]}}))
    hosts = []
    for _ in range(REPEATS):
        output_of([build / "pnsim", "run", config, "-o", result, "--force"])
        hosts.append(json.loads(output_of([build / "pnsim", "show", result, "--json"]))["host"])
    return [*(min(host[name] for host in hosts) for name in ["train_seconds", "evaluate_seconds"]),
            command_seconds(build, ["apply", result, source])]


def structured() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs = [("64x64, Fashion-MNIST", TEST_IMAGES, 64, 10_000),
                ("128x128, clusters", write_clusters(folder / "rows.csv"), 128, 100_000)]
        for label, source, side, count in jobs:
            before, now = (job_seconds(build, folder, source, side, count)
                           for build in (released_build(), BUILD))
            rows += [[label, task, old, new, old / new]
                     for task, old, new in zip(["training", "metrics", "`apply`"], before, now)]
    print_table("Maps of data with structure, one epoch on one core, in seconds",
                ["Map", "Task", *COLUMNS], rows)


def many_chips() -> None:
    """Both versions get the older one's config, since it lacks some of today's keys."""
    with tempfile.TemporaryDirectory() as folder:
        config = released_build().parent / "configs/lwta-many-chip.yaml"
        job = ["run", config, "-o", Path(folder, "run.h5"), "--force"]
        print_table("`lwta-many-chip`, the whole command, in seconds", COLUMNS,
                    [beside_release(lambda build: command_seconds(build, job))])


def training_row(config: Config) -> list[object]:
    return beside_release(lambda build: train_seconds(config, build=build))


def uniform() -> None:
    print_table("Training on uniform rows, in seconds", ["Map x inputs", "Format", *COLUMNS],
                [[f"{side}x{side} x {inputs}", number_format,
                  *training_row(workload(side, inputs, count, format=number_format))]
                 for side, inputs, count, number_format in UNIFORM])


def two_ranks() -> None:
    config = {**workload(512, 128, 1000), "machine": {"pns": 256}}
    rows = []
    for version, build in [("0.2.0", released_build()), ("Now", BUILD)]:
        one = train_seconds(config, build=build)
        for link, tcp, target in [("shared memory", False, 1.7), ("TCP", True, 1.5)]:
            two = train_seconds(config, 2, tcp, build)
            rows.append([version, link, one, two, one / two, target])
    print_table("512x512 x 128 by ranks, in seconds",
                ["Version", "Link", "1 rank", "2 ranks", "Speed-up", "Target"], rows)


def in_turns(config: Config, turns: int) -> list[object]:
    """The least microseconds per presentation. The versions take turns, and must learn alike."""
    builds = [released_build(), BUILD]
    summaries = [[run(config, build=build) for build in builds] for _ in range(turns)]
    if len({summary["checksum"] for turn in summaries for summary in turn}) > 1:
        raise SystemExit(f"the checksums differ for {config}")
    before, now = (min(1e6 * summary["host"]["train_seconds"] / summary["presentations"]
                       for summary in version) for version in zip(*summaries))
    return [before, now, before / now]


def slowest() -> None:
    rows = [[f"{side}x{side} x {inputs}", *in_turns(workload(side, inputs, 60_000), 15), target]
            for side, inputs, target in [(8, 2, 1.4), (5, 2, ""), (8, 5, ""), (10, 2, ""),
                                         (16, 3, "")]]
    images: Config = {"model": "kohonen", "presentations": 60_000,
                      "data": {"source": TRAINING_IMAGES}}
    rows.append(["the default map on Fashion-MNIST, one epoch", *in_turns(images, REPEATS), 1.5])
    for side in (24, 48):
        config = {**images, "presentations": 10_000, "data": {"source": TEST_IMAGES},
                  "kohonen": {"map": [side, side]}}
        rows.append([f"{side}x{side} on its test images", *in_turns(config, REPEATS), ""])
    print_table("Online maps, in microseconds per presentation", ["Map", *COLUMNS, "Target"], rows)


def small_images(folder: Path) -> Config:
    return {"source": str(write_small_images(TRAINING_IMAGES, folder / "images.csv")),
            "test": str(write_small_images(TEST_IMAGES, folder / "test.csv"))}


def ordered_map(data: Config, sizes: Sequence[int], radius: int, **keys: object) -> Config:
    return {"model": "kohonen", "presentations": 100_000, "data": data,
            "kohonen": {"map": sizes, "init": "pca", "radius": {"from": radius, "to": 1}, **keys}}


def error_of(summary: Config) -> float:
    return float(summary["metrics"].get("test", summary["metrics"])["quantization_error"])


def search_figures(config: Config, result: Path) -> tuple[list[float], Config]:
    """The seconds of training, of its pricing, of the metrics and of `apply`; and the summary."""
    result.with_suffix(".yaml").write_text(json.dumps(config))
    output_of([BUILD / "pnsim", "run", result.with_suffix(".yaml"), "-o", result, "--force"])
    summary = json.loads(output_of([BUILD / "pnsim", "show", result, "--json"]))
    host, began = summary["host"], time.perf_counter()
    output_of([BUILD / "pnsim", "apply", result, config["data"]["source"]])
    return [host["train_seconds"] - host["pricing_seconds"], host["pricing_seconds"],
            host["evaluate_seconds"], time.perf_counter() - began], summary


def compare_searches(full: Config, shortlist: Config, folder: Path) -> list[object]:
    short = {**full, "kohonen": {**full["kohonen"], "shortlist": shortlist}}
    turns = [(search_figures(full, folder / "full.h5"), search_figures(short, folder / "short.h5"))
             for _ in range(REPEATS)]
    before, now = (np.min([seconds for seconds, _ in search], axis=0) for search in zip(*turns))
    (_, exact), (_, found) = turns[0]
    in_full = run({**full, "presentations": 0,
                   "kohonen": {"init": str(folder / "short.h5")}})
    return [*(f"{before[task]:.3g} / {now[task]:.3g} = {before[task] / now[task]:.2g}"
              for task in (0, 2, 3)), float(now[1]),
            *(f"{error_of(summary) / error_of(exact):.3f}" for summary in (found, in_full)),
            found["metrics"]["shortlist_hit_rate"]]


def shortlists() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tables = {"images": small_images(folder),
                  "clusters": {"source": str(write_clusters(folder / "rows.csv"))}}
        for sizes, radius, block, keep, table, training in SHORTLISTS:
            keys = {"training": "batch", "batch": 10_000} if training == "batch" else {}
            full = ordered_map(tables[table], sizes, radius, **keys)
            rows.append([f"{'x'.join(map(str, sizes))}, {table}, {training}", f"{block}, {keep}",
                         *compare_searches(full, {"block": block, "keep": keep}, folder)])
        one_node = ordered_map(tables["images"], [1], 1)
        floor = min(search_figures(one_node, folder / "one.h5")[0][3] for _ in range(REPEATS))
    print_table("Seconds of a full search over a shortlist's (target for the first map's training "
                "and `apply`: 3), and errors over a full search's (target: 1.03 at most)",
                ["Map", "Block, keep", "Training", "Metrics", "`apply`", "Shortlist's pricing",
                 "Error", "Error by a full search", "Hit rate"], rows)
    print(f"\nA map of one node takes {floor:.3g} s to `apply` to the images.")


def huge() -> None:
    with tempfile.TemporaryDirectory() as folder:
        config = ordered_map(small_images(Path(folder)), [3200, 3200], 48,
                             shortlist={"block": 32, "keep": 4})
        began = time.perf_counter()
        summary = run({**config, "presentations": 1_000_000})
    host = summary["host"]
    print_table("3200x3200 x 49 with a shortlist, 10^6 presentations, in seconds",
                ["Training", "Of that, pricing", "Metrics", "Whole command", "Peak GB", "Hit rate"],
                [[host["train_seconds"], host["pricing_seconds"], host["evaluate_seconds"],
                  time.perf_counter() - began, host["peak_memory_bytes"] / 1e9,
                  summary["metrics"]["shortlist_hit_rate"]]])


PARTS: dict[str, Callable[[], None]] = {
    "structured": structured, "chips": many_chips, "uniform": uniform, "ranks": two_ranks,
    "slowest": slowest, "shortlists": shortlists, "huge": huge}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
