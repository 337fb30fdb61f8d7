"""Usage, messages and outputs of the command itself."""
import csv
import io
import json
import os
import pty
import re
import resource
import signal
import subprocess

import pytest

from harness import CONFIGS, ENVIRONMENT, SANITIZED, command, messages, pnsim

BAND = CONFIGS / "lwta-band.yaml"


@pytest.mark.parametrize("arguments, words", [
    ([], "a command is missing"),
    (["train"], "unknown command 'train'"),
    (["run", BAND], "missing --output"),
    (["run", "-o", "x.h5"], "a file name is missing"),
    (["run", BAND, "-o"], "a value must follow -o"),
    (["run", BAND, "-o", "x.h5", "--json"], "unknown option --json"),
    (["run", BAND, "-o", "x.h5", "seed=2"], "unexpected argument seed=2"),
    (["run", BAND, "-o", "x.h5", "--set", "seed"], "expected key=value"),
    (["run", BAND, "-o", "x.h5", "--set", "kohonen.map=[8,"], "--set: kohonen.map: not valid YAML"),
    (["run", BAND, "-o", "x.h5", "--force", "--resume"], "give one of them"),
    (["run", BAND, "-o", "."], "not a regular file"),
    (["run", "none.yaml", "-o", "x.h5"], "none.yaml: No such file"),
    (["show", "none.h5"], "none.h5: No such file"),
    (["keys", "none"], "no key begins with 'none'"),
])
def test_bad_usage(tmp_path, arguments, words):
    done = pnsim(*arguments, status=2, cwd=tmp_path)
    [message] = done.stderr.splitlines()
    assert words in message
    assert done.stdout == "" and list(tmp_path.iterdir()) == []


def test_help_version_and_keys():
    assert re.fullmatch(r"pnsim \d+\.\d+\.\d+\n", pnsim("--version").stdout)
    for name in re.findall(r"^  pnsim (\w+)", pnsim("--help").stdout, re.M):
        assert f"pnsim {name} " in pnsim(name, "--help").stdout
    assert re.findall(r"^\S+", pnsim("keys", "host").stdout, re.M) == ["host.transport", "host.isa"]


def test_four_ranks_give_one_message(refusal, tmp_path):
    config = tmp_path / "c.yaml"
    config.write_text("seed: 1\nkohonen:\n  raduis: 3\n")
    assert refusal(config, ranks=4) == (f"pnsim: {config}:3: unknown key 'kohonen.raduis'; "
                                        "did you mean 'kohonen.radius'?")
    done = pnsim("run", BAND, "-o", tmp_path / "none" / "x.h5", ranks=4, status=2)
    [message] = messages(done)
    assert message == f"pnsim: cannot write {tmp_path}/none/x.h5: its folder does not exist"


def test_an_output_is_replaced_only_when_forced(tmp_path):
    output = tmp_path / "x.h5"
    output.write_text("precious")
    assert "--force" in pnsim("run", BAND, "-o", output, status=2).stderr
    pnsim("run", BAND, "-o", output, "--force", "--set", "kohonen.stretch=0", status=2)
    assert output.read_text() == "precious"
    assert pnsim("run", BAND, "-o", output, "--force", ranks=2).stdout.count("checksum") == 1


def test_the_summary_names_the_network(train):
    assert train({"kohonen": {"map": [3, 4, 2]}}).summary["network"] == "3x4x2"
    assert train(CONFIGS / "backprop-characters.yaml").summary["network"] == "144-30-26"


def test_a_network_too_large_for_memory_is_refused(refusal):
    config = {"data": {"source": "uniform", "dims": 10000, "rows": 2},
              "kohonen": {"map": [40000, 40000]}}
    needed = int(re.search(r"needs (\d+) bytes per rank", refusal(config, ranks=2))[1])
    assert 1.6e13 <= needed < 3.2e13


@pytest.mark.skipif(SANITIZED, reason="ASan needs unlimited address space")
@pytest.mark.parametrize("text, words", [
    ("seed: " + "[" * 3_000_000, "32 levels"),
    ("#" * 5_000_000, "4 MiB"),
    ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 20}]\n" for n in range(60)),
     "aliases"),
], ids=["nesting", "size", "aliases"])
def test_a_config_past_a_limit_is_refused_within_caps(tmp_path, text, words):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    (tmp_path / "c.yaml").write_text(text)
    assert words in pnsim("estimate", tmp_path / "c.yaml", status=2, preexec_fn=cap).stderr


def test_show_gives_the_same_figures_in_each_style(train):
    path = train(BAND).path
    summary = json.loads(pnsim("show", path, "--json").stdout)
    [row] = csv.DictReader(io.StringIO(pnsim("show", path, "--csv").stdout))
    assert summary["presentations"] == int(row["presentations"]) == 18000
    assert summary["cost"]["joules"] == float(row["cost.joules"])
    assert f"{summary['traffic']['winner']['messages']:,}" in pnsim("show", path).stdout
    assert {"ranks", "train_seconds", "mpi_messages"} <= set(summary["host"])


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_terminal_gets_a_progress_line(config_file, tmp_path, ranks):
    terminal, other_end = pty.openpty()
    arguments = command("run", config_file({"presentations": 1e13}), "-o", tmp_path / "x.h5",
                        ranks=ranks)
    with subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=other_end, env=ENVIRONMENT) as process:
        os.close(other_end)
        seen = b""
        while b"left" not in seen:
            seen += os.read(terminal, 200)
        process.send_signal(signal.SIGUSR1)
    os.close(terminal)
    assert re.search(rb"\d+ of 10000000000000 presentations, [\d.]+ per second, [\d:]+ left", seen)
