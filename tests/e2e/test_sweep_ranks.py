"""The order in which a sweep trains, and its runs' checkpoints."""
import os
import shutil
import signal
from pathlib import Path

import h5py
import pytest

from harness import Result, assert_same, pnsim
from interruptions import EAGER, MODELS, Job, PausedJob

MAP = {"presentations": 50, "data": {"source": "square", "rows": 50}, "kohonen": {"map": [4, 4]},
       "machine": {"pns": 4}}
TEAM = ["--vary", "machine.pns=2,5"]


class Sweep:
    """One study, which can be launched again and again."""

    def __init__(self, config, folder, *options):
        self.path, self.checkpoints = folder / "study.h5", folder / "study.h5.checkpoints"
        self.command = ["sweep", config, *options, *EAGER]

    def stop_early(self, *options, ranks=1):
        """Stops it two checkpoints in, and gives how far its one training has come."""
        job = PausedJob("saved:3", *self.command, "-o", self.path, *options, ranks=ranks)
        done = job.go_on(signal.SIGUSR1)
        assert done.returncode == 3, done.stderr
        [checkpoint] = self.checkpoints.iterdir()
        with h5py.File(checkpoint) as file:
            return file.attrs["presentations"]

    def finish(self):
        """Resumes it, and compares it with an unbroken sweep."""
        done = pnsim(*self.command, "-o", self.path, "--resume")
        whole = self.path.with_name("whole.h5")
        pnsim(*self.command, "-o", whole)
        assert_same(Result(self.path), Result(whole))
        return done


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_each_launch_takes_a_long_run_further(config_file, tmp_path, model):
    sweep = Sweep(config_file(MODELS[model]), tmp_path, *TEAM)
    first = sweep.stop_early("--resume")
    assert 0 < first < sweep.stop_early("--resume", "--group=2", ranks=2)
    sweep.finish()
    assert not sweep.checkpoints.exists()


def test_a_continued_run_keeps_its_notices(config_file, tmp_path):
    (tmp_path / "first.csv").write_text("0.1,0.2\n0.3,7\n")
    config = {**MAP, "kohonen": {"map": [2], "init": tmp_path / "first.csv"}}
    sweep = Sweep(config_file(config), tmp_path, *TEAM)
    sweep.stop_early()
    sweep.finish()
    assert b"saturated 1 first weight" in Result(sweep.path)["runs/notices"][0]


def test_force_starts_the_runs_again(config_file, tmp_path):
    sweep = Sweep(config_file(MAP), tmp_path)
    assert sweep.stop_early() == sweep.stop_early("--force")


def test_a_damaged_checkpoint_costs_only_time(config_file, tmp_path):
    sweep = Sweep(config_file(MAP), tmp_path, *TEAM)
    sweep.stop_early()
    [checkpoint] = sweep.checkpoints.iterdir()
    os.truncate(checkpoint, 3000)
    (sweep.checkpoints / "notes.txt").write_text("mine")
    sweep.finish()
    assert os.listdir(sweep.checkpoints) == ["notes.txt"]


def test_checkpoints_are_as_private_as_the_study(config_file, tmp_path):
    sweep = Sweep(config_file(MAP), tmp_path)
    sweep.stop_early()
    shutil.rmtree(sweep.checkpoints)
    sweep.path.chmod(0o640)
    sweep.stop_early("--resume")
    assert sweep.checkpoints.stat().st_mode & 0o777 == 0o750


def test_runs_go_on_where_checkpoints_cannot_be_written(config_file, tmp_path):
    sweep = Sweep(config_file(MAP), tmp_path)
    sweep.checkpoints.write_text("in the way")
    assert sweep.finish().stderr.count("checkpoint was not saved") == 1


def test_the_longest_trainings_go_first(config_file, tmp_path):
    variants = {"short": {}, "wide": {"kohonen.map": [9, 9]}, "long": {"presentations": 3000}}
    config = config_file({**MAP, "study": {"variants": variants, "seeds": 2}})
    for ended, pending in (2, [True, True, False]), (4, [True, False, False]):
        path = tmp_path / f"{ended}.h5"
        PausedJob(f"logged:{ended}", "sweep", config, "-o", path).go_on(signal.SIGUSR1)
        statuses = Result(path)["runs/status"].reshape(3, 2).T
        assert (statuses == b"pending").tolist() == [pending, pending]


@pytest.mark.slow
def test_the_others_train_on_while_rank_0_is_silent(config_file, tmp_path):
    """Rank 0 pauses in its first run. A run saves twice, so rank 1 pauses in the last of its 8."""
    sweep = Sweep(config_file({**MAP, "presentations": 5}), tmp_path, "--seeds", 16)
    job = PausedJob("saved:2,saved:16", *sweep.command, "-o", sweep.path, ranks=2)
    assert job.go_on().returncode == 0
    assert "0 of 16 runs to go" in sweep.finish().stderr


def rank_of(pid):
    variables = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    return int(next(one for one in variables if one.startswith(b"OMPI_COMM_WORLD_RANK="))[21:])


def test_a_signal_to_one_rank_stops_them_all(config_file, tmp_path):
    sweep = Sweep(config_file({**MAP, "presentations": 10 ** 12}), tmp_path, "--seeds", 3)
    job = Job(*sweep.command, "-o", sweep.path, ranks=3)
    job.wait_for(lambda: len(list(sweep.checkpoints.glob("*.h5"))) == 3)
    os.kill(max(job.rank_pids(), key=rank_of), signal.SIGUSR1)
    assert job.finish().returncode == 3
    assert len(os.listdir(sweep.checkpoints)) == 3
