"""Times back propagation. Name parts (peer, released, precision, ranks, options) to run only those.

The rows and their targets are random, so errors stay large and every presentation changes weights.
"""
import math
import random
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openblas import Environment, fastest_environment
from released import released_build
from timing import BUILD, REPEATS, output_of, print_table, run, train_seconds

Config = dict[str, Any]

ROWS, MOMENTUM = 250, 0.5
NETWORKS = [(144, 30, 26), (40, 20, 32), (784, 256, 10), (1024, 1024, 1024)]
OTHER_NETWORKS = [(13, 7, 3), (144, 30, 26), (97, 301, 211), (1024, 1024, 1024)]
OPTIONS: list[Config] = [
    *({"propagation": rule} for rule in ("sign", "threshold", "mirror", "partial-sum", "random")),
    *({"rounding": mode} for mode in ("truncate", "floor", "stochastic")),
    {"accumulate": 2}, {"accumulate": 10}, {"accumulate": 2000}, {"noise_bits": 2}, {"rate": 2},
    {"format": "Q3.8"}, {"format": "Q0.15"}, {"activation_bits": 5, "delta_bits": 6},
    {"guard_bits": 0},
]
WIDE_VALUES: Config = {"activation_bits": 16, "delta_bits": 16}
# Each with the most that it should take, over the time of the default precision.
PRECISIONS: list[tuple[Config, float]] = [
    ({"activation_bits": 12, "delta_bits": 12}, 2.5), (WIDE_VALUES, 2.5),
    ({"format": "Q3.16"}, 4), ({"format": "Q3.20", **WIDE_VALUES}, 4),
]
WIDE_OPTIONS: list[Config] = [
    {"momentum": 0.9}, {"guard_bits": 0}, {"rounding": "truncate"}, {"rounding": "stochastic"},
    {"accumulate": 10}, {"noise_bits": 2}, {"propagation": "threshold"}, {"propagation": "mirror"},
]


@dataclass(frozen=True)
class Task:
    inputs: int
    hidden: int
    outputs: int
    folder: Path

    def __str__(self) -> str:
        return f"{self.inputs}-{self.hidden}-{self.outputs}"

    @property
    def connections(self) -> int:
        return (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.outputs

    @property
    def rate(self) -> float:
        """This and init_range shrink with the fan-in, so that the sigmoids do not saturate."""
        return min(0.25, 16 / self.inputs)

    @property
    def init_range(self) -> float:
        return float(self.inputs ** -0.5)

    def data(self) -> Path:
        """In FANN's format, which all three programs read."""
        path = self.folder / f"{self}.train"
        if not path.exists():
            draw = random.Random(1)
            ranges = [(0.0, 1.0)] * self.inputs + [(0.1, 0.9)] * self.outputs
            rows = (" ".join(f"{draw.uniform(*ends):.3f}" for ends in ranges) for _ in range(ROWS))
            path.write_text("\n".join([f"{ROWS} {self.inputs} {self.outputs}", *rows, ""]))
        return path

    def epochs(self, work: float, group: int = 1) -> int:
        """Enough for one update, and about so many connections, with a presentation's overhead."""
        return max(math.ceil(group / ROWS), round(work / (self.connections + 2000) / ROWS))

    def config(self, keys: Config, work: float) -> Config:
        return {"model": "backprop",
                "presentations": self.epochs(work, keys.get("accumulate", 1)) * ROWS,
                "data": {"source": self.data(), "scale": "none"}, "machine": {"pns": 16},
                "backprop": {"hidden": [self.hidden], "rate": self.rate, "momentum": MOMENTUM,
                             "init_range": self.init_range, "epsilon": 0,
                             "activation": "sigmoid", "loss": "squared", **keys}}

    def speed(self, keys: Config, work: float = 4e9, ranks: int = 1, tcp: bool = False) -> float:
        """pnsim's, in 10^9 connections per second."""
        config = self.config(keys, work)
        presentations: int = config["presentations"]
        return self.connections * presentations / train_seconds(config, ranks, tcp) / 1e9

    def peer(self, name: str, environment: Environment | None = None) -> tuple[float, float]:
        """A peer's seconds per presentation, and its final error."""
        seconds, error = output_of(
            [BUILD / "bench" / f"backprop_{name}", self.data(), self.hidden, self.epochs(3e8),
             self.rate, MOMENTUM, self.init_range], environment).split()
        return float(seconds), float(error)


def described(keys: Config) -> str:
    return ", ".join(f"{key}: {value}" for key, value in keys.items()) or "the defaults"


def peer_speeds(task: Task) -> tuple[float, float, str]:
    """FANN's and OpenBLAS's, with the name of OpenBLAS's fastest kernels."""
    fann_seconds, fann_error = min(task.peer("fann") for _ in range(REPEATS))

    def blas_seconds(environment: Environment) -> float:
        seconds, error = task.peer("openblas", environment)
        if not abs(error / fann_error - 1) < 0.15:
            raise SystemExit(f"OpenBLAS ended with an error of {error}, and FANN of {fann_error}")
        return seconds

    best = fastest_environment(blas_seconds)
    billions = task.connections / 1e9
    return (billions / fann_seconds, billions / min(blas_seconds(best) for _ in range(REPEATS)),
            best.get("OPENBLAS_CORETYPE", "its own choice"))


def beside_peers(folder: Path) -> None:
    rows = []
    for task in (Task(*sizes, folder) for sizes in NETWORKS):
        fann, blas, kernels = peer_speeds(task)
        fixed, real = task.speed({}), task.speed({"format": "float"}, work=2e9)
        rows.append([task, fann, blas, kernels, fixed, fixed / fann, fixed / blas, real,
                     real / fann])
    print_table("Back propagation on one core, in 10^9 connections per second",
                ["Network", "FANN", "OpenBLAS", "Its kernels", "pnsim Q3.12", "x FANN (target 8)",
                 "x OpenBLAS (2.5)", "pnsim float", "x FANN (3)"], rows)


def beside_released(folder: Path) -> None:
    """Each version with its own defaults, for as many presentations."""
    def slowdown(task: Task, group: int) -> float:
        config = {**task.config({"accumulate": group}, 2e9), "data": {"source": task.data()},
                  "backprop": {"hidden": [task.hidden], "accumulate": group}}
        return train_seconds(config) / train_seconds(config, build=released_build())

    tasks = [Task(*sizes, folder) for sizes in NETWORKS]
    print_table("Time of the defaults over that of 0.2.0's (target: 1.3 at most)",
                ["accumulate", *map(str, tasks)],
                [[group, *(slowdown(task, group) for task in tasks)] for group in (1, 16, 256)])


def slowdowns(task: Task, keys: Config) -> list[float]:
    """The time of each precision over that of the default one, all with these keys."""
    usual = task.speed(keys, 4e8)
    return [usual / task.speed({**keys, **wide}, 4e8) for wide, _ in PRECISIONS]


def precision(folder: Path) -> None:
    tasks = [Task(*sizes, folder) for sizes in NETWORKS]
    header = [f"{described(keys)} (target {most})" for keys, most in PRECISIONS]
    rows = [[task, *slowdowns(task, {})] for task in tasks]
    print_table("Time of each precision over the default's", ["Network", *header], rows)
    rows = [[described(keys), *slowdowns(tasks[0], keys)] for keys in WIDE_OPTIONS]
    print_table(f"The same for {tasks[0]}, with an option on both sides", ["Option", *header], rows)


def two_ranks(folder: Path) -> None:
    """These weights are small and move slowly, so it takes a lower threshold to keep links busy."""
    task, work = Task(*NETWORKS[-1], folder), 8e9
    rows = []
    for threshold in (0.1, 0.01):
        keys = {"propagation": "threshold", "threshold": threshold}
        summary = run(task.config(keys, work))
        messages = summary["traffic"]["weight"]["messages"] / summary["presentations"]
        one = task.speed(keys, work)
        for link, tcp, target in [("shared memory", False, 1.7), ("TCP", True, 1.5)]:
            two = task.speed(keys, work, ranks=2, tcp=tcp)
            rows.append([threshold, messages, link, one, two, two / one, target])
    print_table(f"{task} by ranks, in 10^9 connections per second",
                ["Threshold", "Weights sent per presentation", "Link", "1 rank", "2 ranks",
                 "Speed-up", "Target"], rows)


def options(folder: Path) -> None:
    tasks = [Task(*sizes, folder) for sizes in OTHER_NETWORKS]
    usual = [task.speed({}, work=1e9) for task in tasks]
    rows = [[described(keys),
             *(speed / task.speed(keys, work=1e9) for task, speed in zip(tasks, usual))]
            for keys in OPTIONS]
    print_table("Time of each option over the defaults' (target: 3 at most, stochastic and noise "
                "aside)", ["Option", *map(str, tasks)], rows)


PARTS: dict[str, Callable[[Path], None]] = {
    "peer": beside_peers, "released": beside_released, "precision": precision,
    "ranks": two_ranks, "options": options}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
