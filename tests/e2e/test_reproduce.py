"""The verdicts' rule, and the tables of `make reproduce` from runs cut short."""
import sys
from math import inf

import pytest

from harness import ROOT

sys.path[:0] = [str(ROOT / "tools"), str(ROOT / "tools" / "bench")]
from reproduce import papers  # noqa: E402
from reproduce.lab import Interval, Lab  # noqa: E402
from reproduce.verdicts import below  # noqa: E402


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
