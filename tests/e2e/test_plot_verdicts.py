"""What a report says of who wins, by how much, and how firmly."""
import json
import math

import numpy as np
import pytest

from harness import pnsim
from plotting import load, report_of
from test_plot_studies import MAP, drawn, sweep, table

NETWORK = {"model": "backprop", "presentations": 200, "backprop": {"hidden": [4]},
           "data": {"source": "rows.csv", "label": "kind", "validation": "50%"},
           "machine": {"pns": 2}}


def write_rows(path, shift=0):
    path.write_text("x,kind\n" + "".join(f"{row % 2 + (row + shift) % 7 / 5},{'ab'[row % 2]}\n"
                                         for row in range(80)))


def expected_lead(study, figure, leader, rival):
    """The rule of docs/reports.md, from the numbers in the file."""
    values = study[f"runs/{figure}"].reshape(-1, study.summary["seeds"])
    won, lost = (values[leader] < values[rival]).sum(), (values[leader] > values[rival]).sum()
    intervals = study[f"statistics/{figure}"]
    if intervals[leader, 2] < intervals[rival, 1]:
        return "apart"
    chance = sum(math.comb(won + lost, count) for count in range(lost + 1)) / 2 ** (won + lost)
    return "steady" if chance <= 0.025 else "noise"


def test_a_lead_is_judged_by_intervals_and_by_seeds(tmp_path):
    config = {**MAP, "presentations": 400,
              "kohonen": {"map": [4, 4], "stop": {"quantization_error": 0.14, "every": 5}}}
    study = sweep(tmp_path, config, "kohonen.rounding=nearest,stochastic", "machine.lanes=1,2",
                  "machine.off_chip.latency=4,400", seeds=12)
    verdicts = set()
    for figure in "cost/cycles", "metrics/quantization_error":
        plot = load(study, query=["--sort", figure.replace("/", ".")])
        (tmp_path / "study.numbers").unlink()
        leads, leaders = (plot.variants.places[name] for name in ("lead", "leader"))
        assert leads == [None if row == leader else
                         expected_lead(*plot.results, figure, leader, row)
                         for row, leader in enumerate(leaders)]
        verdicts |= set(leads)
        noisy = [row for row in table(plot) if row["rank"].endswith("≈")]
        answer = report_of(plot).answer
        assert ("is within the noise" in answer) == bool(noisy) != ("beyond the noise" in answer)
    assert verdicts == {None, "apart", "steady", "noise"}


def test_a_formula_is_named_as_it_was_typed(tmp_path):
    formula = "joules * (area_mm2 + 0.5)"
    plot = load(sweep(tmp_path, MAP, "machine.pns=4,8"), query=["--sort", formula])
    assert f"the lowest {formula}:" in " ".join(report_of(plot).answer.split())


def test_the_cost_of_inference_is_not_called_that_of_training(train, tmp_path):
    config = {**MAP, "kohonen": {"map": [4, 4], "stop": {"every": 20}},
              "machine": {"task": "inference", "pns": 4}}
    run = train(config)
    for path in run.path, sweep(tmp_path, config, "machine.lanes=1,2"):
        plot = load(path)
        answer = report_of(plot).answer
        assert not {"curves", "traffic"} & {drawing.name for drawing in plot.drawings}
        assert f"runs inference on {run.summary['cost']['rows']:,} rows" in answer
        assert "Training is not priced" in answer and "reaches" not in answer


def test_dead_chips_are_not_called_chips(tmp_path):
    plot = load(sweep(tmp_path, {**MAP, "machine": {"pns": 8, "pns_per_chip": 2}},
                      "faults.chips=0,25%"))
    assert [scale.name for scale in plot.variants.scales] == ["faults.chips"]
    assert plot.variants.brief_labels == ["0% dead chips", "25% dead chips"]


def test_a_share_of_all_links_is_drawn(tmp_path):
    plot = load(sweep(tmp_path, {**MAP, "machine": {"pns": 4}}, "faults.links=0,100%"))
    assert plot.variants.brief_labels == ["0% dead links", "100% dead links"]
    assert plot.variants.numbers("faults.links").tolist() == [0, 1]


def test_faults_are_named_and_their_luck_is_not_called_firm(tmp_path):
    config = {**MAP, "machine": {"pns": 16}, "faults": {"pns": "25%"}}
    answer = report_of(load(sweep(tmp_path, config, "machine.lanes=1,2", seeds=2))).answer
    assert "Faults have taken 4 of its PNs." in answer and "may be noise" in answer


def test_a_formula_is_a_column_of_plain_numbers(tmp_path):
    formula = "joules / topographic_error"
    plot = load(sweep(tmp_path, MAP, "machine.pns=4,8"), query=["--columns", formula])
    assert [float(row[formula]) > 0 for row in table(plot)] == [True, True]


def test_every_point_of_a_trade_off_has_its_interval(tmp_path):
    plot = load(sweep(tmp_path, MAP, "machine.pns=4,8,16", "machine.lanes=1..4", seeds=6))
    [axes] = plot.figure("pareto").axes
    ends = {y for line in axes.lines if line.get_alpha() for y in line.get_ydata()}
    bars = sum(np.isnan(line.get_ydata()).sum() for line in axes.lines if line.get_alpha()
               and np.ptp(line.get_ydata()[:2]))
    _, low, high = plot.results[0]["statistics/metrics/quantization_error"][0]
    assert bars == 12 and {low, high} <= ends


def test_each_size_of_problem_has_its_own_winner(tmp_path):
    study = sweep(tmp_path, {**MAP, "presentations": 10}, "kohonen.map=[4,4],[5,4],[6,4],[64,64]",
                  "machine.pns=2,16")
    plot = load(study)
    cycles = plot.results[0]["statistics/cost/cycles"][:, 0].reshape(4, 2)
    assert cycles.argmin(axis=1).tolist() == [0, 0, 0, 1]
    assert report_of(plot).answer.startswith(
        "The 8 variants do 4 different jobs, as kohonen.map differs. The design with the fewest "
        "cycles is “pns 2” from map [4, 4] to map [6, 4]; then “pns 16” at map [64, 64].")
    assert [row["rank"] for row in table(plot)] == ["1", "2"] * 4
    assert [row["cycles"] for row in table(plot, "Best of each job")] == [
        f"{count:,.0f}" for count in cycles.min(axis=1)]
    fronts = np.array(drawn(plot.figure("trade-off").axes[0], "Pareto front"))
    assert np.isnan(fronts[:, 0]).sum() == 3
    for query in ["--where", "quantization_error < 1"], ["--best-over", "map", "--sort", "cycles"]:
        study.with_suffix(".numbers").unlink()
        assert "“map [4, 4], pns 2” has the fewest" in report_of(load(study, query=query)).answer


def test_a_comparison_gives_margins_on_the_rows_that_all_share(train, tmp_path):
    write_rows(tmp_path / "rows.csv")
    plain, tested = (train(NETWORK, keys).path for keys in (
        {}, {"data.test": str(tmp_path / "rows.csv"), "machine.lanes": 2}))
    slow, fast = (json.loads(pnsim("show", path, "--json").stdout) for path in (plain, tested))
    plot = load(plain, tested)
    report, more = report_of(plot), slow["cost"]["cycles"] / fast["cost"]["cycles"] - 1
    assert f"The runner-up, “{plain.name}”, has {more:.1%} more cycles" in report.answer.replace(
        f"{more:.0%}", f"{more:.1%}")
    assert "reaches a validation accuracy" in report.answer and "same weights" in report.answer
    assert "validation accuracy" in report.tables[0].note
    assert [row["test accuracy"] == "–" for row in table(plot, "Runs")] == [False, True]
    assert not [warning for warning in report.warnings if "different data" in warning]
    # Ten of the 40 validation rows.
    assert np.ptp(plot.figure("pareto").axes[0].get_ylim()) >= 0.25


@pytest.mark.parametrize("source, cause", [("other.csv", "data.source"),
                                           ("rows.csv", "a file changed between them")])
def test_runs_on_different_data_get_a_warning(train, tmp_path, source, cause):
    write_rows(tmp_path / "rows.csv")
    first = train(NETWORK).path
    write_rows(tmp_path / source, 3)
    report = report_of(load(first, train(NETWORK, {"data.source": str(tmp_path / source)}).path))
    assert report.warnings[0] == (f"These runs use different data ({cause}), so their qualities "
                                  "cannot be compared.")
    assert not [tile for tile in report.tiles if "accuracy" in tile]
