"""What users of a map rely on: defaults, awkward inputs, the stop rule and real messages."""
import collections
import csv

import h5py
import numpy as np
import pytest

import kohonen_model
from harness import CONFIGS, ROOT, Result, assert_same, pnsim

SMALL = {"model": "kohonen", "presentations": 200, "data": {"source": "square", "rows": 50},
         "kohonen": {"map": [4, 5]}}
MONITORING = ["--mca", "pml", "ob1,monitoring", "--mca", "pml_monitoring_enable", "2",
              "--mca", "pml_monitoring_enable_output", "3", "--mca", "pml_monitoring_filename"]


def table(folder, rows):
    np.savetxt(folder / "rows.csv", rows, delimiter=",", fmt="%.17g")
    return {"data.source": folder / "rows.csv"}


def clusters(rows):
    """Three lumps on a tilted sheet, in columns of unlike sizes."""
    dice = np.random.default_rng(rows)
    sheet = dice.normal(size=(rows, 2)) + np.resize([[0, 0], [5, 1], [7, 4]], (rows, 2))
    tilted = sheet @ dice.normal(size=(2, 5)) + dice.normal(0, 0.2, (rows, 5))
    return tilted * [1, 2, 3, 4, 5] + 900


@pytest.mark.parametrize("rule, rows", [("bubble", 30), ("bubble", 2000), ("gaussian", 150),
                                        ("shift", 500)])
def test_the_defaults_give_an_ordered_map(train, tmp_path, rule, rows):
    data = clusters(rows)
    result = train({"model": "kohonen"}, {**table(tmp_path, data), "kohonen.rule": rule})
    metrics = result.summary["metrics"]
    assert metrics["topographic_error"] <= 0.1
    assert metrics["quantization_error"] < 0.25 * np.linalg.norm(data - data.mean(0), axis=1).mean()
    assert metrics["stalled"] == 0


@pytest.mark.parametrize("spreads, shape", [([5, 5, 1], [10, 10]), ([1, 2, 50], [2, 50]),
                                            ([1], [1, 100])])
def test_the_default_map_takes_the_shape_of_the_data(train, tmp_path, spreads, shape):
    data = np.random.default_rng(1).normal(size=(400, len(spreads))) * spreads
    data[7, 0] = np.nan
    keys = {**table(tmp_path, data), "data.missing": "mean", "data.scale": "fit"}
    result = train({"model": "kohonen"}, keys)
    assert result.checksum == train({"model": "kohonen"}, {**keys, "kohonen.map": shape}).checksum
    assert result.summary["metrics"]["topographic_error"] < 0.1


@pytest.mark.parametrize("scale", ["fit", "columns"])
def test_errors_are_in_the_users_units(train, tmp_path, scale):
    data, weights = clusters(40), clusters(20)
    np.savetxt(tmp_path / "init.csv", weights, delimiter=",")
    keys = {**table(tmp_path, data), "data.scale": scale, "presentations": 0,
            "kohonen.format": "float", "kohonen.init": tmp_path / "init.csv"}
    metrics = train(SMALL, keys).summary["metrics"]
    grid = {"map": [4, 5], "lattice": "rectangular", "wrap": False}
    spans = np.ptp(data, axis=0) if scale == "columns" else 1
    winners = np.linalg.norm((data[:, None] - weights) / spans, axis=2).argmin(1)
    assert (metrics["quantization_error"], metrics["topographic_error"]) == pytest.approx(
        (np.linalg.norm(data - weights[winners], axis=1).mean(),
         kohonen_model.errors(grid, weights / spans, data / spans)[1]), rel=1e-4)


def applied(result, source):
    return list(csv.DictReader(pnsim("apply", result.path, source).stdout.splitlines()))


@pytest.mark.parametrize("metric, order", [("euclidean", 2), ("manhattan", 1),
                                           ("chessboard", np.inf)])
def test_metrics_and_apply_find_the_winners_of_training(train, tmp_path, metric, order):
    """So coarse a format has many ties, and rounding changes many a winner."""
    dice = np.random.default_rng(2)
    data, weights = dice.random((300, 3)) * 7, dice.integers(8, size=(20, 3))
    np.savetxt(tmp_path / "init.csv", weights, delimiter=",")
    keys = {**table(tmp_path, data), "data.scale": "none", "presentations": 0, "machine.pns": 3,
            "kohonen.format": "U3.0", "kohonen.metric": metric,
            "kohonen.init": tmp_path / "init.csv"}
    result = train(SMALL, keys, ranks=2)
    distances = np.linalg.norm(np.round(data)[:, None] - weights, order, axis=2)
    winners, seconds = np.argsort(distances, axis=1, kind="stable")[:, :2].T
    assert [int(row["winner"]) for row in applied(result, keys["data.source"])] == list(winners)
    metrics = result.summary["metrics"]
    torn = np.abs(np.subtract(np.divmod(winners, 5), np.divmod(seconds, 5))).max(0) > 1
    assert (metrics["quantization_error"], metrics["topographic_error"]) == pytest.approx(
        (np.linalg.norm(data - weights[winners], axis=1).mean(), torn.mean()))


def test_a_winner_by_less_than_floats_precision_is_found(train, tmp_path):
    np.savetxt(tmp_path / "init.csv", [[60000, 1], [60000, 0]], delimiter=",")
    keys = {**table(tmp_path, [[0, 0]]), "data.scale": "none", "presentations": 0,
            "kohonen.format": "U16.0", "kohonen.map": [2], "kohonen.init": tmp_path / "init.csv"}
    assert train(SMALL, keys).summary["metrics"]["quantization_error"] == 60000


@pytest.fixture
def labelled(tmp_path):
    """A line of five nodes that is not trained. The nodes at 90 and 30 win no labelled row."""
    (tmp_path / "init.csv").write_text("0\n90\n20\n30\n100\n")
    (tmp_path / "rows.csv").write_text("x,kind\n0,a\n1,b\n2,b\n20,c\n21,a\n31,\n100,c\n")
    (tmp_path / "test.csv").write_text("x,kind\n88,c\n33,a\n3,new\n4,\n")
    return {"model": "kohonen", "presentations": 0, "machine": {"pns": 5},
            "data": {"source": "rows.csv", "test": "test.csv", "label": "kind"},
            "kohonen": {"map": [5], "init": "init.csv"}}


@pytest.mark.parametrize("ranks", [1, 3])
def test_nodes_take_the_commonest_class_or_their_nearest_nodes(train, tmp_path, labelled, ranks):
    result = train(labelled, ranks=ranks)
    assert "".join(result["data/class_names"].astype(str)[result["classes/map"]]) == "bcaac"
    metrics = result.summary["metrics"]
    assert (metrics["accuracy"], metrics["test"]["accuracy"]) == (4 / 6, 2 / 3)
    assert [row["class"] for row in applied(result, tmp_path / "test.csv")] == list("cabb")
    labelled["data"] = {"source": "rows.csv", "ignore": ["kind"]}
    unlabelled = train(labelled)
    assert unlabelled.checksum == result.checksum
    assert "accuracy" not in unlabelled.summary["metrics"]


def test_a_map_applies_without_node_classes_but_not_with_damaged_ones(train, tmp_path, labelled):
    result = train(labelled)
    with h5py.File(result.path, "r+") as file:
        file["classes/map"][0] = 3
    assert "damaged" in pnsim("apply", result.path, tmp_path / "test.csv", status=2).stderr
    with h5py.File(result.path, "r+") as file:
        del file["classes"]
    assert list(applied(result, tmp_path / "test.csv")[0]) == ["winner", "axis1", "distance"]


def test_the_trace_follows_the_winners_distance(train, tmp_path):
    keys = {**table(tmp_path, [[3, 4]]), "data.scale": "none", "presentations": 2,
            "record.trace_every": 1, "kohonen.format": "U4.12", "kohonen.map": [1],
            "kohonen.init": 0, "kohonen.rate": 0.5}
    assert train(SMALL, keys)["trace/error"][-2:].tolist() == [5, 2.5]


@pytest.mark.parametrize("rows", [[[1, 7], [2, 7], [4, 7]], [[1, 7]]])
def test_a_constant_column_or_a_single_row_gives_finite_weights(train, tmp_path, rows):
    result = train({"model": "kohonen"}, {**table(tmp_path, rows), "kohonen.format": "float"})
    assert np.isfinite(result["weights/map"]).all()
    assert result.summary["metrics"]["quantization_error"] < 1


def test_a_map_of_one_node_has_no_topographic_error(train):
    result = train(SMALL, {"kohonen.map": [1, 1], "presentations": 1})
    assert result.summary["metrics"]["topographic_error"] is None
    assert result["metrics/wins"].tolist() == [1]


def test_equal_weights_give_node_0_with_more_ranks_than_nodes(train):
    keys = {"kohonen.map": [2], "kohonen.init": 0.5, "record.winners": True, "machine.pns": 3,
            "kohonen.radius": 5}
    result = train(SMALL, keys, ranks=4)
    assert set(result["presented/winners"]) == {0}
    assert result.summary["metrics"]["nodes_never_won"] == 1
    assert_same(result, train(SMALL, keys))


@pytest.mark.parametrize("rows, columns, winner", [(11, 7, 24), (11, 7, 31), (7, 11, 38)])
def test_an_inner_hexagonal_node_has_six_neighbours(train, tmp_path, rows, columns, winner):
    first = np.zeros((rows * columns, 1))
    first[winner] = 1
    np.savetxt(tmp_path / "init.csv", first)
    keys = {**table(tmp_path, [[100]]), "data.scale": "none", "presentations": 1,
            "kohonen.format": "U8.0", "kohonen.map": [rows, columns], "kohonen.radius": 1,
            "kohonen.lattice": "hexagonal", "kohonen.init": tmp_path / "init.csv"}
    assert np.count_nonzero(train(SMALL, keys)["weights/map"]) == 7


@pytest.mark.parametrize("keys, words", [
    ({"kohonen.lattice": "hexagonal", "kohonen.map": [9]}, "two axes"),
    ({"kohonen.lattice": "hexagonal", "kohonen.map": [7, 4], "kohonen.wrap": True}, "even number"),
    ({"kohonen.rate": 7e-6}, "kohonen.rate: 7e-06 quantizes to zero"),
    ({"kohonen.map": [10 ** 9] * 3}, "at most 1e+12 nodes"),
    ({"kohonen.map": [1], "kohonen.stop.topographic_error": 0}, "one node"),
])
def test_senseless_maps_are_refused(refusal, keys, words):
    assert words in refusal(SMALL, keys)


def test_eight_bits_stall_where_sixteen_do_not(train):
    wide, narrow = (train(CONFIGS / "thesis-map-8x8.yaml", {"kohonen.format": number_format})
                    for number_format in ("U0.16", "U0.8"))
    assert "stopped moving" in narrow.stderr and "stopped moving" not in wide.stderr
    wide, narrow = wide.summary["metrics"], narrow.summary["metrics"]
    assert (wide["stalled"], narrow["stalled"]) == (0, 1)
    assert wide["quantization_error"] < narrow["quantization_error"]


def test_a_map_that_fits_its_rows_has_not_stalled(train):
    result = train({"model": "kohonen", "data": {"source": ROOT / "tests/inputs/points.csv"}})
    assert result.summary["metrics"]["stalled"] == 0 and result.stderr == ""


def test_a_rate_that_ends_at_zero_is_no_stall(train):
    result = train(SMALL, {"presentations": 50000, "kohonen.rate": {"from": 0.5, "to": 0}})
    assert result.summary["metrics"]["stalled"] == 0


def test_chance_rounding_is_unbiased_past_the_words_length(train, tmp_path):
    keys = {**table(tmp_path, [[60000] * 8]), "data.scale": "none", "presentations": 4000,
            "kohonen.format": "U16.0", "kohonen.map": [1], "kohonen.init": 0,
            "kohonen.rule": "shift", "kohonen.alpha": 18, "kohonen.rounding": "stochastic"}
    expected = 60000 * (1 - (1 - 2 ** -18) ** 4000)
    assert train(SMALL, keys)["weights/map"].mean() == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("name", ["lwta-band", "lwta-spiral", "thesis-map-chain"])
def test_the_papers_maps_use_every_node(train, name):
    assert train(CONFIGS / f"{name}.yaml")["metrics/wins"].min() > 0


def test_training_stops_at_the_first_check_that_meets_the_targets(train):
    keys = {"presentations": 5000, "kohonen.stop.quantization_error": 0.13,
            "kohonen.stop.topographic_error": 0.2, "kohonen.stop.every": 70, "machine.pns": 2}
    result = train(SMALL, keys)
    summary = result.summary
    assert summary["status"] == "converged" and summary["presentations"] % 70 == 0
    assert 70 < summary["presentations"] < 5000
    assert summary["metrics"]["quantization_error"] <= 0.13
    assert summary["metrics"]["topographic_error"] <= 0.2
    assert_same(result, train(SMALL, keys, ranks=2))
    unreachable = train(SMALL, {**keys, "kohonen.stop.quantization_error": 0}).summary
    assert (unreachable["status"], unreachable["presentations"]) == ("finished", 5000)


def test_the_record_of_winners_survives_a_resume(train, config_file, tmp_path):
    config = config_file({**SMALL, "record": {"winners": True}, "machine": {"pns": 3},
                          "kohonen": {"map": [4, 5], "delay": 4}})
    output = tmp_path / "halted.h5"
    pnsim("shell", config, input=f"step 77\nsave {output}\n")
    assert len(Result(output)["presented/winners"]) == 77
    pnsim("run", config, "-o", output, "--resume", ranks=2)
    unbroken = train(config)
    for name in ["presented/winners", "presented/inputs", "metrics/wins", "weights/map"]:
        assert Result(output)[name].tolist() == unbroken[name].tolist()


def monitored(train, folder, keys):
    """The run, and its point-to-point messages per pair of ranks as Open MPI counts them."""
    result = train(SMALL, keys, ranks=4, mpirun=[*MONITORING, folder / "seen"])
    sent = collections.Counter()
    for path in folder.glob("seen.*.prof"):
        for fields in (line.split() for line in path.read_text().splitlines()):
            if fields[:1] == ["E"]:
                sent[int(fields[1]), int(fields[2])] += int(fields[5])
    return result, sent


def test_the_chain_passes_only_between_adjacent_ranks(train, tmp_path):
    result, sent = monitored(train, tmp_path, {})
    up, down = SMALL["presentations"] + 1, SMALL["presentations"]  # positions go up once
    assert sent == {(0, 1): up, (1, 2): up, (2, 3): up, (1, 0): down, (2, 1): down, (3, 2): down}
    assert result.summary["host"]["mpi_messages"] == sum(sent.values())


@pytest.mark.parametrize("keys", [{"machine.pns": 3}, {"host.transport": "collective"},
                                  {"machine.chips": 1, "machine.pns_per_chip": 3}])
def test_a_given_machine_or_the_collective_transport_sends_no_chain(train, keys):
    real = train(SMALL, keys, ranks=3).summary
    assert real["host"]["mpi_messages"] == 0
    alone = train(SMALL, {"machine.pns": 3}).summary
    assert (real["checksum"], real["traffic"]) == (alone["checksum"], alone["traffic"])


@pytest.mark.parametrize("ranks, transport, keys", [
    (4, "auto", {"map": [63, 70], "rounding": "stochastic", "wrap": True}),
    (3, "auto", {"map": [47, 90], "lattice": "hexagonal", "rule": "gaussian", "format": "float"}),
    (2, "auto", {"map": [6, 14, 31], "rule": "shift", "metric": "manhattan", "delay": 3}),
    (3, "auto", {"map": [3500], "metric": "chessboard", "format": "U0.6", "wrap": True}),
    (4, "auto", {"map": [1500, 3], "rule": "gaussian", "rounding": "stochastic"}),
    (3, "faithful", {"map": [101, 67], "rule": "shift", "rounding": "floor"})])
def test_a_large_map_on_any_ranks_equals_the_plain_loops(train, tmp_path, ranks, transport, keys):
    rows = np.tile(clusters(300), 7)
    config = {"model": "kohonen", "presentations": 500, "kohonen": keys,
              "machine": {"pns": 50, "pns_per_chip": 2}, "record": {"snapshots": [100]}}
    data = {**table(tmp_path, np.c_[np.arange(300) % 3, rows]), "data.label": 1}
    plain = train(config, {**data, "host.isa": "plain"})
    assert_same(plain, train(config, data), but=["@config"])
    assert_same(plain, train(config, {**data, "host.transport": transport}, ranks=ranks),
                but=["@config"])
