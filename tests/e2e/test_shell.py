import os
import pty
import signal
import subprocess

import pytest

from harness import CONFIGS, ENVIRONMENT, Result, assert_same, command, messages, pnsim

BAND = CONFIGS / "lwta-band.yaml"


def test_stepping_by_hand_gives_the_batch_result(train, tmp_path):
    script = "step\nweights 0\nstep 999\n# comment\n\nrun 5000\r\nmetrics\ntraffic\nsave half.h5\n"
    done = pnsim("shell", BAND, input=script, cwd=tmp_path)
    assert "at presentation 5000\n" in done.stdout and "quantization_error" in done.stdout
    done = pnsim("shell", "half.h5", input="run\nweights map 9\nsave whole.h5\n", cwd=tmp_path)
    batch = train(BAND)
    assert done.stdout.splitlines()[-1].split() == [str(raw) for raw in batch["weights/map"][9]]
    assert_same(Result(tmp_path / "whole.h5"), batch)


def test_a_change_equals_a_schedule_and_is_recorded(train, config_file, tmp_path):
    config = config_file({"presentations": 900, "kohonen": {"map": [4, 4], "rate": 0.4}})
    pnsim("shell", config, input="run 300\nset kohonen.rate=0.05\nrun\nsave out.h5\n", cwd=tmp_path)
    changed = Result(tmp_path / "out.h5").summary
    assert changed["changes"] == "at 300, kohonen.rate from 0.4 to 0.05"
    assert changed["checksum"] == train(config, {"kohonen.rate": {0: 0.4, 300: 0.05}}).checksum


@pytest.mark.parametrize("keys, key, before, after", [
    ({}, "radius", 6, 1), ({}, "rate", 0.4, 0.1), ({"rule": "shift"}, "alpha", 0, 14),
    ({"training": "batch", "batch": 100}, "radius", 6, 1)])
def test_a_change_costs_what_a_schedule_does(train, config_file, tmp_path, keys, key, before,
                                             after):
    config = config_file({"presentations": 900, "machine": {"pns": 4},
                          "kohonen": {"map": [8, 8], "radius": 6, **keys, key: before}})
    pnsim("shell", config, input=f"run 300\nset kohonen.{key}={after}\nrun\nsave out.h5\n",
          cwd=tmp_path)
    changed = Result(tmp_path / "out.h5").summary
    scheduled = train(config, {f"kohonen.{key}": {0: before, 300: after}}).summary
    for part in "checksum", "traffic", "cost":
        assert changed[part] == scheduled[part]


def test_tracing_a_value():
    script = "trace traffic.input.messages every 100\nrun 250\ntrace off\nstep 100\n"
    assert pnsim("shell", BAND, input=script).stdout.splitlines() == [
        "0  0", "100  200", "200  400", "at presentation 250", "at presentation 350"]


def test_a_script_ends_at_its_first_bad_line(tmp_path):
    (tmp_path / "kept.h5").write_text("precious")
    for line, words in [("set seed=3", "seed cannot change"), ("stpe", "unknown command"),
                        ("step many", "whole number"), ("weights 10", "has 10 rows"),
                        ("trace cost.cycle", "no figure"), ("save kept.h5", "exists")]:
        done = pnsim("shell", BAND, input=f"step\n{line}\nsave x.h5\n", status=2, cwd=tmp_path)
        [message] = messages(done)
        assert message.startswith("pnsim: line 2: ") and words in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_ctrl_c_and_mistakes_return_to_the_prompt():
    terminal, other_end = pty.openpty()

    def read_until(words):
        seen = b""
        while words not in seen:
            seen += os.read(terminal, 200)

    with subprocess.Popen(command("shell", BAND, "--set", "presentations=1e13"), env=ENVIRONMENT,
                          stdin=other_end, stdout=other_end, stderr=other_end) as process:
        os.close(other_end)
        read_until(b"pnsim 0> ")
        os.write(terminal, b"nonsense\n")
        read_until(b"pnsim 0> ")
        for _ in range(2):
            os.write(terminal, b"run\n")
            read_until(b"left")
            process.send_signal(signal.SIGINT)
            read_until(b"> ")
        os.write(terminal, b"quit\n")
    os.close(terminal)
    assert process.returncode == 0
