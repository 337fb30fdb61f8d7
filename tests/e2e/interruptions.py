"""Small runs of each model that can checkpoint every few presentations, and ways to stop them."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py

from harness import ENVIRONMENT, FAULTY, HANG_SECONDS, PNSIM, command

SHARED = {"machine": {"pns": 6, "pns_per_chip": 2},
          "record": {"trace_every": 5, "evaluate_every": 400, "snapshots": [0, 7, 300],
                     "checkpoint_seconds": 0}}
MODELS = {
    "kohonen": {"model": "kohonen", "presentations": 1000, "data": {"source": "disc", "rows": 90},
                "kohonen": {"map": [9, 7], "delay": 3, "rounding": "stochastic"}, **SHARED},
    "backprop": {"model": "backprop", "presentations": 1000, "data": {"source": "characters"},
                 "backprop": {"hidden": [7, 6], "propagation": "threshold", "threshold": 0.02,
                              "accumulate": 3, "noise_bits": 1, "init_range": 1.5}, **SHARED},
    "category": {"model": "category", "data": {"source": "characters"}, **SHARED},
}
EAGER = ["--set", "record.checkpoint_seconds=1e-9"]


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


class Job:
    """A pnsim command in the background."""

    def __init__(self, *arguments, ranks=1, mpirun=(), program=PNSIM, env=None):
        self.ranks = ranks
        self.process = subprocess.Popen(
            command(*arguments, ranks=ranks, mpirun=mpirun, program=program), text=True,
            env={**ENVIRONMENT, **(env or {})}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE)

    def rank_pids(self):
        if self.ranks == 1:
            return [self.process.pid]
        # MPICH has a proxy in between, and a launcher runs other programs as it starts.
        return [pid for child in children_of(self.process.pid)
                for pid in children_of(child) or [child]
                if process_status(pid, "Name").startswith("pnsim")]

    def holds(self, path):
        try:
            return any(os.readlink(descriptor) == str(path) for pid in self.rank_pids()
                       for descriptor in Path(f"/proc/{pid}/fd").iterdir())
        except OSError:
            return False

    def wait_for(self, condition):
        wait_until(lambda: self.process.poll() is not None or condition())

    def finish(self):
        stdout, stderr = self.process.communicate(timeout=HANG_SECONDS)
        return subprocess.CompletedProcess(self.process.args, self.process.returncode, stdout,
                                           stderr)


def process_status(pid, field):
    return re.search(rf"^{field}:\s*(\w+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def is_pending(number, pid):
    return int(process_status(pid, "ShdPnd"), 16) >> (number - 1) & 1


class PausedJob(Job):
    """A job whose first ranks have stopped themselves at points of tests/faults/inject.c."""

    def __init__(self, points, *arguments, ranks=1):
        super().__init__(*arguments, ranks=ranks, program=FAULTY, env={"FAULT": points})
        self.wait_for(lambda: len(self.stopped_ranks()) == len(points.split(",")))
        assert self.process.poll() is None, self.finish().stderr

    def stopped_ranks(self):
        try:
            return [pid for pid in self.rank_pids() if process_status(pid, "State") == "T"]
        except OSError:
            return []

    def go_on(self, number=None):
        """Runs to the end. A signal goes through any launcher, and arrives before the next step."""
        stopped = self.stopped_ranks()
        if number:
            self.process.send_signal(number)
            wait_until(lambda: all(is_pending(number, pid) for pid in stopped))
        for pid in stopped:
            os.kill(pid, signal.SIGCONT)
        return self.finish()


def checkpoint(config, output, ranks=1, *, saves=1, options=()):
    """Interrupts a run after so many checkpoints, and sees that it has presentations to go."""
    job = PausedJob(f"saved:{saves}", "run", config, "-o", output, *EAGER, *options, ranks=ranks)
    done = job.go_on(signal.SIGUSR1)
    assert done.returncode == 3, done.stderr
    with h5py.File(output) as file:
        planned = float(re.search(r"^presentations: (\S+)", file.attrs["config"], re.M)[1])
        assert file.attrs["status"] == "interrupted"
        assert 0 < file.attrs["presentations"] < planned
    return done
