"""pnsim sweep, and pnsim show on its result."""
import csv
import io
import itertools
import json
import os
import random
import re
import resource
import signal
import statistics
import subprocess

import h5py
import numpy as np
import pytest

from harness import BUILD, ENVIRONMENT, Result, assert_same, command, messages, pnsim
from interruptions import PausedJob

MAP = {"presentations": 300, "data": {"source": "square", "rows": 50},
       "kohonen": {"map": [4, 4]}, "machine": {"pns": 4}}
NETWORK = {"model": "backprop", "presentations": 300, "data": {"source": "arm", "rows": 20},
           "backprop": {"hidden": [6]}, "machine": {"pns": 4}}
LETTERS = {"model": "category", "data": {"source": "characters"}, "machine": {"pns": 4}}
MIXED = ["--vary", "presentations=50,3000", "--vary", "machine.pns=2,5", "--seeds", 12]


def rows_of(path):
    return list(csv.DictReader(io.StringIO(pnsim("show", path, "--csv").stdout)))


@pytest.fixture
def sweep(tmp_path, config_file):
    numbers = itertools.count()

    def sweep(config, *arguments, path=None, **options):
        path = path or tmp_path / f"study{next(numbers)}.h5"
        done = pnsim("sweep", config_file(config), "-o", path, *arguments, **options)
        result = Result(path, done.stderr)
        result.stdout = done.stdout
        return result
    return sweep


def figure(summary, dotted):
    for part in dotted.split("."):
        summary = summary[part]
    return summary


@pytest.mark.parametrize("config, vary, shared_by", [
    (MAP, {"kohonen.winner": "chain,tree", "machine.pns_per_chip": "1,3"}, 4),
    (MAP, {"kohonen.map": "[2,2],[3,3]", "machine.pns": "1,per-node"}, 2),
    ({**MAP, "data": {"source": "band"}}, {"kohonen.map": "[3,3],null"}, 1),
    (MAP, {"data.source": "disc,cross", "kohonen.format": "U0.8,float"}, 1),
    (MAP, {"host.transport": "faithful,collective"}, 1),
    (NETWORK, {"backprop.propagation": "sign,partial-sum", "machine.pns": "1,5"}, 2),
    ({**NETWORK, "backprop": {"format": "float", "propagation": "partial-sum"}},
     {"machine.pns": "2,5"}, 1),
    (LETTERS, {"machine.pns": "1,7"}, 2),
    ({**LETTERS, "category": {"prototypes_per_pn": 10}}, {"machine.pns": "2,7"}, 1),
])
def test_each_row_is_what_a_run_of_its_own_gives(sweep, config_file, tmp_path, config, vary,
                                                 shared_by):
    study = sweep(config, "--set", "seed=6", "--seeds", 2,
                  *[f"--vary={key}={values}" for key, values in vary.items()])
    rows = [row for row in rows_of(study.path) if row["seed"] == "7"]
    assert len(rows) == 2 ** len(vary)
    for row in rows:
        pnsim("run", config_file(config), "-o", tmp_path / "run.h5", "--force", "--set", "seed=7",
              *[f"--set={key}={row['keys.' + key] or 'null'}" for key in vary])
        run = Result(tmp_path / "run.h5").summary
        assert (row["checksum"], row["host.shared_by"]) == (run["checksum"], str(shared_by))
        for name, value in row.items():
            if value and name.startswith(("presentations", "cost.", "metrics.", "traffic.")):
                stored = value if isinstance(figure(run, name), str) else float(value)
                assert stored == figure(run, name), name
        for name in "messages", "bits", "off_chip_bits":
            assert int(row[name]) == sum(kind[name] for kind in run["traffic"].values())


@pytest.mark.parametrize("ranks, group, mpirun", [
    (3, 1, ()), (4, 2, ()), (2, 2, ()),
    (2, 1, ("--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"))])
def test_ranks_and_groups_change_nothing(sweep, ranks, group, mpirun):
    alone = sweep(MAP, *MIXED)
    shared = sweep(MAP, *MIXED, "--group", group, ranks=ranks, mpirun=mpirun)
    assert_same(alone, shared)
    assert shared.stdout == alone.stdout
    assert set(shared["host/runs/ranks"]) == {group}


def test_a_key_set_to_its_default_trains_apart(sweep):
    """With beta given, the shift rule no longer derives its stretch from the map."""
    config = {**MAP, "kohonen": {"map": [16, 16], "rule": "shift"}}
    both = sweep({**config, "study": {"variants": {"unset": {}, "zero": {"kohonen.beta": 0}}}})
    assert list(both["runs/checksum"]) == [
        sweep(config)["runs/checksum"][0],
        sweep(config, "--set", "kohonen.beta=0")["runs/checksum"][0]]
    assert len(set(both["runs/checksum"])) == 2


def test_more_ranks_than_runs(sweep):
    assert_same(sweep(MAP), sweep(MAP, ranks=3))


def test_study_file_and_command_line_combine(sweep, tmp_path):
    (tmp_path / "bases").mkdir()
    (tmp_path / "bases/map.yaml").write_text(json.dumps(MAP))
    (tmp_path / "study.yaml").write_text("""
seed: 10
study:
  base: bases/map.yaml
  seeds: 2
  variants:
    small: {kohonen.map: [2, 2], presentations: 5}
    large:
      kohonen: {map: [4, 8]}
      machine: {pns: 8}
  vary:
    kohonen.winner: [chain, tree]
    kohonen.delay: [0, 1]
""")
    study = sweep(tmp_path / "study.yaml", "--vary", "kohonen.winner=bus,central",
                  "--set", "kohonen.delay=3", "--set", "presentations=20")
    assert [(row["label"], row["seed"], row["presentations"], row["machine.pns"])
            for row in rows_of(study.path)] == [
        (f"{name}, kohonen.winner={winner}", seed, "20", pns)
        for name, pns in [("small", "4"), ("large", "8")]
        for winner in ("bus", "central") for seed in ("10", "11")]
    assert list(study["variants/numbers/kohonen.map"]) == [4, 4, 32, 32]


def interval(variant):
    return tuple(part["presentations"] for part in (variant, variant["low"], variant["high"]))


def test_unconverged_runs_count_as_the_costliest(sweep):
    config = {**MAP, "presentations": 5000,
              "kohonen": {"map": [4, 4], "rate": 0.01, "radius": 0,
                          "stop": {"quantization_error": 0.12, "every": 5}}}
    free = sweep(config, "--seeds", 9)
    needed = sorted(free["runs/presentations"])
    assert interval(free.summary[0]) == (needed[4], needed[1], needed[7])
    assert needed[1] < needed[4] < needed[7]
    cut = sweep(config, "--seeds", 9, "--vary", f"presentations={needed[4]},{needed[4] - 1}")
    most, fewer = cut.summary
    assert most["converged_share"] == sum(count <= needed[4] for count in needed) / 9
    assert interval(most) == (needed[4], needed[1], None)
    assert fewer["presentations"] is None and cut["variants/pareto/cycles"][1] == 0
    assert fewer["metrics"]["quantization_error"] == statistics.median(
        cut["runs/metrics/quantization_error"][9:])
    assert cut["statistics/cost/cycles"][1, 0] == float("inf")
    assert "never" in cut.stdout


@pytest.mark.parametrize("config, sizes", [(MAP, "1,4096,2"), (MAP, "4096,1,2"),
                                           (LETTERS, "200,1e6,300")])
def test_a_machine_that_is_too_small_fails_only_its_own_runs(sweep, config, sizes):
    study = sweep(config, "--vary", f"machine.memory_bytes={sizes}", "--seeds", 2, status=1)
    for row in rows_of(study.path):
        fits = int(row["keys.machine.memory_bytes"]) > 1000
        assert (row["status"] != "failed") == fits == bool(row["cost.cycles"])
        assert ("machine.memory_bytes" in row["message"]) != fits
    assert "4 of 6 runs failed" in study.stderr and "machine.memory_bytes" in study.stdout


def test_resume_tries_failed_runs_again(sweep, tmp_path):
    first = tmp_path / "first.csv"
    config = {**MAP, "kohonen": {"map": [2], "init": first}}
    study = sweep(config, "--seeds", 2, status=1)
    first.write_text("0.1,0.2\n0.3,0.4\n")
    sweep(config, "--seeds", 2, "--resume", path=study.path)
    assert_same(study, sweep(config, "--seeds", 2))


@pytest.mark.parametrize("ranks, number", [(1, signal.SIGKILL), (1, signal.SIGUSR1),
                                           (3, signal.SIGUSR1)])
def test_a_stopped_sweep_resumes_to_the_same_rows(sweep, config_file, tmp_path, ranks, number):
    path, journal = tmp_path / "stopped.h5", tmp_path / "stopped.h5.journal"
    arguments = ["--vary", "presentations=100,6000", "--seeds", 40]
    job = PausedJob("logged:5", "sweep", config_file(MAP), "-o", path, *arguments, ranks=ranks)
    if number == signal.SIGKILL:
        job.process.kill()
        assert job.finish().returncode == -number
    else:
        assert job.go_on(number).returncode == 3
    kept = [row for row in rows_of(path) if row["status"] != "pending"]
    assert 5 <= len(kept) < 80
    if number == signal.SIGKILL:
        with journal.open("ab") as torn:
            torn.write(journal.read_bytes()[:100])

    resumed = sweep(MAP, *arguments, "--resume", path=path, ranks=3 - min(ranks, 2))
    assert f"{80 - len(kept)} of 80 runs to go" in resumed.stderr
    rows = rows_of(path)
    assert all(row in rows for row in kept)  # host seconds too, so none of them ran again
    assert_same(resumed, sweep(MAP, *arguments))
    assert not journal.exists()


def test_a_changed_study_is_not_resumed(sweep, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("1,2\n3,4\n5,7\n")
    config = {**MAP, "data": {"source": data}}
    study = sweep(config, "--vary", "kohonen.delay=0,1")
    before = study.path.read_bytes()

    def refusal(*arguments):
        return sweep(config, *arguments, path=study.path, status=2).stderr

    assert "exists" in refusal("--vary", "kohonen.delay=0,1")
    assert "variants" in refusal("--resume", "--vary", "kohonen.delay=0,2")
    assert "keys" in refusal("--resume", "--vary", "kohonen.delay=0,1", "--set", "machine.pns=2")
    assert "seeds" in refusal("--resume", "--vary", "kohonen.delay=0,1", "--seeds", 2)
    data.write_text("1,2\n3,4\n5,8\n")
    assert "other data" in refusal("--resume", "--vary", "kohonen.delay=0,1")
    assert study.path.read_bytes() == before


@pytest.mark.parametrize("config", [MAP, NETWORK])
def test_first_weights_may_move_but_not_change(sweep, train, tmp_path, config):
    first, second = tmp_path / "first", tmp_path / "second"
    key = config.get("model", "kohonen") + ".init"

    def export(seed, folder):
        pnsim("export", train(config, {"seed": seed}).path, "-o", folder / "w.csv", "--force")

    first.mkdir()
    export(1, first)
    study = sweep(config, "--set", f"{key}={first}/w.csv")
    first.rename(second)
    again = ["--set", f"{key}={second}/w.csv", "--resume"]
    sweep(config, *again, path=study.path)
    export(2, second)
    assert "other first weights" in sweep(config, *again, path=study.path, status=2).stderr


def test_keys_left_unset_take_the_stored_values(sweep):
    """beta is given at its default, which counts; the clock is given over the preset's."""
    keys = ["--set", "kohonen.rule=shift", "--set", "kohonen.beta=0", "--set", "kohonen.map=[9,9]",
            "--set", "machine.preset=chiplet", "--set", "machine.clock_mhz=25"]
    config = {**MAP, "kohonen": {}, "study": {"variants": {"a": {}, "b": {"seed": 7}}}}
    study, whole = sweep(config, *keys), sweep(config, *keys)
    with h5py.File(study.path, "r+") as file:
        file["runs/status"][1] = "pending"
    assert "1 of 2 runs to go" in sweep(config, "--resume", path=study.path, ranks=2).stderr
    assert_same(study, whole)


@pytest.mark.parametrize("key, words", [("data.source", "the data has changed"),
                                        ("data.test", "data.test has changed"),
                                        ("kohonen.init", "first weights have changed")])
def test_a_file_that_is_rewritten_in_a_sweep_is_not_mixed_in(sweep, config_file, tmp_path, key,
                                                             words):
    table, path, text = tmp_path / "table.csv", tmp_path / "out.h5", "0.1,0.2\n0.3,0.4\n"
    table.write_text(text)
    config = {**MAP, "kohonen": {"map": [2]}}
    arguments = ["--set", f"{key}={table}", "--vary", "data.order=shuffle,sequential",
                 "--seeds", 3]
    job = PausedJob("saved:1", "sweep", config_file(config), "-o", path, *arguments)
    (tmp_path / "other.csv").write_text("0.1,0.2\n0.3,0.9\n")
    (tmp_path / "other.csv").replace(table)
    done = job.go_on()
    assert done.returncode == 1 and words in done.stdout
    table.write_text(text)
    assert_same(sweep(config, *arguments, "--resume", path=path), sweep(config, *arguments))


def test_a_machine_file_that_is_rewritten_is_not_mixed_in(sweep, config_file, tmp_path):
    machine, path = tmp_path / "machine.yaml", tmp_path / "out.h5"
    machine.write_text("machine: {clock_mhz: 100}")
    arguments = ["--set", f"machine.preset={machine}", "--seeds", 3]
    job = PausedJob("saved:1", "sweep", config_file(MAP), "-o", path, *arguments)
    machine.write_text("machine: {clock_mhz: 200}")
    done = job.go_on()
    assert done.returncode == 1 and "machine.preset: the file has changed" in done.stdout
    assert "keys" in sweep(MAP, *arguments, "--resume", path=path, status=2).stderr
    machine.write_text("machine: {clock_mhz: 100}  # as before")
    assert_same(sweep(MAP, *arguments, "--resume", path=path), sweep(MAP, *arguments))


@pytest.mark.parametrize("model", ["kohonen", "backprop", "category"])
def test_rows_that_each_seed_generates_anew_are_not_changed_data(sweep, tmp_path, model):
    (tmp_path / "labels.csv").write_text("a\nb\n" * 5)
    (tmp_path / "test.csv").write_text("0.2,0.3\n" * 10)
    data = {"source": "square", "rows": 10, "test": "test.csv", "label_file": "labels.csv",
            "test_label_file": "labels.csv"}
    study = sweep({"model": model, "presentations": 20, "data": data, "machine": {"pns": 1}},
                  "--seeds", 3)
    assert len(set(study["runs/checksum"])) == 3


@pytest.mark.slow
def test_totals_may_pass_63_bits(sweep, train):
    config = {"presentations": 18000, "kohonen": {"map": [10], "winner": "chain"},
              "machine": {"pns": 1_000_000, "pns_per_chip": 1}}
    run = train(config, {"machine.off_chip.latency": 1e9})
    cycles = run.summary["cost"]["cycles"]
    assert cycles > 2 ** 63 and run["trace/cycles"][-1] == cycles
    assert (np.diff(run["trace/cycles"]) > 0).all()
    study = sweep(config, "--vary", "machine.off_chip.latency=1,1e9,2")
    before, large, after = study["runs/cost/cycles"]
    assert 0 < before < after < 2 ** 53 and large == cycles


def test_a_full_disk_ends_the_sweep_and_loses_no_run(sweep, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    path = tmp_path / "full.h5"
    assert "cannot write" in sweep(MAP, "--seeds", 200, path=path, status=1,
                                   preexec_fn=limit).stderr
    assert 0 < [row["status"] for row in rows_of(path)].count("pending") < 200
    assert_same(sweep(MAP, "--seeds", 200, "--resume", path=path), sweep(MAP, "--seeds", 200))


@pytest.mark.slow
def test_a_lack_of_memory_leaves_no_wrong_row(sweep, config_file, tmp_path):
    arguments = ["--vary", "kohonen.winner=chain,tree", "--vary", "data.rows=5,9"]
    config, path = config_file(MAP), tmp_path / "faulty.h5"

    def run_with(fault):
        path.unlink(missing_ok=True)
        return subprocess.run(command("sweep", config, "-o", path, *arguments,
                                      program=BUILD / "tests" / "pnsim-faulty"),
                              env={**ENVIRONMENT, "FAULT": fault}, text=True, capture_output=True)

    sound = sweep(config, *arguments)
    calls = int(re.search(r"alloc (\d+)", run_with("count:0").stderr)[1])
    for call in [*range(50, 400, 50), *random.Random(1).sample(range(1, calls), 10)]:
        status = run_with(f"alloc:{call}").returncode
        assert status in (0, 1), call
        if status == 1 and path.exists():
            sweep(config, *arguments, "--resume", path=path)
        if status == 0 or path.exists():
            assert_same(Result(path), sound)


@pytest.mark.parametrize("text, arguments, words", [
    ("", ["--vary", "kohonen.winer=bus"], "did you mean 'kohonen.winner'"),
    ("", ["--vary", "kohonen.winner=bus,buss"], "--vary: kohonen.winner: expected"),
    ("", ["--vary", "kohonen.winner"], "expected key=a,b,c"),
    ("", ["--vary", "kohonen.winner="], "expected a list"),
    ("", ["--vary", "kohonen.map=[2,2"], "not valid YAML"),
    ("", ["--vary", "machine=1,2"], "is a section"),
    ("", ["--vary", "seed=1,1.0"], "seed=1 is given twice"),
    ("", ["--vary", "seed=1", "--vary", "seed=2"], "varied twice"),
    ("", ["--vary", "seed=1", "--set", "seed=2"], "both --vary and --set"),
    ("", ["--vary", "backprop.rate=1,2"], "has no effect on model kohonen"),
    ("", ["--vary", "data.source=square,absent.csv"], "absent.csv"),
    ("", ["--set", "machine.pns=null"], "needs machine.pns"),
    ("", ["--set", "machine.memory_bytes=1"], "machine.memory_bytes"),
    ("", ["--seeds", "0"], "--seeds"),
    ("", ["--seeds", "1000001"], "limit"),
    ("", ["--group", "2"], "does not divide"),
    ("study:\n  seed: 3", [], ":3: unknown key 'study.seed'; did you mean 'study.seeds'"),
    ("study:\n  seeds: 1.5", [], ":3: study.seeds"),
    ("study:\n  base: absent.yaml", [], ":3: study.base"),
    ("study:\n  vary: {seed: 3}", [], ":3: seed: expected a list"),
    ("study:\n  variants: [a, b]", [], ":3: study.variants must hold"),
    ("study:\n  variants: {a: {seed: 1}, a: {seed: 2}}", [], "a is given twice"),
    ("study:\n  variants:\n    a: {sed: 1}", [], ":4: unknown key 'sed'"),
    ("study:\n  variants: {a: {seed: 1}}", ["--vary", "seed=1,2"], "also varied"),
])
def test_a_bad_study_is_refused_before_any_training(tmp_path, text, arguments, words):
    (tmp_path / "study.yaml").write_text(f"machine: {{pns: 2}}\n{text}\n")
    done = pnsim("sweep", "study.yaml", "-o", "out.h5", *arguments, status=2, cwd=tmp_path)
    [message] = messages(done)
    assert words in message
    assert os.listdir(tmp_path) == ["study.yaml"]


def test_a_refusal_ends_every_rank(config_file, tmp_path):
    done = pnsim("sweep", config_file(MAP), "-o", tmp_path / "out.h5", "--vary",
                 "data.source=square,absent.csv", ranks=3, status=2)
    assert len(messages(done)) == 1


def test_names_stay_text(sweep):
    names = ["=1+1", 'a,"b"', "<b>", "größe"]
    study = sweep({**MAP, "study": {"variants": {name: {} for name in names}}})
    assert [row["label"] for row in rows_of(study.path)] == ["'=1+1", *names[1:]]
    assert [variant["variant"] for variant in study.summary] == names
    assert len({len(line) for line in study.stdout.splitlines()[:5]}) == 1


def test_the_table_gives_silicon_and_marks_what_cannot_be_built(sweep):
    study = sweep(MAP, "--vary", "machine.memory_bytes=1000,1000000000", "--seeds", 2)
    headings, *lines = (line.split() for line in study.stdout.splitlines()[:3])
    small, large = (dict(zip(headings, line)) for line in lines)
    first, _, last, _ = rows_of(study.path)
    for name in "static_joules", "watts", "area_mm2":
        shown = float(small[name].replace("m", "e-3").replace("u", "e-6").replace("n", "e-9"))
        assert shown == pytest.approx(float(first[f"cost.{name}"]), rel=0.005)
    assert large["area_mm2"] == f"{float(last['cost.area_mm2']):.0f}"
    assert f"! cannot be built: {last['machine.cannot_be_built']}" in study.stdout.splitlines()[2]
