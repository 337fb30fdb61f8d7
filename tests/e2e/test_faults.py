"""A failure on one rank ends them all, with one message, and keeps the last checkpoint."""
import random
import re
import resource
import shlex
import shutil
import subprocess

import pytest

from harness import ENVIRONMENT, FAULTY, HANG_SECONDS, SANITIZED, command, messages, pnsim
from interruptions import MODELS, checkpoint


@pytest.fixture(params=[pytest.param(model, marks=[pytest.mark.slow] * (model != "kohonen"))
                        for model in MODELS])
def halfway(request, config_file, tmp_path):
    """A config, and its output with a checkpoint in it."""
    config, output = config_file(MODELS[request.param]), tmp_path / "out.h5"
    assert checkpoint(config, output).returncode == 3
    return config, output


def resume_with(fault, config, output, rank=0, status=1):
    return pnsim("run", config, "-o", output, "--resume", ranks=2, status=status,
                 program=FAULTY, env={"FAULT": "," * rank + fault})


def count_calls(config, output, rank):
    """How often a sound resume of a copy allocates and writes on that rank."""
    copy = shutil.copy(output, output.with_name("copy.h5"))
    shutil.copy(f"{output}.journal", f"{copy}.journal")
    done = resume_with("count:0", config, copy, rank, status=0)
    return {kind: int(count) for kind, count in re.findall(r"(alloc|write) (\d+)", done.stderr)}


def test_injected_failures(halfway):
    config, output = halfway
    saved, dice = output.read_bytes(), random.Random(1)
    calls = [count_calls(config, output, rank) for rank in (0, 1)]
    faults = [(f"alloc:{dice.randint(1, calls[rank]['alloc'] - 50)}", rank, "out of memory")
              for rank in (0, 1, 1)]
    faults += [(f"alloc:{dice.randint(1, 300)}", 1, "out of memory"),
               (f"write:{dice.randint(1, calls[0]['write'])}", 0, "No space left on device"),
               (f"write:{calls[0]['write']}", 0, "No space left on device"),
               ("sync:1", 0, "Input/output error")]
    for fault, rank, cause in faults:
        [message] = messages(resume_with(fault, config, output, rank))
        assert cause in message, fault
        assert output.read_bytes() == saved
        assert not output.with_suffix(".h5.partial").exists()
    assert "without" not in pnsim("run", config, "-o", output, "--resume").stderr


def test_a_disk_that_is_really_full(halfway, tmp_path):
    config, output = halfway
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot mount a small disk")
    (tmp_path / "disk").mkdir()
    size = sum(path.stat().st_size for path in tmp_path.glob("out.h5*")) * 3 // 2
    run = shlex.join(command("run", config, "-o", "disk/out.h5", "--resume", ranks=2))
    script = (f"mount -t tmpfs -o size={size} none disk && cp out.h5* disk && {run}; "
              "echo status $?; cmp out.h5 disk/out.h5 && ls disk")
    done = subprocess.run([*private, "sh", "-c", script], cwd=tmp_path, env=ENVIRONMENT, text=True,
                          capture_output=True, timeout=HANG_SECONDS)
    assert done.stdout.split() == ["status", "1", "out.h5", "out.h5.journal"]
    [message] = messages(done)
    assert "No space left on device" in message


@pytest.mark.slow
@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve far more address space")
def test_little_memory_is_neither_a_crash_nor_damage(config_file, tmp_path):
    def outcome(megabytes, *arguments):
        done = subprocess.run(
            command(*arguments), text=True, capture_output=True, env=ENVIRONMENT,
            timeout=HANG_SECONDS,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, [megabytes << 20] * 2))
        said = [line for line in done.stderr.splitlines() if not line.startswith("pnsim: note: ")]
        is_clear = len(said) == 1 and "out of memory" in said[0]
        return "no memory" if done.returncode == 1 and is_clear else done.returncode

    sweep = ["sweep", config_file({"presentations": 20, "kohonen": {"map": [2, 2]},
                                   "machine": {"pns": 2}}), "--vary", "machine.clock_mhz=1..1500"]
    pnsim(*sweep, "-o", tmp_path / "whole.h5")
    # The libraries take 30 MB on Debian 12, and more or less elsewhere.
    least = next(megabytes for megabytes in range(8, 2000) if outcome(megabytes, "--version") == 0)
    shown = {outcome(least + more, "show", tmp_path / "whole.h5") for more in range(1, 35, 2)}
    assert shown == {0, "no memory"}
    swept = {outcome(least + more, *sweep, "-o", tmp_path / f"{more}.h5")
             for more in range(2, 35, 4)}
    assert swept <= {0, "no memory"}
