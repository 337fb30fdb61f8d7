"""pnsim plot as a command: its files, its refusals, and its report in a browser."""
import json
import os
import re
import resource
import shutil
import subprocess
import sys

import h5py
import pytest

from harness import HANG_SECONDS, messages, pnsim

LINE = {"presentations": 100, "data": {"source": "square", "rows": 30}, "kohonen": {"map": [5]},
        "machine": {"pns": 4, "pns_per_chip": 2}}
PYTHON = {"PNSIM_PYTHON": sys.executable}

PROBE = """<script>onload = () => document.body.textContent = "PROBE" + JSON.stringify({
    loaded: Object.fromEntries([...document.images].map(
        image => [image.closest("section").id, image.complete && image.naturalWidth > 500])),
    bold: document.querySelectorAll("b").length,
    outside: document.querySelectorAll("[src]:not([src^='data:']), [href]:not([href^='#'])").length,
    title: encodeURIComponent(document.querySelector("h1").textContent)})</script>"""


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


def test_a_report_renders_in_a_browser(train, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    assert browser, "this test needs chromium: install it, or run tools/setup test"
    (tmp_path / "rows.csv").write_text("a,b,kind\n1,0,<b>x\n0,1,$x^$\n1,1,_a\n")
    run = train({"model": "category", "data": {"source": "rows.csv", "label": "kind"},
                 "machine": {"pns": 2, "pns_per_chip": 1}}).path.rename(tmp_path / "<b>.h5")
    assert plot(run, tmp_path / "report.html").stderr == ""
    probed = tmp_path / "probed.html"
    probed.write_bytes((tmp_path / "report.html").read_bytes() + PROBE.encode())
    page = subprocess.run(
        [browser, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={tmp_path / 'profile'}",
         "--dump-dom", probed.as_uri()],
        check=True, capture_output=True, text=True, timeout=HANG_SECONDS).stdout
    figures = ["learning", "prototypes", "traffic", "links", "cost", "area", "memory"]
    assert json.loads(re.search(r"PROBE(\{.*\})", page)[1]) == {
        "loaded": dict.fromkeys(figures, True), "bold": 0, "outside": 0, "title": "%3Cb%3E.h5"}


@pytest.mark.parametrize("name, options, start", [
    ("-f.PNG", [], b"\x89PNG"), ("f.svg", ["--figure", "cost"], b"<?xml"),
    ("f.pdf", ["--figure", "wins"], b"%PDF")])
def test_a_figure_has_the_form_of_its_name(train, tmp_path, name, options, start):
    (tmp_path / name).write_text("old")
    plot(train(LINE).path, name, "--force", *options, cwd=tmp_path)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_output_is_refused_before_anything_is_lost(train, tmp_path):
    run = train(LINE).path.rename(tmp_path / "run.png")
    (tmp_path / "old.html").write_text("old")
    assert "give --force" in refused(run, tmp_path / "old.html")
    assert "would replace" in refused(run, run, "--force")
    assert ".html, .png, .svg or .pdf" in refused(run, tmp_path / "f.jpg")
    assert "folder does not exist" in refused(run, tmp_path / "absent/f.png")


def test_an_unknown_figure_lists_those_of_the_file(train, tmp_path):
    assert refused(train(LINE).path, tmp_path / "f.png", "--figure", "hits").endswith(
        "has no figure 'hits'; it has map, wins, u-matrix, learning, schedules, traffic, links, "
        "cost, area, memory")


def test_a_failed_write_keeps_the_old_output(train, tmp_path):
    run, output = train(LINE).path, tmp_path / "f.png"
    output.write_text("old")
    assert "File too large" in refused(
        run, output, "--force", status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000)))


@pytest.mark.parametrize("dataset", ["weights/map", "data/sample"])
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
