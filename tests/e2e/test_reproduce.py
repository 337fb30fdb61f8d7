"""The verdicts' rule, and the tables of `make reproduce` from runs cut short."""
import sys
from math import inf

import pytest

from harness import ROOT

sys.path[:0] = [str(ROOT / "tools"), str(ROOT / "tools" / "bench")]
from reproduce import assumptions, papers, propagation  # noqa: E402
from reproduce.lab import Interval, Lab  # noqa: E402
from reproduce.verdicts import Check, Conclusion, below  # noqa: E402


@pytest.mark.parametrize("ours, theirs, factor, verdict", [
    ((1, 2), (3, 4), 1, "holds"), ((1, 3), (3, 4), 1, "cannot tell"),
    ((4, 5), (3, 4), 1, "does not"), ((4, 5), (3, 4), 2, "holds"), ((2, 2), (2, 2), 1, "does not"),
    ((1, 2), (inf, inf), 1, "holds"), ((inf, inf), (1, 2), 1, "does not"),
    ((1, inf), (3, 4), 1, "cannot tell"), ((inf, inf), (inf, inf), 1, "cannot tell")])
def test_a_verdict_needs_whole_intervals(ours, theirs, factor, verdict):
    assert str(below(Interval(ours[0], *ours), Interval(theirs[0], *theirs), factor)) == verdict


def test_runs_that_never_converge_prove_nothing(tmp_path):
    tables = papers.tables(Lab(tmp_path, 1, ["--seeds=6", "--set=presentations=50"]))
    verdicts = [row.split("|")[3].strip() for row in tables["verdicts"].splitlines()[2:]]
    assert len(verdicts) == 7 and verdicts[1:4] == ["cannot tell"] * 3
    assert "| sign | never | never | never | never |" in tables["guard-bits"]
    assert "| 5.6 | sign | 0/6 | never | 209,900 | never | 499.0 |" in tables["arm"]


def test_the_best_rate_is_the_quickest_and_the_lower_on_a_tie(tmp_path):
    tuning = Lab(tmp_path, 1, ["--seeds=1"]).sweep(
        "propagation-rates", "data.source=arm", "backprop.epsilon=0.15", "presentations=9000",
        vary={"backprop.propagation": ["exact"], "backprop.rate": [0.01, 0.5, 1, 1.000001]})
    slow, quick, equal = (tuning["exact", rate]["presentations"] for rate in (0.5, 1, 1.000001))
    assert slow > quick == equal and propagation.best_rates(tuning) == {"exact": 1}


def test_a_conclusion_names_the_changes_that_overturn_it(tmp_path):
    lab = Lab(tmp_path, 1)
    files = assumptions.machines(lab, varied=["machine.bus_load"])
    study = lab.sweep("winner-search", "kohonen.delay=0", "data.dims=2", "kohonen.winner=chain",
                      vary={"kohonen.map": [[4, 4], [8, 8]], **assumptions.presets(files)})
    small, large = ([4, 4],), ([8, 8],)
    usual = study.where_last_is(files["unchanged"])
    ratio = usual[large]["cost.cycles"].median / usual[small]["cost.cycles"].median

    def conclusions(part):
        return [Conclusion("smaller", [Check("", part, "cost.area_mm2", small, large)]),
                Conclusion("close", [Check("", part, "cost.cycles", large, small, 1.1 * ratio)])]
    changes = len(files) - 2  # without the unchanged machine, and the one that is too fast
    assert changes >= 17 and not [change for change in files if "bus_load" in change]
    assert assumptions.verdict_table(conclusions, files, study).splitlines()[2:] == [
        f"| smaller | holds | {changes} of {changes} |  |",
        f"| close | holds | {changes - 2} of {changes} | `off_chip.latency` doubled (does not), "
        "`off_chip.width` halved (does not) |",
        "", "Machines that cannot be built are left out: `clock_mhz` doubled."]
