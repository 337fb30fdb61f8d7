"""Whatever stops a run, finished work is kept and resuming gives the unbroken result."""
import contextlib
import os
import random
import re
import shutil
import signal
import time

import h5py
import numpy as np
import pytest

from harness import Result, assert_same, messages, pnsim, settings
from interruptions import EAGER, MODELS, Job, PausedJob, checkpoint

# Its first write to the journal is the snapshot, which is well into training.
ENDLESS = {"presentations": 1e14, "record": {"snapshots": [7]}}


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.h5"


def resume(config, output, **options):
    return pnsim("run", config, "-o", output, "--resume", **options)


@pytest.mark.slow
@pytest.mark.parametrize("model", MODELS)
def test_fifty_kills_lose_nothing(train, config_file, output, model):
    config, dice = config_file(MODELS[model]), random.Random(model)
    unbroken = train(config)
    kills = reached = 0
    while kills < 50:
        ranks = dice.choice([1, 1, 1, 2, 2, 3])
        job = Job("run", config, "-o", output, "--resume", *EAGER, ranks=ranks)
        job.wait_for(lambda: job.holds(f"{output}.journal"))
        time.sleep(dice.uniform(0, 0.08))
        with contextlib.suppress(OSError, IndexError):  # the run may just have ended
            pids = job.rank_pids()
            for pid in dice.choice([pids, [dice.choice(pids)]]):
                os.kill(pid, signal.SIGKILL)
        done = job.finish()
        assert messages(done) == []
        kills += done.returncode != 0
        if output.exists():
            Result(output).contents()
            presentations = Result(output)["trace/presentations"][-1]
            assert presentations >= reached
            reached = presentations
        else:
            assert reached == 0
        if kills == 50 or done.returncode == 0 or dice.random() < 0.1:
            resume(config, output)
            assert_same(Result(output), unbroken, but=["@config"])  # its checkpoint_seconds
            assert [path.name for path in output.parent.glob("out.h5*")] == ["out.h5"]
            output.unlink()
            reached = 0


@pytest.mark.parametrize("model, before, after", [
    ("kohonen", 3, 2), pytest.param("category", 2, 1, marks=pytest.mark.slow),
    pytest.param("backprop", 2, 7, marks=pytest.mark.slow)])
def test_usr1_saves_and_any_rank_count_resumes(train, config_file, output, model, before, after):
    config = config_file(MODELS[model])
    done = checkpoint(config, output, before, saves=30)
    assert "--resume" in messages(done)[0]
    reached, unbroken = Result(output).summary["presentations"], train(config)
    assert 30 < reached < unbroken.summary["presentations"]
    assert f"after {reached} presentations" in resume(config, output, ranks=after).stderr
    assert_same(Result(output), unbroken)


def test_the_tests_checkpoints_fall_where_no_clock_moves_them(config_file, output):
    """Rounds of 1, 4, 16 and 64 presentations, though each pass over this map takes a while."""
    config = {"presentations": 400, "data": {"source": "square", "rows": 9},
              "kohonen": {"map": [700, 700]}, "host": {"isa": "plain"},
              "record": {"trace_every": 400}}
    checkpoint(config_file(config), output, ranks=2, saves=3)
    assert Result(output).summary["presentations"] == 1 + 4 + 16 + 64


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_term_and_ctrl_c_save(config_file, output, number):
    job = PausedJob("logged:1", "run", config_file(ENDLESS), "-o", output)
    assert job.go_on(number).returncode == 3
    assert Result(output).summary["presentations"] >= 7


def test_a_checkpoint_does_not_carry_the_snapshots(config_file, output):
    config = config_file({**MODELS["kohonen"], "record": {"snapshot_every": 1, "trace_every": 1}})
    checkpoint(config, output)
    with h5py.File(output) as file:
        assert "snapshots" not in file
    resume(config, output)
    assert Result(output)["snapshots/presentations"].tolist() == list(range(1001))


def test_a_checkpoint_moved_without_its_journal_still_resumes(train, config_file, output):
    config = config_file(MODELS["kohonen"])
    checkpoint(config, output)
    moved = shutil.copy(output, output.with_name("moved.h5"))
    assert "without its earlier snapshots" in resume(config, moved).stderr
    assert Result(moved).checksum == train(config).checksum


def test_unset_pns_keeps_the_first_launchs_count(train, config_file, output):
    config = config_file({**MODELS["kohonen"], "machine": {}})
    checkpoint(config, output, ranks=3)
    assert "machine.pns is unset" in resume(config, output).stdout
    assert_same(Result(output), train(config, {"machine.pns": 3}))


def test_resuming_a_finished_run_does_nothing(train, config_file):
    config = config_file(MODELS["category"])
    result = train(config)
    before = result.path.stat()
    assert result.checksum in resume(config, result.path, ranks=2).stdout
    assert (result.path.stat().st_ino, result.path.stat().st_mtime_ns) == (before.st_ino,
                                                                           before.st_mtime_ns)


@pytest.mark.parametrize("keys, words", [
    ({"seed": 5}, "seed: is 5, but was 1"),
    ({"kohonen.rate": 0.3}, "kohonen.rate: is 0.3, but was {from: 0.5"),
    ({"machine.pns": 4}, "machine.pns: is 4, but was 6"),
])
def test_a_changed_config_is_refused(train, config_file, keys, words):
    config = config_file(MODELS["kohonen"])
    result = train(config)
    [message] = messages(pnsim("run", config, "-o", result.path, "--resume", *settings(keys),
                               status=2))
    assert words in message


def test_a_key_left_unset_takes_the_stored_value(train, config_file, output):
    config = config_file(MODELS["backprop"])
    checkpoint(config, output)
    resume(config_file({"seed": 1}), output, ranks=2)
    assert_same(Result(output), train(config), but=["@config"])  # its checkpoint_seconds


def test_another_versions_keys_and_trace_columns_are_no_obstacle(train, config_file, output):
    config = config_file(MODELS["kohonen"])
    checkpoint(config, output)
    with h5py.File(output, "r+") as file:
        file.attrs["config"] = re.sub(r"\n +topology: \w+", "", file.attrs["config"])
        file.move("trace/cycles", "trace/ticks")
        before = len(file["trace/ticks"])
    resume(config, output)
    resumed, cycles = Result(output), train(config)["trace/cycles"]
    assert (resumed["trace/ticks"][:before] == cycles[:before]).all()
    assert (resumed["trace/cycles"][before:] == cycles[before:]).all()
    assert np.isnan([*resumed["trace/cycles"][:before], *resumed["trace/ticks"][before:]]).all()


def test_first_weights_may_go_but_not_change(config_file, output, tmp_path):
    first = tmp_path / "first.csv"
    first.write_text("0.1,0.2\n0.3,0.4\n")
    config = config_file({**MODELS["kohonen"], "kohonen": {"map": [2], "init": first}})
    checkpoint(config, output)
    first.write_text("0.1,0.2\n0.3,0.5\n")
    [message] = messages(resume(config, output, status=2, ranks=2))
    assert "kohonen.init: the first weights have changed" in message
    first.unlink()
    resume(config, output)


def test_a_killed_forced_run_leaves_the_old_checkpoint_its_snapshots(train, config_file, output):
    config, journal = config_file(MODELS["kohonen"]), output.with_name("out.h5.journal")
    checkpoint(config, output)
    before = journal.read_bytes()
    job = Job("run", config, "-o", output, "--force", "--set", "seed=2", "--set",
              "presentations=1e14")
    job.wait_for(lambda: journal.read_bytes() != before)
    job.process.kill()
    job.finish()
    resume(config, output)
    assert_same(Result(output), train(config), but=["@config"])


def test_a_forced_runs_own_checkpoint_has_its_own_snapshots(train, config_file, output):
    checkpoint(config_file({**MODELS["kohonen"], "seed": 2}), output)
    config = config_file(MODELS["kohonen"])
    checkpoint(config, output, options=["--force"])
    resume(config, output)
    assert_same(Result(output), train(config), but=["@config"])


def test_data_may_move_but_not_change(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    (first / "data.csv").write_text("1,2\n3,5\n4,4\n")
    (first / "c.yaml").write_text("data: {source: data.csv}\nrecord: {trace_every: 1}\n"
                                  "presentations: 3000")
    checkpoint(first / "c.yaml", first / "out.h5")
    first.rename(second)
    (second / "data.csv").write_text("1,2\n3,5\n4,3\n")
    [message] = messages(resume(second / "c.yaml", second / "out.h5", status=2, ranks=2))
    assert "data.source: the data has changed" in message
    (second / "data.csv").write_text("1,2\n3,5\n4,4\n")
    resume(second / "c.yaml", second / "out.h5")


@pytest.mark.slow
def test_two_runs_cannot_write_one_file(config_file, output):
    config = config_file(ENDLESS)
    job = PausedJob("logged:1", "run", config, "-o", output)
    try:
        rival = Job("run", config, "-o", output, "--resume")
        shell = pnsim("shell", config, input=f"save --force {output}\n", status=2)
        refused = rival.finish()
    finally:
        job.process.kill()
        job.finish()
    assert refused.returncode == 2 and not output.exists()
    for done in refused, shell:
        [message] = messages(done)
        assert "another run is writing" in message


@pytest.mark.slow
def test_snapshots_that_another_run_overwrote_are_not_kept(train, config_file, output):
    config = config_file({**MODELS["kohonen"], "record": {"snapshots": [0, 7, 300]}})
    journal = output.with_name("out.h5.journal")
    job = PausedJob("saved:1", "run", config, "-o", output, *EAGER)
    with journal.open("r+b") as file:
        file.seek(16)
        file.write(b"\x01\x00\x00\x00" * 4)
    assert "without its earlier snapshots" in job.go_on().stderr
    assert Result(output)["snapshots/presentations"].tolist() == []
    assert Result(output).checksum == train(config).checksum


def test_a_row_of_the_trace_costs_a_map_no_collective(train):
    def collectives(trace_every):
        config = {"presentations": 400, "kohonen": {"map": [8, 8]}, "machine": {"pns": 4},
                  "record": {"trace_every": trace_every}, "host": {"transport": "collective"}}
        return train(config, ranks=2).summary["host"]["mpi_collectives"]

    # A slow machine votes more often, but never more than once in four presentations.
    assert collectives(1) <= collectives(400) + 400 // 4
