"""Exports a run's machine, and lets its Verilog replay the run."""
import os
import subprocess

from harness import HANG_SECONDS, pnsim

# A make that runs the tests must not hand its own variables down.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}


class Machine:
    """The exported folder of a Result."""

    def __init__(self, result):
        self.result, self.folder = result, result.path.with_suffix("")
        pnsim("export", result.path, "--verilog", "-o", self.folder)
        pnsim("export", result.path, "-o", self.folder / "weights.hex")

    def make(self, *words):
        return subprocess.run(["make", "-s", "-C", self.folder, *words], env=ENVIRONMENT, text=True,
                              capture_output=True, timeout=HANG_SECONDS)

    def simulate(self, *settings):
        done = self.make("simulate", *settings)
        assert done.returncode == 0, done.stdout + done.stderr

    def plant(self, name, right, wrong):
        path = self.folder / name
        assert path.read_text().count(right) == 1
        path.write_text(path.read_text().replace(right, wrong))

    @property
    def has_the_runs_weights(self):
        ours, theirs = ({path.name: path.read_text() for path in folder.glob("weights*.hex")}
                        for folder in (self.folder / "out", self.folder))
        return bool(ours) and ours == theirs

    @property
    def cycle_error(self):
        """By how much the run's cycles exceed the hardware's, as a share of those."""
        counted = int((self.folder / "out" / "cycles").read_text())
        return self.result.summary["cost"]["cycles"] / counted - 1
