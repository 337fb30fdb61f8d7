"""What the figures show. The command hands over its numbers, and this process draws them."""
import itertools
import random
import shutil

import matplotlib
import numpy as np
import pytest

from harness import ROOT
from interruptions import MODELS, checkpoint
from plotting import Plot, Refusal, heatmap, load, numbers, outcome, report_of, words

MAP = {"presentations": 60, "data": {"source": "square", "rows": 30},
       "kohonen": {"map": [4, 4]}, "machine": {"pns": 4, "pns_per_chip": 2}}
NETWORK = {"model": "backprop", "presentations": 40, "data": {"source": "arm", "rows": 10},
           "backprop": {"hidden": [3]}, "machine": {"pns": 2}}


@pytest.fixture
def run(train):
    return lambda config, keys=None, **options: load(train(config, keys, **options).path)


def chart(plot, name):
    return plot.drawing(name).chart()


def legend(plot, name):
    return [key.name for key in chart(plot, name).legend]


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
    [result] = run(MAP, {"kohonen.map": sizes, "kohonen.lattice": lattice, "kohonen.wrap": wrap,
                         "kohonen.format": "float" if wrap else "U0.12", "presentations": 1,
                         "machine.pns": 5}).results
    weights, near = real_weights(result), touching(sizes, lattice == "hexagonal", wrap)
    distances = np.linalg.norm(weights[:, None] - weights, axis=2)
    np.testing.assert_allclose(result.cells["distance"],
                               (distances * near).sum(axis=1) / near.sum(axis=1), rtol=1e-5)
    nodes = len(weights)
    assert list(result.cells["chip"]) == [
        pn // 2 for pn in range(5) for _ in range(pn * nodes // 5, (pn + 1) * nodes // 5)]
    assert len({(cell["row"], cell["column"]) for cell in result.cells}) == nodes


def test_a_map_of_many_pieces_is_thinned_but_not_changed(run):
    plot = run(MAP, {"kohonen.map": [600, 100], "kohonen.wrap": True, "presentations": 1,
                     "data.source": "uniform", "data.dims": 40, "data.rows": 2,
                     "machine.pns": 600})
    grid = real_weights(*plot.results).reshape(600, 100, 40)
    expected = sum(np.linalg.norm(grid - np.roll(grid, step, axis), axis=2)
                   for step, axis in itertools.product((-1, 1), (0, 1))) / 4
    axes = plot.figure("u-matrix").axes[0]
    np.testing.assert_allclose(axes.images[0].get_array(),
                               expected.reshape(300, 2, 100).mean(axis=1), rtol=1e-5)
    assert [line.tolist() for line in axes.collections[0].get_segments()] == [
        [[-0.5, 2 * chip - 0.5], [99.5, 2 * chip - 0.5]] for chip in range(64, 300, 64)]


def test_blocks_of_nodes_favour_neither_edge_of_a_map():
    for cells, most in itertools.product([*range(1, 300), 1000, 4097], (32, 111, 512)):
        blocks = heatmap.blocks_along(cells, most)
        sizes = np.bincount(blocks)
        assert len(blocks) == cells and (np.diff(blocks) >= 0).all() and len(sizes) <= most
        assert sizes.tolist() == sizes[::-1].tolist() and np.ptp(sizes) <= 1 <= sizes.min()


@pytest.mark.parametrize("keys", [
    {"kohonen.map": [3, 4]}, {"kohonen.map": [5, 3], "kohonen.lattice": "hexagonal"},
    {"kohonen.map": [4, 6], "machine.placement": "tiles", "machine.pns": 8}])
def test_borders_run_between_the_nodes_of_two_chips_and_nowhere_else(run, keys):
    [result] = run(MAP, keys).results
    drawn, chips = heatmap.Heatmap(result), result.cells["chip"]
    centres = drawn.centres(np.arange(len(chips)))
    starts, ends = drawn.borders().swapaxes(0, 1)
    for a, b in np.argwhere(touching(keys["kohonen.map"], drawn.hexagonal, False)):
        middle = (centres[a] + centres[b]) / 2
        detours = sum(np.linalg.norm(points - middle, axis=1) for points in (starts, ends))
        is_on_border = np.isclose(detours, np.linalg.norm(ends - starts, axis=1)).any()
        assert is_on_border == (chips[a] != chips[b])


def test_the_map_is_drawn_in_the_datas_units_at_each_snapshot(run, tmp_path):
    (tmp_path / "rows.csv").write_text("$x^$,flat,_a\n100,5,-3\n140,5,9\n120,5,0\n")
    plot = run(MAP, {"data": {"source": str(tmp_path / "rows.csv")}, "kohonen.map": [3],
                     "record.snapshots": [0, 60]})
    settings = dict(matplotlib.rcParams)
    figure = plot.figure("map")
    figure.draw_without_rendering()
    assert dict(matplotlib.rcParams) == settings
    first, last = figure.axes
    assert [axes.get_title("left") for axes in figure.axes] == ["0 presentations",
                                                                "60 presentations"]
    assert [first.get_xlabel(), first.get_ylabel()] == ["$x^$", "_a"]
    np.testing.assert_allclose(last.lines[-1].get_xydata(), real_weights(*plot.results)[:, [0, 2]])
    assert sum(bar.get_height() for bar in plot.figure("wins").axes[1].patches) == 60


@pytest.mark.parametrize("config, keys, some", [
    (MAP, {"kohonen.map": [1, 1], "presentations": 0, "machine.pns": 1}, {"map", "wins"}),
    (MAP, {"kohonen.lattice": "hexagonal", "kohonen.wrap": True}, {"hits", "components"}),
    (MAP, {"kohonen.map": [2, 3, 2], "data.source": "uniform", "data.dims": 1}, {"u-matrix"}),
    (NETWORK, {"record.evaluate_every": 20, "backprop.stop.every": 10}, {"curves", "weights"})])
def test_every_figure_of_an_odd_run_is_drawn_and_has_numbers(run, config, keys, some):
    plot = run(config, keys)
    assert some <= set(plot.names)
    assert report_of(plot).answer.startswith("The ")
    for name in plot.names:
        assert all(axes.has_data() for axes in plot.figure(name).axes) and numbers(plot, name), name


def test_bars_add_up_to_the_summary(run):
    plot = run(MAP, ranks=2)
    cost, traffic = (plot.results[0].summary[group] for group in ("cost", "traffic"))
    time, energy = plot.figure("cost").axes
    assert sum(bar.get_width() for bar in time.patches) == cost["cycles"]
    assert sum(bar.get_width() for bar in energy.patches) == pytest.approx(cost["joules"])
    assert (sum(bar.get_height() for bar in plot.figure("links").axes[0].patches)
            == sum(kind["off_chip_bits"] for kind in traffic.values()))
    assert (sum(bar.get_width() for bar in plot.figure("area").axes[0].patches)
            == pytest.approx(cost["area_mm2"]))
    assert len(plot.figure("host").axes[0].patches) == 2 * 3
    assert (sum(float(step["end"]) - float(step["start"]) for step in numbers(plot, "timeline"))
            == pytest.approx(cost["per_presentation"]["cycles"]))


@pytest.mark.parametrize("topology", ["bus", "ring", "torus", "tree", "crossbar", "fat-tree"])
def test_the_floor_plan_names_the_busiest_chip_and_draws_each_link(run, topology):
    """The second package is not full."""
    plot = run({**MAP, "machine": {"pns": 16, "levels": [
        {"name": "chip", "size": 1}, {"name": "package", "size": 9, "topology": topology},
        {"name": "board"}]}})
    [result] = plot.results
    wins = result["metrics/wins"]
    assert [int(row["value"]) for row in numbers(plot, "floor-plan-wins")] == wins.tolist()
    tops = (wins == wins.max()).sum()
    assert chart(plot, "floor-plan-wins").panels[0].title == (
        f"Wins: up to {wins.max()}, on "
        + (f"chip {wins.argmax()}" if tops == 1 else f"{tops} of 16 chips"))
    for axes, level in zip(plot.figure("floor-plan-links").axes, ("package", "board")):
        bits = result[f"levels/{level}/link_bits"]
        assert axes.collections[1].get_array().tolist() == sorted(bits)


def test_a_run_with_labels_shows_its_classes_and_its_test_rows_first(run, tmp_path):
    (tmp_path / "train.csv").write_text("x,kind\n" + "0,=low\n10,high\n" * 4)
    (tmp_path / "test.csv").write_text("x,kind\n0,=low\n1,high\n9,high\n10,high\n")
    plot = run({**MAP, "data": {"source": "train.csv", "test": "test.csv", "label": "kind"}},
               {"kohonen.map": [2, 2]})
    report = report_of(plot)
    assert "reaches a test accuracy of 75% in" in report.answer
    assert list(report.tiles.items())[:2] == [("test accuracy", "75%"),
                                              ("training accuracy", "100%")]
    assert "give “high” the answer “=low” (1 row)" in chart(plot, "confusion").caption
    assert [text.get_text() for text in plot.figure("confusion").axes[0].texts] == ["1", "1", "2"]
    assert numbers(plot, "recall") == [{"class": "'=low", "test": "1", "training": "1"},
                                       {"class": "high", "test": str(2 / 3), "training": "1"}]
    [axes] = plot.figure("recall").axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["high: 66.7%", "=low: 100%"]
    assert legend(plot, "classes") == ["=low", "high"]
    assert (plot.figure("classes").axes[0].images[0].get_array().ravel().tolist()
            == plot.results[0]["classes/map"].tolist())


def test_labels_differ_however_alike_their_names_are():
    names = ["cat", *(f"Iris setosa {side} variety, large" for side in ("northern", "southern"))]
    assert words.distinct(names, 12) == ["cat", "…northern v…", "…southern v…"]
    draw = random.Random(1)
    for _ in range(300):
        names = list({"".join(draw.choices(["aaaaaaa", "b", " ", "\t", "…"], k=draw.randint(1, 9)))
                      for _ in range(draw.randint(1, 30))})
        labels = words.distinct(names, 12)
        assert len(set(labels)) == len(names) and max(map(len, labels)) <= 12, names


def test_means_are_not_called_counts_and_a_wide_tie_singles_out_no_chip(run):
    plot = run(MAP, {"kohonen.map": [24, 24], "machine.pns": 144, "machine.pns_per_chip": 1})
    assert plot.figure("wins").axes[0].get_ylabel() == "mean wins per node"
    assert "Each bar is the mean of 3 nodes." in chart(plot, "wins").caption
    energy = plot.results[0]["cost/joules_per_chip"]
    tied = np.isclose(energy, energy.max(), rtol=1e-9, atol=0).sum()
    [axes] = plot.figure("floor-plan-energy").axes
    assert 4 < tied < 144 and axes.get_title("left").endswith(f"on {tied} of 144 chips")
    assert not axes.patches and "spread evenly" in chart(plot, "floor-plan-energy").caption
    assert [text.get_text() for text in axes.texts][:4] == ["0", "23", "24", "47"]


def test_the_answer_says_how_well_a_map_is_ordered(run):
    keys = {"kohonen.map": [8, 8], "presentations": 2000, "data.rows": 200}
    assert [outcome.disorder({"metrics.topographic_error": error})
            for error in (0.1, 0.25, 0.26)] == ["", "only partly ordered", "tangled"]
    assert "Its topographic error is " in report_of(run(MAP, keys)).answer
    assert "The map is tangled: for " in report_of(run(MAP, {**keys, "kohonen.radius": 0})).answer
    plot = run(MAP, {**keys, "kohonen.shortlist.block": 2})
    hits = plot.results[0].summary["metrics"]["shortlist_hit_rate"]
    assert f"holds the true winner for {words.percent(hits)} of" in report_of(plot).answer
    assert "real winners" in chart(plot, "floor-plan-load").caption
    assert "real winners" not in chart(plot, "floor-plan-wins").caption


def test_a_checkpoint_is_drawn_without_its_snapshots(tmp_path, config_file):
    checkpoint(config_file(MODELS["kohonen"]), tmp_path / "run.h5")
    plot = load(tmp_path / "run.h5")
    assert len(chart(plot, "map").panels) == 1
    assert "was interrupted after" in report_of(plot).answer


def test_a_file_that_a_job_has_replaced_meanwhile_is_not_mixed_up(train):
    path = train(MAP).path
    load(path)
    train(MAP, {"presentations": 70}).path.replace(path)
    with pytest.raises(Refusal, match="changed while it was read"):
        Plot([(str(path), path.with_suffix(".numbers").read_bytes())])


def test_a_run_that_cannot_be_built_says_why(run):
    report = report_of(run(MAP))
    assert {"area", "power"} <= set(report.tiles) and report.warnings == []
    assert "leakage" not in report.tiles and "\nof which " in report.tiles["energy"]
    [warning] = report_of(run(MAP, {"machine.reticle_mm2": 1e-6})).warnings
    assert warning.startswith("This machine cannot be built: a chip of")


@pytest.mark.parametrize("names", [["runs/finished.h5"], ["studies/finished.h5"],
                                   ["studies/stopped.h5"], ["kohonen.h5", "category.h5"]])
def test_results_of_the_first_release_are_reported_without_what_they_lack(tmp_path, names):
    stored = shutil.copytree(ROOT / "tests/stored/1", tmp_path / "stored")
    plot = load(*(stored / name for name in names))
    assert not [name for name in plot.names if name in ("timeline", "confusion") or "area" in name]
    assert all(numbers(plot, name) for name in plot.names)
    assert "mm²" not in plot.render("html", plot.names[-1]).decode()


def test_charts_show_what_faults_have_taken(train):
    config = {"presentations": 300, "data": {"source": "square", "rows": 100},
              "kohonen": {"map": [8, 8]}, "faults": {"chips": [2], "links": [0]},
              "machine": {"chips": 9, "pns_per_chip": 2, "off_chip": {"topology": "mesh"}}}
    remapped, lossy = train(config), train(config, {"faults.remap": False})
    living, lost = np.flatnonzero(remapped["faults/chips"] == 0), lossy["faults/lost"] == 1
    assert {int(row["chip"]) for row in numbers(load(remapped.path), "hits")} == set(living)
    plot = load(lossy.path)
    distances = [list(row.values())[-1] for row in numbers(plot, "u-matrix")]
    assert [text in ("", "nan") for text in distances] == lost.tolist()
    page = plot.render("html").decode()
    for note in "Crosses are lost nodes", "Red crosses are dead chips", "Dotted links are dead":
        assert note in page
