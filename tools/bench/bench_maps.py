"""Times maps beside version 0.2.0. Name parts (structured, chips, uniform, ranks) to run some."""
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bench_kohonen import Config, workload
from released import released_build
from timing import BUILD, REPEATS, ROOT, output_of, print_table, train_seconds

IMAGES = Path("/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz")
COLUMNS = ["0.2.0", "Now", "Speed-up"]

# Side, inputs, presentations and format.
UNIFORM = [(8, 2, 1_000_000, "U0.16"), (32, 16, 100_000, "U0.16"), (61, 3, 100_000, "U0.16"),
           (50, 101, 10_000, "U0.16"), (64, 128, 10_000, "U0.16"), (256, 64, 2000, "U0.16"),
           (32, 16, 100_000, "float"), (64, 128, 5000, "float")]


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
        jobs = [("64x64, Fashion-MNIST", IMAGES, 64, 10_000),
                ("128x128, clusters", write_clusters(folder / "rows.csv"), 128, 100_000)]
        for label, source, side, count in jobs:
            before, now = (job_seconds(build, folder, source, side, count)
                           for build in (released_build(), BUILD))
            rows += [[label, task, old, new, old / new]
                     for task, old, new in zip(["training", "metrics", "`apply`"], before, now)]
    print_table("Maps of data with structure, one epoch on one core, in seconds",
                ["Map", "Task", *COLUMNS], rows)


def many_chips() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", ROOT / "configs/lwta-many-chip.yaml", "-o", Path(folder, "run.h5"), "--force"]
        print_table("`lwta-many-chip`, the whole command, in seconds", COLUMNS,
                    [beside_release(lambda build: command_seconds(build, run))])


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


PARTS: dict[str, Callable[[], None]] = {
    "structured": structured, "chips": many_chips, "uniform": uniform, "ranks": two_ranks}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
