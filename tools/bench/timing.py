"""What the benchmarks share: timing a pnsim run, and printing a table."""
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PNSIM_BUILD", ROOT / "build"))
REPEATS = 3


def output_of(command: Sequence[object], environment: Mapping[str, str] | None = None) -> str:
    done = subprocess.run([str(word) for word in command], text=True, capture_output=True,
                          env={**os.environ, **(environment or {})})
    if done.returncode:
        raise SystemExit(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def launcher(ranks: int, tcp: bool = False) -> list[str]:
    if ranks == 1:
        return []
    loopback = ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp",
                "--mca", "btl_tcp_if_include", "lo"] if tcp else []
    return [str(ROOT / "tools" / "local-mpi"), "mpirun", "-n", str(ranks), *loopback]


def run(config: Mapping[str, Any], ranks: int = 1, tcp: bool = False,
        build: Path = BUILD) -> dict[str, Any]:
    """The summary of one run."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "config.yaml"), Path(folder, "run.h5")
        source.write_text(json.dumps(config, default=str))
        output_of([*launcher(ranks, tcp), build / "pnsim", "run", source, "-o", result])
        summary: dict[str, Any] = json.loads(output_of([build / "pnsim", "show", result, "--json"]))
        return summary


def train_seconds(config: Mapping[str, Any], ranks: int = 1, tcp: bool = False,
                  build: Path = BUILD) -> float:
    """The least training time of several runs, counting and pricing included."""
    return min(float(run(config, ranks, tcp, build)["host"]["train_seconds"])
               for _ in range(REPEATS))


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for the manual."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell)
                                for cell in row) + " |", flush=True)
