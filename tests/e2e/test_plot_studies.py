"""What the report of a study, or of several runs, shows."""
import json

import numpy as np
import pytest
from matplotlib.colors import to_hex

from harness import pnsim
from plotting import Refusal, load, numbers, report_of, study_report

MAP = {"presentations": 60, "data": {"source": "square", "rows": 30},
       "kohonen": {"map": [8, 8]}, "machine": {"pns": 4, "pns_per_chip": 2}}


def sweep(folder, config, *varies, seeds=1, status=0):
    (folder / "study.yaml").write_text(json.dumps(config))
    pnsim("sweep", folder / "study.yaml", "-o", folder / "study.h5", "--seeds", seeds,
          *(word for vary in varies for word in ("--vary", vary)), status=status)
    return folder / "study.h5"


@pytest.fixture(scope="module")
def designs(tmp_path_factory):
    """90 variants."""
    return sweep(tmp_path_factory.mktemp("designs"), MAP, "machine.lanes=1,2,8",
                 "kohonen.winner=chain,central,tree,bus,grid", "machine.pns=2,4,8,16,32,64")


def legend(plot, name):
    return [key.name for key in plot.drawing(name).chart().legend]


def drawn(axes, label):
    [line] = [line for line in axes.lines if line.get_label() == label]
    return line.get_xydata().tolist()


def table(plot, title="Variants"):
    [found] = [table for table in report_of(plot).tables if table.title == title]
    return [dict(zip(found.header, row)) for row in found.rows]


def test_many_variants_become_small_multiples_against_chips(designs):
    plot = load(designs)
    figure = plot.figure()
    assert plot.names[0] == "cycles-vs-chips"
    assert legend(plot, "cycles-vs-chips") == ["chain", "central", "tree", "bus", "grid"]
    assert [axes.get_title("left") for axes in figure.axes] == ["lanes 1", "lanes 2", "lanes 8"]
    cycles = plot.results[0]["statistics/cost/cycles"][:, 0].reshape(3, 5, 6)
    assert drawn(figure.axes[1], "tree") == [[2 ** n, cycles[1, 2, n]] for n in range(6)]
    with pytest.raises(Refusal, match="X among chips, lanes, pns and Y among .*joules"):
        plot.figure("cycles-vs-winner")


def test_the_table_has_chips_and_every_digit_and_a_caption_names_ties(designs):
    plot = load(designs)
    rows, cycles = table(plot), np.sort(plot.results[0]["statistics/cost/cycles"][:, 0])
    assert [row["cycles"] for row in rows] == [f"{count:,.0f}" for count in cycles]
    assert [int(row["chips"]) for row in rows] == [int(row["pns"]) // 2 for row in rows]
    assert "Tied throughout: chain = central = tree = bus = grid." in plot.drawing(
        "quantization_error-vs-chips").chart().caption


def test_varied_keys_show_all_their_values(designs, tmp_path):
    config = report_of(load(designs)).config
    assert "#   machine.lanes: 1 | 2 | 8\n" in config
    assert [line for line in config.splitlines() if "(varied)" in line] == [
        "  winner: (varied)", "  pns: (varied)", "  lanes: (varied)"]
    levels = {"pns": 4, "levels": [{"name": "chip", "size": 2}, {"name": "board"}]}
    config = report_of(load(sweep(tmp_path, {**MAP, "machine": levels},
                                  "machine.levels.board.latency=1,9"))).config
    [line] = [line for line in config.splitlines() if "(varied)" in line]
    assert '"board"' in line and "latency: (varied)," in line


@pytest.mark.parametrize("name, query, x, y", [
    ("area_mm2-vs-joules", [], "cost.joules", "cost.area_mm2"),
    ("trade-off", ["--pareto", "watts,seconds", "--where", "pns < 64"], "cost.watts",
     "cost.seconds")])
def test_a_front_holds_the_variants_that_no_other_beats(designs, name, query, x, y):
    plot = load(designs, query=query)
    rows = numbers(plot, name)
    points = np.array([(float(row[x]), float(row[y])) for row in rows])
    front = [not ((points <= point).all(axis=1) & (points < point).any(axis=1)).any()
             for point in points]
    assert len(rows) == (75 if query else 90) and sum(front) > 1
    assert [list(row.values())[-1] == "1" for row in rows] == front
    assert drawn(plot.figure(name).axes[0], "Pareto front") == sorted(points[front].tolist())


def test_a_query_gives_the_answer_that_show_gives(designs):
    query = ["--where", "chips >= 4", "--sort", "joules", "--best-over", "lanes", "--top", 3,
             "--baseline", "machine.pns=2", "--columns", "index,joules"]
    shown = json.loads(pnsim("show", designs, "--json", *query).stdout)
    plot = load(designs, query=query)
    rows = table(plot)
    assert list(rows[0]) == ["rank", "lanes", "winner", "pns", "energy", "energy ratio"]
    assert [float(row["energy ratio"]) for row in rows] == pytest.approx(
        [row["ratio"]["cost"]["joules"] for row in shown], rel=1e-5)
    assert [row["variant"] for row in numbers(plot, None)] == [row["variant"] for row in shown]
    best = rows[0]
    assert report_of(plot).answer.startswith(
        "The query keeps 20 of 90 variants (chips >= 4; each design's best lanes). Of those, "
        f"“lanes {best['lanes']}, {best['winner']}, pns {best['pns']}” has the lowest energy")
    assert len(legend(plot, "joules-vs-chips")) == 5

    plot = load(designs, query=["--where", "cycles < 1"])
    assert b"None of the 90 variants meets cycles &lt; 1." in plot.render("html")
    with pytest.raises(Refusal, match="no variant meets --where"):
        plot.figure()


def test_too_many_lines_leave_the_best_in_colour_and_equal_variants_share_a_rank(tmp_path):
    plot = load(sweep(tmp_path, MAP, "machine.pns=2,4", "machine.off_chip.latency=1..12"))
    assert legend(plot, "cycles-vs-chips") == [*(f"latency {n}" for n in range(1, 6)), "others"]
    cycles = np.sort(plot.results[0]["statistics/cost/cycles"][:, 0])
    ranks = [row["rank"] for row in table(plot)]
    assert ranks == [f"{(cycles < count).sum() + 1}{'=' * int((cycles == count).sum() > 1)}"
                     for count in cycles]
    assert sum(rank.endswith("=") for rank in ranks) >= 12  # one chip has no links to others


def test_keys_that_move_together_stay_on_one_line(tmp_path):
    sizes = {"_a": 2, "<b>": 4, "$x^$": 8}
    named = {name: {"kohonen.map": [size] * 2, "machine.pns": size} for name, size in sizes.items()}
    plot = load(sweep(tmp_path, {**MAP, "study": {"variants": named}}))
    [line] = plot.figure("quantization_error-vs-pns").axes[0].lines
    assert list(line.get_xdata()) == [2, 4, 8]
    assert [text.get_text() for text in plot.figure("pareto").legends[0].get_texts()] == [
        "Pareto front", *sizes]


def test_a_variant_that_misses_its_target_stands_apart_and_keeps_its_curve(tmp_path):
    plot = load(sweep(tmp_path, MAP, "kohonen.stop.quantization_error=1,0.000001", seeds=6))
    [axes] = plot.figure("pareto").axes
    assert "failed or missed the target" in legend(plot, "pareto")
    places = [x for line in axes.lines if line.get_marker() == "s"
              for x, _ in (axes.transData - axes.transAxes).transform(line.get_xydata())]
    assert 0.9 < places[0] < 1
    assert [(row["rank"], row["cycles"]) for row in table(plot)][1] == (
        "–\nmissed the stop target", "∞")
    assert "meets its target" in report_of(plot).answer
    assert ([float(row["y_value"]) for row in numbers(plot, "curves") if row["x"] == "cycles"]
            == plot.results[0]["curves/quantization_error"].tolist())
    assert len(plot.figure("curves").axes[0].lines) == 2


def test_failures_notices_and_obstacles_are_given_with_their_variants(tmp_path):
    plot = load(sweep(tmp_path, {**MAP, "kohonen": {"map": [3, 3], "rate": 0.01}},
                      "kohonen.format=U0.3,U0.16", "machine.memory_bytes=1,1000,1000000000",
                      seeds=2, status=1))
    [study] = plot.results
    texts = {text for name in ("message", "notices", "machine/cannot_be_built")
             for text in study.texts(f"runs/{name}") if text}
    reasons = dict(row["reason"].split("\n") for row in table(plot, "Failures and notices"))
    assert set(reasons) == texts
    assert {where.partition(" (")[0] for where in reasons.values()} == {
        "Failed", "Notice", "Cannot be built"}
    assert "Failed (2 runs): U0.3, memory_bytes 1" in reasons.values()
    assert "Runs that failed: 4." in report_of(plot).warnings
    area = study["statistics/cost/area_mm2"][:, 0]
    assert [x for x, _ in drawn(plot.figure("pareto-area_mm2").axes[0], "cannot be built")] == [
        area[2], area[5]]


def test_the_answer_names_the_limit_that_a_single_run_has(designs, train):
    keys = {"machine.lanes": 8, "kohonen.winner": "bus", "machine.pns": 64}
    plot = load(designs, query=[f"--where={key}={value}" for key, value in keys.items()])
    limit = report_of(load(train(MAP, keys).path)).answer.rpartition(". The ")[2]
    assert "is limited by" in limit and report_of(plot).answer.endswith(limit)


def test_another_target_is_drawn_as_it_is_shown(tmp_path):
    config = {**MAP, "data": {"source": "square", "rows": 30, "test": str(tmp_path / "test.csv")},
              "kohonen": {"map": [8, 8], "stop": {"every": 10}}}
    (tmp_path / "test.csv").write_text("0.2,0.3\n0.7,0.6\n")
    study = sweep(tmp_path, config, "machine.pns=2,4")
    query = ["--target=quantization_error=1", "--sort=joules"]
    plot = load(study, query=query)
    shown = json.loads(pnsim("show", study, "--json", *query).stdout)
    assert [row["presentations"] for row in shown] == [10, 10]
    assert [float(row["cost.joules"]) for row in numbers(plot, "variants")] == [
        row["cost"]["joules"] for row in shown]
    assert "is limited by" in report_of(plot).answer
    assert any("test rows decided" in warning for warning in report_of(plot).warnings)
    with pytest.raises(Refusal, match="did you mean 'joules-vs-pns'"):
        plot.drawing("jouls-vs-pns")


def test_half_a_cycle_is_printed_in_full(tmp_path):
    config = {"model": "backprop", "presentations": 600, "data": {"source": "arm"},
              "backprop": {"hidden": [6], "propagation": "sign", "epsilon": 0}}
    study = sweep(tmp_path, config, "machine.pns=1..6", seeds=2)
    cycles = [row["cost"]["cycles"]
              for row in json.loads(pnsim("show", study, "--json", "--top=6").stdout)]
    assert any(value % 1 for value in cycles)
    lines = pnsim("show", study, "--columns=cycles").stdout.splitlines()[1:]
    assert [line.split()[-1] for line in lines] == [f"{value:,}" for value in cycles]


def test_a_study_whose_runs_all_failed_still_gives_the_reason(tmp_path):
    config = {"model": "category", "data": {"source": "characters"},
              "machine": {"pns": 1, "memory_bytes": 200}}
    page = load(sweep(tmp_path, config, "machine.lanes=1,2", status=1)).render("html").decode()
    assert "none can be ranked (failed)" in page and "a PN has room for" in page


def test_several_runs_are_overlaid(train):
    runs = [train(MAP, {"machine.pns": pns}) for pns in (2, 16)]
    plot = load(*(run.path for run in runs))
    axes = plot.figure("curves").axes[0]
    for run in plot.results:
        points = np.column_stack([run["trace/cycles"], run["trace/error"]])
        np.testing.assert_array_equal(drawn(axes, run.name)[:-1], points)
    assert table(plot, "Keys that differ") == [
        {"key": "machine.pns", "run0.h5": "2", "run1.h5": "16"}]
    assert len(plot.drawing("timeline").chart().panels) == 2


def test_a_variant_keeps_its_colour_and_its_rivals_have_names(designs):
    plot = load(designs)
    looks = {}
    for name in "trade-off", "pareto", "area_mm2-vs-joules", "watts-vs-bits":
        for key in plot.drawing(name).chart().legend:
            assert looks.setdefault(key.name, key.colour) == key.colour, (name, key.name)
    best = [f"lanes {row['lanes']}, {row['winner']}, pns {row['pns']}" for row in table(plot)[:6]]
    assert set(best[:2]) <= set(legend(plot, "trade-off"))
    bars = plot.figure("variants").axes[0].patches[10:12]
    assert [to_hex(bar.get_facecolor()) for bar in bars] == [looks[name] for name in best[:2]]


@pytest.mark.slow
def test_a_short_table_keeps_the_best_rows_of_every_job(designs, tmp_path, monkeypatch):
    assert table(load(designs, query=["--top", 2]))[0]["rank"].rstrip("=") == "1"
    monkeypatch.setattr(study_report, "MOST_ROWS", 2)
    rows = table(load(sweep(tmp_path, MAP, "kohonen.map=[4,4],[8,8]", "machine.lanes=1,2")))
    assert [(row["rank"], row["map"]) for row in rows] == [("1", "[4, 4]"), ("1", "[8, 8]")]
