"""The job scripts under a real Slurm, in a network namespace: its daemons bind every address."""
import contextlib
import glob
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from harness import CONFIGS, ENVIRONMENT, PNSIM, ROOT, Result, assert_same, pnsim
from interruptions import wait_until

JOBS = ROOT / "jobs"
SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket,cred_expire=10
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
"""


class Slurm:
    def __init__(self, home):
        self.home, self.namespace, self.daemons = home, f"pnsim{os.getpid()}slurm", []
        self.enter = ["ip", "netns", "exec", self.namespace]
        self.env = dict(ENVIRONMENT, SLURM_CONF=str(home / "slurm.conf"), PNSIM=str(PNSIM))

    def __call__(self, *words):
        return subprocess.run([*self.enter, *map(str, words)], env=self.env, cwd=self.home,
                              check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def start(self, *words):
        with open(self.home / f"{words[0]}.log", "w") as log:
            self.daemons.append(subprocess.Popen([*self.enter, *words], env=self.env,
                                                 cwd=self.home, stdout=log, stderr=log))

    def submit(self, *words):
        return self(JOBS / "submit", "--parsable", "--ntasks=2", *words)

    def fact(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self("scontrol", "show", "job", job))[1]

    def wait(self, job):
        """The job's last state."""
        wait_until(lambda: time.sleep(0.5) or not self("squeue", "--noheader", "--jobs", job))
        print((self.home / f"slurm-{job}.out").read_text())
        return self.fact(job, "JobState")


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    home = tmp_path_factory.mktemp("slurm")
    slurm = Slurm(home)
    (home / "slurm.conf").write_text(SLURM_CONF.format(home=home, host=socket.gethostname()))
    (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(os.urandom(128))
    subprocess.run(["ip", "netns", "add", slurm.namespace], check=True)
    try:
        slurm("ip", "link", "set", "lo", "up")
        # Slurm's address look-ups fail on a host that has nothing but 127.0.0.1.
        slurm("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        slurm.start("munged", "--foreground", "--force",
                    *(f"--{name}={home}/munge.{name.split('-')[0]}"
                      for name in ("socket", "key-file", "pid-file", "seed-file")))
        wait_until((home / "munge.socket").exists)
        slurm.start("slurmctld", "-D")
        slurm.start("slurmd", "-D")
        wait_until(lambda: time.sleep(0.5) or slurm("sinfo", "--noheader", "-o", "%t") == "idle")
        yield slurm
    finally:
        for daemon in reversed(slurm.daemons):
            daemon.terminate()
            daemon.wait()
        subprocess.run(["ip", "netns", "delete", slurm.namespace])


def process_that_holds(path):
    for descriptor in glob.glob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(descriptor) == str(path):
                return int(descriptor.split("/")[2])


def has_pending(pid, number):
    mask = re.search(r"ShdPnd:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(mask, 16) >> (number - 1) & 1


def test_a_run_requeues_itself_before_its_time_limit(slurm):
    """Rank 0 is held until Slurm's warning reaches it, so that no computer is too fast for this."""
    run = [CONFIGS / "backprop-characters.yaml", "--set", "backprop.epsilon=0",
           "--set", "presentations=2e6"]
    job = slurm.submit("--time=1", "--signal=B:USR1@55", JOBS / "run.sbatch", *run, "-o", "run.h5")
    wait_until((slurm.home / "run.h5.journal").exists)
    rank = process_that_holds(slurm.home / "run.h5.journal")
    os.kill(rank, signal.SIGSTOP)
    wait_until(lambda: has_pending(rank, signal.SIGUSR1))
    slurm("scontrol", "update", f"JobId={job}", "TimeLimit=20")  # else each start is warned at once
    os.kill(rank, signal.SIGCONT)
    assert slurm.wait(job) == "COMPLETED"
    assert int(slurm.fact(job, "Restarts")) >= 1
    pnsim("run", *run, "-o", "unbroken.h5", cwd=slurm.home)
    assert_same(Result(slurm.home / "run.h5"), Result(slurm.home / "unbroken.h5"))


def test_a_cancelled_run_saves_and_stays_cancelled(slurm):
    job = slurm.submit(JOBS / "run.sbatch", "lwta-band", "--set", "presentations=1e13",
                       "-o", "cancelled.h5")
    wait_until((slurm.home / "cancelled.h5.journal").exists)
    slurm("scancel", job)
    assert slurm.wait(job) == "CANCELLED"
    assert Result(slurm.home / "cancelled.h5").summary["status"] == "interrupted"


def test_a_sweep(slurm):
    job = slurm.submit(JOBS / "sweep.sbatch", CONFIGS / "lwta-band.yaml", "--seeds", "3",
                       "--vary", "kohonen.delay=0,4", "-o", "study.h5")
    assert slurm.wait(job) == "COMPLETED"
    assert len(pnsim("show", slurm.home / "study.h5", "--csv").stdout.splitlines()) == 1 + 6


@pytest.mark.parametrize("mpi", ["none", "pmix"])
def test_one_task_runs_several_commands(slurm, mpi):
    run = f"{PNSIM} run lwta-band -o one-{mpi}.h5 --force"
    slurm("srun", f"--mpi={mpi}", "--ntasks=1", "sh", "-c", f"{run} && {run}")
    assert Result(slurm.home / f"one-{mpi}.h5").summary["status"] == "finished"


def test_a_task_farm_needs_no_mpi(slurm):
    run = f"{PNSIM} run lwta-band -o farm$SLURM_PROCID.h5 --set seed=1$SLURM_PROCID"
    with pytest.raises(subprocess.CalledProcessError) as refused:
        slurm("srun", "--mpi=pmix", "--ntasks=2", "sh", "-c", f"{run} 2>&1")
    assert refused.value.stdout.count("--no-mpi") == 1
    assert list(slurm.home.glob("farm*")) == []
    slurm("srun", "--ntasks=2", "sh", "-c", f"{run} --no-mpi")
    assert [Result(slurm.home / f"farm{task}.h5").summary["seed"] for task in (0, 1)] == [10, 11]


@pytest.mark.parametrize("kind", ["strong", "weak"])
def test_scaling(slurm, kind):
    assert slurm.wait(slurm.submit(JOBS / "scaling.sbatch", kind, "scaling")) == "COMPLETED"
    table = (slurm.home / "scaling" / f"{kind}.txt").read_text().splitlines()
    assert [line.split()[0] for line in table] == ["ranks", "1", "2"]
