"""The command hands over its numbers, and the test's own process draws them."""
import csv
import io
import sys
from pathlib import Path

from harness import ROOT, pnsim

sys.path.insert(0, str(ROOT / "tools" / "python" / "pnsim"))
from plot import (Plot, Refusal, command, heatmap, outcome, run_report,  # noqa: E402, F401
                  study_report, words)


def load(*paths, query=()):
    first = Path(paths[0])
    keeper, kept = first.with_name("keeper"), first.with_suffix(".numbers")
    keeper.write_text('#!/bin/sh\n[ $# -lt 3 ] || cat >"$3"\n')
    keeper.chmod(0o755)
    pnsim("plot", *paths, "-o", kept, *query, env={"PNSIM_PYTHON": str(keeper)})
    return Plot(list(command.parts(list(map(str, paths)), kept.read_bytes())))


def numbers(plot, name):
    """The rows of a figure's CSV."""
    return list(csv.DictReader(io.StringIO(plot.render("csv", name).decode(), newline="")))


def report_of(plot):
    return study_report.report(plot.variants) if plot.variants else run_report.report(*plot.results)
