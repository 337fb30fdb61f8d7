"""Launchers, task farms, and ranks that were given different jobs."""
import json
import shlex
import sys

import pytest

from harness import PNSIM, Result, command, messages, pnsim

MAP = {"presentations": 40, "data": {"source": "data.csv"}, "kohonen": {"map": [3]},
       "machine": {"pns": 2}}


@pytest.fixture
def folders(tmp_path):
    """Two folders, each with its own copy of one job."""
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "job.yaml").write_text(json.dumps(MAP))
        (tmp_path / name / "data.csv").write_text("x,y\n1,2\n3,5\n8,1\n")
    return tmp_path / "a", tmp_path / "b"


def launch(*tasks, status=0):
    """One mpirun, with a task for each (folder, shell line)."""
    launcher = command(ranks=2)[:-1]
    del launcher[launcher.index("-n"):launcher.index("-n") + 2]
    words = []
    for folder, line in tasks:
        script = line.replace("pnsim", shlex.quote(str(PNSIM)))
        words += [":", "-n", 1, "-wdir", folder, "sh", "-c", script]
    return pnsim(*launcher[1:], *words[1:], program=launcher[0], status=status)


RUN, SWEEP = "pnsim run job.yaml -o out.h5", "pnsim sweep job.yaml -o out.h5"


@pytest.mark.parametrize("first, second, words", [
    (RUN, "pnsim run job.yaml -o b.h5", "the output is out.h5 on rank 0, and b.h5 on rank 1"),
    (RUN, f"{RUN} --set seed=2", "seed is 1 on rank 0, and 2 on rank 1"),
    (RUN, f"{RUN} --set data.source=band", "data.source is"),
    (RUN, f"{RUN} --resume", "--resume is not given on rank 0"),
    (RUN, SWEEP, "the command is run on rank 0, and sweep on rank 1"),
    (RUN, f"{RUN} --fast", "unknown option --fast"),
    (f"{SWEEP} --seeds 2", f"{SWEEP} --seeds none", "--seeds is 2 on rank 0"),
    (f"{SWEEP} --vary seed=1,2", f"{SWEEP} --vary seed=1,3", "variants"),
    (SWEEP, f"{SWEEP} --set backprop.accumulate=2", "accumulate is 1 on rank 0, and 2 on rank 1"),
])
def test_ranks_with_different_jobs_are_refused(folders, first, second, words):
    [message] = messages(launch((folders[0], first), (folders[0], second), status=2))
    assert words in message and "--no-mpi" in message
    assert list(folders[0].glob("*.h5*")) == []


@pytest.mark.parametrize("line", [RUN, SWEEP])
def test_a_bad_config_on_one_rank_stops_them_all(folders, line):
    (folders[1] / "job.yaml").write_text("sede: 2\n")
    [message] = messages(launch((folders[0], line), (folders[1], line), status=2))
    assert "job.yaml:1" in message and "sede" in message


def test_a_folder_of_data_for_each_task_is_refused(folders):
    (folders[1] / "data.csv").write_text("x,y\n1,2\n3,5\n8,2\n")
    [message] = messages(launch((folders[0], RUN), (folders[1], RUN), status=2))
    assert "data.source" in message and "--no-mpi" in message


@pytest.mark.parametrize("second", [
    RUN, f"rm data.csv; {RUN}",
    "pnsim run ../a/job.yaml --set host.isa=plain --output ../a/out.h5"])
def test_one_job_may_be_reached_from_different_folders(folders, train, second):
    launch((folders[0], RUN), (folders[1], second))
    assert Result(folders[0] / "out.h5").checksum == train(folders[0] / "job.yaml").checksum


def test_one_sweep_may_be_reached_from_different_folders(folders):
    launch(*((folder, f"{SWEEP} --vary presentations=10,20") for folder in folders))
    assert len(Result(folders[0] / "out.h5").summary) == 2


def test_a_task_farm_runs_each_job_alone(folders, train):
    done = launch((folders[0], f"{RUN} --set seed=1 --no-mpi"),
                  (folders[1], f"{RUN} --fast --no-mpi; {RUN} --set seed=2 --no-mpi"))
    assert len(messages(done)) == 1
    for seed, folder in enumerate(folders, 1):
        assert Result(folder / "out.h5").checksum == \
            train(folder / "job.yaml", {"seed": seed}).checksum


def test_a_launch_of_one_task_may_run_several_commands(folders):
    launch((folders[0], f"{RUN} && {SWEEP} --force"))
    assert len(Result(folders[0] / "out.h5").summary) == 1


@pytest.mark.parametrize("variables, evidence", [
    ({"PMI_RANK": "1", "PMI_SIZE": "4"}, "PMI_SIZE=4"),
    ({"PMI_RANK": "0", "PMI_SIZE": "2", "SLURM_STEP_NUM_TASKS": "1"}, "PMI_SIZE=2"),
    ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "3"}, "SLURM_STEP_NUM_TASKS=3"),
    ({"PALS_RANKID": "2"}, "PALS_RANKID=2"),
])
def test_tasks_that_mpi_cannot_join_are_refused(folders, refusal, variables, evidence):
    message = refusal(folders[0] / "job.yaml", env=variables)
    assert evidence in message and "srun --mpi=pmix" in message and "--no-mpi" in message
    pnsim("run", "job.yaml", "-o", "out.h5", "--no-mpi", cwd=folders[0], env=variables)


@pytest.mark.parametrize("variables", [
    {"SLURM_NTASKS": "4", "SLURM_PROCID": "0"},  # a batch script itself
    {"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"},
    {"SLURM_STEP_NUM_TASKS": "1", "PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0"},
    {"SLURM_STEP_NUM_TASKS": "4", "PMI_RANK": "0", "PMI_SIZE": "1"},
])
def test_a_single_task_does_not_start_mpi(folders, train, variables):
    """Open MPI would abort for want of the component that is named here."""
    result = train(folders[0] / "job.yaml", env={**variables, "OMPI_MCA_pml": "absent"})
    assert result.summary["presentations"] == 40


SRUN = {"SLURM_JOBID": "7", "SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEPID": "0",
        "SLURM_NODELIST": "localhost", "SLURM_NTASKS": "8", "SLURM_STEP_NUM_TASKS": "8",
        "SLURM_PROCID": "0"}
SRUN_SHELL = {**SRUN, "SLURM_PTY_PORT": "1", "SLURM_TASK_PID": "1"}


@pytest.mark.parametrize("name", ["run", "sweep", "apply"])
def test_help_does_not_start_mpi(name):
    variables = {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_MCA_pml": "absent"}
    assert "--no-mpi" in pnsim(name, "--help", env=variables).stdout


def test_a_command_in_the_shell_of_srun_runs_alone(folders, train):
    assert train(folders[0] / "job.yaml", env=SRUN_SHELL).summary["host"]["ranks"] == 1


@pytest.mark.parametrize("variables", [SRUN, {**SRUN_SHELL, "SLURM_PROCID": "3"},
                                       {"PMI_RANK": "0", "PMI_SIZE": "2", "PMI_FD": "99"}])
def test_tasks_without_a_way_to_each_other_do_not_start_mpi(folders, variables):
    done = pnsim("run", "job.yaml", "-o", "out.h5", cwd=folders[0], status=2,
                 env={**variables, "OMPI_MCA_pml": "absent"})
    [line] = done.stderr.splitlines()
    assert "--no-mpi" in line


@pytest.mark.parametrize("ranks", [0, 2], ids=["without mpirun", "under mpirun"])
def test_a_subprocess_of_a_rank_runs_alone(folders, ranks):
    pytest.importorskip("mpi4py")
    line = f"{shlex.quote(str(PNSIM))} run job.yaml -o out.h5; exit $?"
    (folders[0].parent / "farm.py").write_text(
        f"import subprocess\nfrom mpi4py import MPI\nsubprocess.check_call({line!r}, shell=True)\n")
    if ranks:
        launch(*((folder, f"{sys.executable} ../farm.py") for folder in folders))
    else:
        pnsim("../farm.py", program=sys.executable, cwd=folders[0])
    for folder in folders[:ranks or 1]:
        assert Result(folder / "out.h5").summary["host"]["ranks"] == 1


def test_the_main_job_passes_its_chain_between_the_ranks(tmp_path):
    shown = pnsim("run", "lwta-many-chip", "-o", tmp_path / "run.h5", "--set", "presentations=50",
                  "--set", "data.rows=50", "--set", "record.snapshots=[]", ranks=2).stdout
    host = Result(tmp_path / "run.h5").summary["host"]
    assert host["mpi_messages"] >= 2 * 50 and host["mpi_collectives"] > 0
    assert "mpi_messages" in shown and "mpi_collectives" in shown
