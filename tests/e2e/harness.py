"""Runs the built pnsim as a user would, alone or under mpirun."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PNSIM_BUILD", ROOT / "build"))
PNSIM = BUILD / "pnsim"
FAULTY = BUILD / "tests" / "pnsim-faulty"
LOCAL_MPI = ROOT / "tools" / "local-mpi"
CONFIGS = ROOT / "configs"
VECTORS = ROOT / "tests" / "vectors"
SANITIZED = BUILD.name == "sanitize"
HANG_SECONDS = 300

# Two mpiruns that start together race to make their shared folder, so each worker has its own.
SESSIONS = tempfile.TemporaryDirectory(prefix="mpi")
# Each MPI ignores the variables of the others. PRTE is the launcher of Open MPI 5.
ENVIRONMENT = {
    **os.environ,
    "OMPI_MCA_orte_tmpdir_base": SESSIONS.name, "PRTE_MCA_prte_tmpdir_base": SESSIONS.name,
    # Several tests share the cores.
    "OMPI_MCA_mpi_yield_when_idle": "1", "OPENBLAS_NUM_THREADS": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none", "PRTE_MCA_hwloc_default_binding_policy": "none",
    # Looking for fast networks and for the host's devices only slows each start.
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "UCX_TLS": "self,posix",
    "HWLOC_COMPONENTS": "-linuxio,-pci,-x86,-opencl,-gl", "HWLOC_PLUGINS_PATH": "",
    # Otherwise a failed job lingers for a second.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
# Open MPI leaks from plug-ins that it has unloaded; the Check suites look for our own leaks.
ENVIRONMENT["ASAN_OPTIONS"] = "detect_leaks=0:allocator_may_return_null=1"


def command(*arguments, ranks=1, mpirun=(), program=PNSIM):
    """The command line; one rank runs without a launcher."""
    launcher = [LOCAL_MPI, "mpirun", "-n", ranks, *mpirun]
    return [str(word) for word in [*(launcher if ranks > 1 else []), program, *arguments]]


def pnsim(*arguments, ranks=1, mpirun=(), program=PNSIM, status=0, env=None, **options):
    """Runs pnsim and checks its exit status. It is spared the search for a Python that draws."""
    env = {**ENVIRONMENT, "PNSIM_PYTHON": sys.executable, **(env or {})}
    done = subprocess.run(command(*arguments, ranks=ranks, mpirun=mpirun, program=program),
                          text=True, capture_output=True, timeout=HANG_SECONDS, env=env, **options)
    assert done.returncode == status, done.stderr
    return done


def settings(keys):
    """--set arguments for {"kohonen.map": [8, 8]}."""
    return [word for key, value in (keys or {}).items()
            for word in ("--set", f"{key}={json.dumps(value, default=str)}")]


def messages(done):
    """pnsim's own lines on stderr, without notices or mpirun's."""
    return [line for line in done.stderr.splitlines()
            if line.startswith("pnsim: ") and not line.startswith("pnsim: note: ")]


class Result:
    """A result file: result["weights/map"] is a dataset and result.summary is `show --json`."""

    def __init__(self, path, stderr=""):
        self.path, self.stderr = path, stderr
        self.shown_bytes = self.shown = None

    def __getitem__(self, name):
        with h5py.File(self.path) as file:
            return file[name][()]

    @property
    def summary(self):
        if (present := Path(self.path).read_bytes()) != self.shown_bytes:
            self.shown_bytes, self.shown = present, pnsim("show", self.path, "--json").stdout
        return json.loads(self.shown)

    @property
    def checksum(self):
        with h5py.File(self.path) as file:
            return file.attrs["checksum"]

    def contents(self):
        """Every dataset and attribute outside /host, as bytes or text."""
        found = {}

        def keep(name, value):
            array = np.asarray(value)
            found[name] = str(array.tolist()) if array.dtype.kind in "OSU" else array.tobytes()

        def visit(name, item):
            if not name.startswith("host"):
                for key, value in item.attrs.items():
                    keep(f"{name}@{key}", value)
                if isinstance(item, h5py.Dataset):
                    keep(name, item[()])

        with h5py.File(self.path) as file:
            visit("", file)
            file.visititems(visit)
        return found


def assert_same(result, other, but=()):
    """Two files agree bit for bit in everything but /host, and what is named."""
    ours, theirs = result.contents(), other.contents()
    assert [name for name in {**ours, **theirs}
            if ours.get(name) != theirs.get(name) and name not in but] == []
