"""The job scripts without Slurm; tests/cluster has them under a real one."""
import subprocess

import pytest

from harness import ENVIRONMENT, LOCAL_MPI, PNSIM, ROOT, Result, messages

JOBS = ROOT / "jobs"


@pytest.mark.parametrize("kind, growth", [("strong", 1), ("weak", 2)])
def test_a_scaling_study_ends_in_its_table(tmp_path, kind, growth):
    environment = dict(ENVIRONMENT, PNSIM=str(PNSIM), SIDE="16")
    table = subprocess.run([LOCAL_MPI, JOBS / "scaling.sbatch", kind, tmp_path, "1", "2", "--set",
                            "presentations=300"], env=environment, check=True, text=True,
                           capture_output=True).stdout.splitlines()
    one, two = (Result(tmp_path / f"{kind}-{ranks}.h5").summary for ranks in (1, 2))
    assert two["machine"]["pns"] == growth * one["machine"]["pns"]
    assert table[0].split() == ["ranks", "seconds", "speed-up", "efficiency", "communication"]
    speed_up = growth * one["host"]["train_seconds"] / two["host"]["train_seconds"]
    assert float(table[2].split()[2]) == pytest.approx(speed_up, abs=0.006)


@pytest.mark.parametrize("script, words", [("run", ["lwta-band", "-o", "out.h5"]),
                                           ("sweep", ["lwta-band", "-o", "out.h5"]),
                                           ("scaling", ["strong", "out"])])
@pytest.mark.parametrize("tasks", [None, "", "1"])
def test_a_job_runs_on_one_rank_only_when_asked_to(tmp_path, script, words, tasks):
    srun = tmp_path / "srun"
    srun.write_text('#!/bin/sh\necho "$@" >launched; exit 9\n')
    srun.chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "SLURM_JOB_ID": "7",
                   "SLURM_SUBMIT_DIR": str(ROOT)}
    if tasks is not None:
        environment["SLURM_NTASKS"] = tasks
    done = subprocess.run([JOBS / f"{script}.sbatch", *words], cwd=tmp_path, env=environment,
                          text=True, capture_output=True)
    if tasks:
        assert done.returncode == 9 and "--ntasks 1 " in (tmp_path / "launched").read_text()
    else:
        [message] = messages(done)
        assert done.returncode == 2 and "SLURM_NTASKS" in message and "--ntasks" in message
        assert list(tmp_path.iterdir()) == [srun]
