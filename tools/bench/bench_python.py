"""What a call from Python adds to a run of about one second. The target is under 5%."""
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

import numpy as np

from timing import BUILD, output_of, print_table

sys.path.insert(0, str(BUILD / "python"))
import pnsim  # noqa: E402

ROUNDS = 5
RUNS = {"32 x 32 map, 10,000 rows of 16": ([32, 32], (10_000, 16)),
        "4 x 4 map, 1,000 rows of 2": ([4, 4], (1_000, 2)),
        "8 x 8 map, 10,000 rows of 784": ([8, 8], (10_000, 784))}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(sizes: list[int], shape: tuple[int, int], folder: Path) -> list[float]:
    """The command reads the same rows from a .npy file. They take turns; the least time counts."""
    rows = np.random.default_rng(1).random(shape)
    np.save(folder / "rows.npy", rows)
    config = {"kohonen": {"map": sizes}, "machine": {"pns": 16}, "presentations": 50_000}
    trial = pnsim.run(config, data=rows).summary["host"]["train_seconds"]
    config["presentations"] = round(50_000 / trial)
    (folder / "config.yaml").write_text(json.dumps({**config, "data": {"source": "rows.npy"}}))
    words = [BUILD / "pnsim", "run", folder / "config.yaml", "-o", folder / "run.h5", "--force"]
    command = call = float("inf")
    for _ in range(ROUNDS):
        command = min(command, seconds(lambda: output_of(words)))
        call = min(call, seconds(lambda: pnsim.run(config, data=rows, progress=False)))
    return [command, call, 100 * (call / command - 1)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [[name, *compare(*run, Path(folder))] for name, run in RUNS.items()]
    print_table("A run from the command and from Python, in seconds",
                ["Run", "pnsim run", "pnsim.run()", "Added, %"], rows)


if __name__ == "__main__":
    main()
