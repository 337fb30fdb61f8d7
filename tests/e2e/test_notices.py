"""A file keeps the notices that its command gave, and its report repeats them."""
import pytest

from harness import Result, pnsim
from interruptions import EAGER, checkpoint
from plotting import load, report_of

PREFIX = "pnsim: note: "


@pytest.fixture
def config(config_file, tmp_path):
    """It gets notices about its data, a key, its first weights and the trained map."""
    (tmp_path / "rows.csv").write_text("0.1,0.2,Cat\n0.9,0.3,cat\n0.5,0.8,<b>\n")
    (tmp_path / "first.csv").write_text("0.1,0.2\n0.3,7\n0.5,0.5\n")
    return config_file({"model": "kohonen", "presentations": 600,
                        "data": {"source": tmp_path / "rows.csv"},
                        "kohonen": {"map": [3], "init": tmp_path / "first.csv", "rate": 0.01,
                                    "format": "U0.3"},
                        "backprop": {"rate": 0.3}, "machine": {"pns": 3}})


def notes(stderr):
    return [f"Note: {line.removeprefix(PREFIX)}." for line in stderr.splitlines()
            if line.startswith(PREFIX)]


@pytest.mark.slow
def test_a_run_keeps_its_notices_however_it_is_launched(config, tmp_path):
    whole, parts = tmp_path / "whole.h5", tmp_path / "parts.h5"
    given = notes(pnsim("run", config, "-o", whole, *EAGER).stderr)
    assert [len(Result(whole)[f"host/notices/{part}"]) for part in ("start", "end")] == [4, 1]
    assert report_of(load(whole)).warnings == given
    checkpoint(config, parts, ranks=2)
    pnsim("run", config, "-o", parts, "--resume", *EAGER)
    assert report_of(load(parts)).warnings == given
    [remarks] = [table for table in report_of(load(whole, parts)).tables
                 if table.title == "Failures and notices"]
    assert [f"Note: {text.splitlines()[0]}." for [text] in remarks.rows] == given


def test_a_study_keeps_the_notices_of_its_start(config, tmp_path):
    study = tmp_path / "study.h5"
    sweep = ["sweep", config, "-o", study, "--vary=machine.pns=1,3", "--seeds=1"]
    given = notes(pnsim(*sweep).stderr)
    pnsim(*sweep, "--resume")
    assert len(given) == 3
    assert report_of(load(study)).warnings == ["Runs with a notice: 2.", *given]
    assert "Note: none of the 2 variants meets --where." in report_of(
        load(study, query=["--where=pns > 3"])).warnings
