"""pnsim plot as a command: its files and its refusals."""
import csv
import resource
import sys

import h5py
import pytest

from harness import messages, pnsim

LINE = {"presentations": 100, "data": {"source": "square", "rows": 30}, "kohonen": {"map": [5]},
        "machine": {"pns": 4, "pns_per_chip": 2}}
PYTHON = {"PNSIM_PYTHON": sys.executable}


def plot(run, output, *options, env=None, **more):
    return pnsim("plot", run, "-o", output, *options, env={**PYTHON, **(env or {})}, **more)


def refused(run, output, *options, status=2, **more):
    """The one line on stderr of a plot that changes nothing in the folder."""
    before = {path: path.stat().st_mtime_ns for path in run.parent.iterdir()}
    done = plot(run, output, *options, status=status, **more)
    assert {path: path.stat().st_mtime_ns for path in run.parent.iterdir()} == before
    assert messages(done) == done.stderr.splitlines()
    [message] = messages(done)
    return message


@pytest.mark.parametrize("name, options, start", [
    ("-f.PNG", [], b"\x89PNG"), ("f.svg", ["--figure", "cost"], b"<?xml"),
    pytest.param("f.pdf", ["--figure", "wins"], b"%PDF", marks=pytest.mark.slow)])
def test_a_figure_has_the_form_of_its_name(train, tmp_path, name, options, start):
    (tmp_path / name).write_text("old")
    plot(train(LINE).path, name, "--force", *options, cwd=tmp_path)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.slow
def test_an_output_is_refused_before_anything_is_lost(train, tmp_path):
    run = train(LINE).path.rename(tmp_path / "run.png")
    (tmp_path / "old.html").write_text("old")
    assert "give --force" in refused(run, tmp_path / "old.html")
    assert "would replace" in refused(run, run, "--force")
    assert ".html, .png, .svg, .pdf or .csv" in refused(run, tmp_path / "f.jpg")
    assert "folder does not exist" in refused(run, tmp_path / "absent/f.png")


def test_an_unknown_figure_lists_those_of_the_file(train, tmp_path):
    assert refused(train(LINE).path, tmp_path / "f.png", "--figure", "hits").endswith(
        "has no chart 'hits'; it has map, wins, u-matrix, learning, schedules, timeline, "
        "floor-plan, floor-plan-load, floor-plan-energy, floor-plan-wins, floor-plan-links, cost, "
        "traffic, links, area, memory")


def test_several_runs_take_a_query_and_give_their_numbers(train, tmp_path):
    runs = [train(LINE, {"machine.lanes": lanes}) for lanes in (1, 4, 2)]
    first, *others = (run.path for run in runs)
    plot(first, tmp_path / "f.csv", *others, "--where", "lanes > 1", "--sort", "cycles:max")
    with open(tmp_path / "f.csv", newline="") as file:
        assert [(row["run"], int(row["cost.cycles"])) for row in csv.DictReader(file)] == [
            (run.path.name, run.summary["cost"]["cycles"]) for run in (runs[2], runs[1])]
    assert "did you mean 'cost.cycles'" in refused(first, tmp_path / "f.png", *others,
                                                   "--sort", "cylces")
    assert "needs a study or several runs" in refused(first, tmp_path / "f.png", "--top", 1)
    assert "would replace" in refused(first, others[1].rename(tmp_path / "run.png"),
                                      tmp_path / "run.png", "--force")


def test_a_failed_write_keeps_the_old_output(train, tmp_path):
    run, output = train(LINE).path, tmp_path / "f.png"
    output.write_text("old")
    assert "File too large" in refused(
        run, output, "--force", status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000)))


@pytest.mark.parametrize("dataset", ["weights/map", "data/widest_inputs"])
def test_a_missing_dataset_is_damage(train, tmp_path, dataset):
    run = train(LINE).path
    with h5py.File(run, "r+") as file:
        del file[dataset]
    assert "is damaged" in refused(run, tmp_path / "f.png")


def test_without_the_packages_it_says_what_to_install(train, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['matplotlib'] = None\n")
    message = refused(train(LINE).path, tmp_path / "f.png", status=1,
                      env={"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"})
    assert "python3-h5py python3-matplotlib" in message
