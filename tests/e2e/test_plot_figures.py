"""What the figures show. The command hands over its numbers, and this process draws them."""
import itertools
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT, pnsim
from interruptions import MODELS, checkpoint

sys.path.insert(0, str(ROOT / "tools" / "python" / "pnsim"))
from plot import Plot, Refusal, page, style  # noqa: E402
from plot.heatmap import Heatmap  # noqa: E402

MAP = {"presentations": 60, "data": {"source": "square", "rows": 30},
       "kohonen": {"map": [4, 4]}, "machine": {"pns": 4, "pns_per_chip": 2}}
NETWORK = {"model": "backprop", "presentations": 40, "data": {"source": "arm", "rows": 10},
           "backprop": {"hidden": [3]}, "machine": {"pns": 2}}


@pytest.fixture
def load(tmp_path):
    """Gives the Result that the drawing code gets for a file."""
    keeper = tmp_path / "keeper"
    keeper.write_text('#!/bin/sh\n[ $# -lt 4 ] || cat >"$4"\n')
    keeper.chmod(0o755)

    def load(path):
        pnsim("plot", path, "-o", f"{path}.numbers", env={"PNSIM_PYTHON": str(keeper)})
        plot = Plot([(str(path), Path(f"{path}.numbers").read_bytes())])
        plot.result.owner = plot
        return plot.result
    return load


@pytest.fixture
def run(train, load):
    return lambda config, keys=None, **options: load(train(config, keys, **options).path)


@pytest.fixture
def study(tmp_path, config_file, load):
    def study(config, *arguments):
        pnsim("sweep", config_file(config), "-o", tmp_path / "study.h5", *arguments)
        return load(tmp_path / "study.h5")
    return study


def drawn(result, name):
    return result.owner.figure(name)


def names(result):
    return result.owner.names


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def medians(axes):
    """The joined lines of a study's panel."""
    return [line for line in axes.lines
            if line.get_marker() != "None" and line.get_linestyle() != "None"]


def real_weights(result):
    table = result.file["weights/map"]
    return (table[()] / 2.0 ** table.attrs.get("fraction_bits", 0) / result["data/input_factor"]
            + result["data/input_offset"])


def touching(sizes, hexagonal, wrap):
    """[node, node]: whether their centres are one step apart."""
    places, periods = np.array(list(np.ndindex(*sizes)), float), np.array(sizes, float)
    if hexagonal:
        places[:, 1] += places[:, 0] % 2 / 2
    gaps = np.abs(places[:, None] - places)
    gaps = np.minimum(gaps, periods - gaps) if wrap else gaps
    return np.isclose(((gaps ** 2) * ([0.75, 1] if hexagonal else 1)).sum(axis=2), 1)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("sizes, lattice", [
    *((sizes, "rectangular") for sizes in ([2], [7], [3, 1, 4], [2, 3, 4], [3, 2, 2, 3])),
    *((sizes, "hexagonal") for sizes in ([4, 5], [2, 2], [4, 2], [2, 3], [4, 1]))])
def test_cells_follow_the_lattice(run, sizes, lattice, wrap):
    result = run(MAP, {"kohonen.map": sizes, "kohonen.lattice": lattice, "kohonen.wrap": wrap,
                       "kohonen.format": "float" if wrap else "U0.12", "presentations": 1,
                       "machine.pns": 5})
    weights, near = real_weights(result), touching(sizes, lattice == "hexagonal", wrap)
    distances = np.linalg.norm(weights[:, None] - weights, axis=2)
    np.testing.assert_allclose(result.cells["distance"],
                               (distances * near).sum(axis=1) / near.sum(axis=1), rtol=1e-5)
    nodes = len(weights)
    assert list(result.cells["chip"]) == [
        pn // 2 for pn in range(5) for _ in range(pn * nodes // 5, (pn + 1) * nodes // 5)]
    assert len({(cell["row"], cell["column"]) for cell in result.cells}) == nodes


def test_a_map_of_many_pieces_is_thinned_but_not_changed(run):
    result = run(MAP, {"kohonen.map": [600, 100], "kohonen.wrap": True, "presentations": 1,
                       "data.source": "uniform", "data.dims": 40, "data.rows": 2,
                       "machine.pns": 600})
    grid = real_weights(result).reshape(600, 100, 40)
    expected = sum(np.linalg.norm(grid - np.roll(grid, step, axis), axis=2)
                   for step, axis in itertools.product((-1, 1), (0, 1))) / 4
    [image] = drawn(result, "u-matrix").axes[0].images
    np.testing.assert_allclose(image.get_array(), expected.reshape(300, 2, 100).mean(axis=1),
                               rtol=1e-5)
    assert list(Heatmap(result).borders) == [200 * chip for chip in range(64, 300, 64)]


def test_a_border_runs_between_the_nodes_of_two_chips(run):
    result = run(MAP, {"kohonen.map": [3, 4]})
    [borders] = drawn(result, "hits").axes[0].collections
    assert [line.tolist() for line in borders.get_segments()] == [
        [[-0.5, 1.5], [1.5, 1.5], [1.5, 0.5], [3.5, 0.5]]]


def test_the_map_is_drawn_in_the_datas_units_at_each_snapshot(run, tmp_path):
    (tmp_path / "rows.csv").write_text("$x^$,flat,_a\n100,5,-3\n140,5,9\n120,5,0\n")
    result = run(MAP, {"data": {"source": str(tmp_path / "rows.csv")}, "kohonen.map": [3],
                       "record.snapshots": [0, 60]})
    figure = drawn(result, "map")
    figure.draw_without_rendering()
    first, last = figure.axes
    assert [first.get_title(), last.get_title()] == ["0 presentations", "60 presentations"]
    assert [first.get_xlabel(), first.get_ylabel()] == ["$x^$ (data units)", "_a (data units)"]
    np.testing.assert_allclose(last.lines[-1].get_xydata(), real_weights(result)[:, [0, 2]])
    assert sum(bar.get_height() for bar in drawn(result, "wins").axes[1].patches) == 60


@pytest.mark.parametrize("config, keys, some", [
    (MAP, {"kohonen.map": [1, 1], "presentations": 0, "machine.pns": 1}, {"map", "wins"}),
    (MAP, {"kohonen.lattice": "hexagonal", "kohonen.wrap": True}, {"hits", "components"}),
    (MAP, {"kohonen.map": [2, 3, 2], "data.source": "uniform", "data.dims": 1}, {"u-matrix"}),
    (NETWORK, {"record.evaluate_every": 20}, {"learning", "weights", "traffic"})])
def test_every_figure_of_an_odd_run_has_labelled_axes(run, config, keys, some):
    result = run(config, keys)
    assert some <= set(names(result))
    for name in names(result):
        figure = drawn(result, name)
        assert figure.axes[-1].get_xlabel() or figure.texts, name


def test_bars_add_up_to_the_summary(run):
    result = run(MAP, ranks=2)
    cost, traffic = result.summary["cost"], result.summary["traffic"]
    time, energy = drawn(result, "cost").axes
    assert sum(bar.get_width() for bar in time.patches) == cost["cycles"]
    assert sum(bar.get_width() for bar in energy.patches) == pytest.approx(cost["joules"])
    assert (sum(bar.get_height() for bar in drawn(result, "links").axes[0].patches)
            == sum(kind["off_chip_bits"] for kind in traffic.values()))
    assert (sum(bar.get_width() for bar in drawn(result, "area").axes[0].patches)
            == pytest.approx(cost["area_mm2"]))
    assert len(drawn(result, "host").axes[0].patches) == 2 * 3


def test_a_checkpoint_is_drawn_without_its_snapshots(tmp_path, config_file, load):
    checkpoint(config_file(MODELS["kohonen"]), tmp_path / "run.h5")
    result = load(tmp_path / "run.h5")
    assert result.summary["status"] == "interrupted"
    assert len(drawn(result, "map").axes) == 1
    assert "interrupted after" in page.report(result, [])


def test_a_file_that_a_job_has_replaced_meanwhile_is_not_mixed_up(train, run):
    result = run(MAP)
    train(MAP, {"presentations": 70}).path.replace(result.path)
    with pytest.raises(Refusal, match="changed while it was read"):
        Plot([(result.path, Path(f"{result.path}.numbers").read_bytes())])


def test_a_study_has_a_line_a_word_and_a_panel_a_number(study):
    result = study(MAP, "--vary", "machine.off_chip.latency=0,9", "--vary", "machine.pns=2,16",
                   "--vary", "kohonen.winner=chain,tree")
    assert names(result) == ["area_mm2-vs-chips", "cycles-vs-chips", "joules-vs-chips",
                             "cycles-vs-latency", "joules-vs-latency", "pareto", "variants"]
    figure = drawn(result, "cycles-vs-chips")
    assert legend(figure) == ["chain", "tree"]
    assert [axes.get_title() for axes in figure.axes] == ["latency 0", "latency 9"]
    cycles = result["statistics/cost/cycles"][:, 0]
    assert medians(figure.axes[1])[1].get_xydata().tolist() == [[1, cycles[5]], [8, cycles[7]]]
    with pytest.raises(Refusal, match="X among chips, pns, latency and Y among .*joules"):
        result.owner.choose("cycles-vs-winner")


def test_keys_that_move_together_stay_on_one_line(study):
    sizes = {"_a": 2, "<b>": 4, "$x^$": 8}
    result = study({**MAP, "study": {"variants": {
        name: {"kohonen.map": [size, size], "machine.pns": size} for name, size in sizes.items()}}})
    [line] = medians(drawn(result, "quantization_error-vs-pns").axes[0])
    assert list(line.get_xdata()) == [2, 4, 8]
    assert legend(drawn(result, "pareto")) == ["Pareto front", *sizes]
    assert "<b>" not in page.report(result, [])


def test_a_variant_that_never_converges_stands_apart(study):
    result = study(MAP, "--vary", "kohonen.stop.quantization_error=1,0.000001", "--seeds", 6)
    figure = drawn(result, "pareto")
    [axes] = figure.axes
    assert "failed or did not converge" in legend(figure)
    shown = [x for line in axes.lines if line.get_marker() == style.MARKERS[1]
             for x, _ in (axes.transData - axes.transAxes).transform(line.get_xydata())]
    assert 0.9 < shown[0] < 1
    assert "∞" in page.report(result, [])


def test_a_run_that_cannot_be_built_says_why(run):
    report = page.report(run(MAP), [])
    assert all(f"<dt>{name}</dt>" in report for name in ("area", "leakage", "power"))
    assert "cannot be built" not in report
    result = run(MAP, {"machine.reticle_mm2": 1e-6})
    assert "This machine cannot be built: a chip of" in page.report(result, [])
    assert drawn(result, "area").axes[0].get_title() == "cannot be built"


def test_only_the_designs_that_cannot_be_built_are_crossed_out(study):
    result = study(MAP, "--vary", "machine.memory_bytes=1000,1000000000,2000", "--seeds", 2)
    area = result["statistics/cost/area_mm2"][:, 0]
    for name, axis in ("pareto-area_mm2", 0), ("area_mm2-vs-memory_bytes", 1), ("variants", 0):
        figure = drawn(result, name)
        [crosses] = [line for line in figure.axes[-1].lines if line.get_marker() == "x"]
        assert crosses.get_xydata()[:, axis].tolist() == [area[1]]
        assert "cannot be built" in legend(figure)
    report = page.report(result, [])
    assert "1 variant cannot be built" in report
    assert "=1000000000\ncannot be built: a chip of" in report
    assert all(f"<th>{name}</th>" in report for name in ("area (mm²)", "leakage (J)", "power (W)"))


@pytest.mark.parametrize("name", ["runs/finished.h5", "studies/finished.h5"])
def test_a_result_of_the_first_release_is_reported_without_silicon(tmp_path, load, name):
    result = load(shutil.copy(ROOT / "tests/stored/1" / name, tmp_path))
    assert not [name for name in names(result) if "area" in name]
    assert "mm²" not in page.report(result, result.owner.choose(None)[-1:])
