"""The ranks of a host hold one copy of the data, and do without where they cannot."""
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import ENVIRONMENT, HANG_SECONDS, PNSIM, Result, assert_same, command, pnsim
from interruptions import PausedJob

ROWS, INPUTS = 3000, 100
PRIVATE = ["unshare", "--map-root-user", "--mount", "--ipc"]
# Messages then need no shared memory.
LOOPBACK = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
            "MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "self,tcp", "UCX_NET_DEVICES": "lo"}


@pytest.fixture
def config(config_file, tmp_path):
    np.save(tmp_path / "rows.npy", np.random.default_rng(1).random((ROWS, INPUTS)))
    return config_file({"presentations": 200, "kohonen": {"map": [3, 3]}, "machine": {"pns": 3},
                        "data": {"source": "rows.npy", "test": "rows.npy"}})


def segments_of(pid):
    """The id and size of each System V segment that a process has attached."""
    found = set()
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        if "/SYSV" in line:
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            found.add((line.split()[4], end - start))
    return found


@pytest.mark.parametrize("words, point", [(["run"], "saved:1"),
                                          (["sweep", "--seeds=4"], "logged:1")])
def test_the_ranks_share_one_copy(config, tmp_path, words, point):
    job = PausedJob(point, *words, config, "-o", tmp_path / "three.h5", ranks=3)
    first, *others = map(segments_of, job.rank_pids())
    assert job.go_on().returncode == 0
    [(_, size)] = first
    assert others == [first, first] and size > 2 * ROWS * INPUTS * 8
    pnsim(*words, config, "-o", tmp_path / "one.h5")
    assert_same(Result(tmp_path / "three.h5"), Result(tmp_path / "one.h5"))


@pytest.mark.parametrize("shortage, wrapper", [
    ("mount -t tmpfs -o size=1m none /dev/shm", []),
    ("echo 4096 >/proc/sys/kernel/shmmax", []),
    # Each rank in a container of its own, where other programs have segments too.
    ("true", ["unshare", "--ipc", "sh", "-c",
              'for _ in $(seq $((${PMI_RANK:-$OMPI_COMM_WORLD_RANK} * 2))); do '
              'ipcmk -M 4096; done; "$@"', "sh"]),
], ids=["small /dev/shm", "small segments", "containers"])
def test_a_shortage_of_shared_memory_changes_nothing(config, train, tmp_path, shortage, wrapper):
    if subprocess.run([*PRIVATE, "sh", "-c", shortage], capture_output=True).returncode:
        pytest.skip("this user cannot make shared memory short")
    program, *words = [*wrapper, PNSIM, "run", config, "-o", tmp_path / "out.h5"]
    launch = command(*words, program=program, ranks=3)
    done = subprocess.run([*PRIVATE, "sh", "-c", f"{shortage} && {shlex.join(launch)}"], text=True,
                          env=ENVIRONMENT | LOOPBACK, capture_output=True, timeout=HANG_SECONDS)
    assert done.returncode == 0, done.stderr
    assert_same(Result(tmp_path / "out.h5"), train(config))
