"""A result's figures by class, by chip and by step."""
import csv

import h5py
import numpy as np
import pytest

from harness import pnsim

MAP = {"presentations": 50, "data": {"source": "square", "rows": 30}, "kohonen": {"map": [6, 6]}}
NETWORK = {"model": "backprop", "presentations": 40, "data": {"source": "arm", "rows": 10},
           "backprop": {"hidden": [6, 6], "epsilon": 0, "propagation": "sign", "accumulate": 2}}


@pytest.mark.parametrize("model, ranks", [("kohonen", 2), ("backprop", 1), ("category", 1)])
def test_a_confusion_matrix_counts_the_answers_of_apply(train, tmp_path, model, ranks):
    draw = np.random.default_rng(1)
    for name in "train", "test":
        (tmp_path / f"{name}.csv").write_text("x,y,kind\n" + "".join(
            f"{draw.normal(row % 3):.3f},{draw.normal():.3f},k{row % 3}\n" for row in range(60)))
    run = train({"model": model, "presentations": 300, "machine": {"pns": 2},
                 "record": {"evaluate_every": 100},
                 "data": {"source": "train.csv", "test": "test.csv", "label": "kind"}}, ranks=ranks)
    for name, group in ("train", "metrics"), ("test", "metrics/test"):
        answers = pnsim("apply", run.path, tmp_path / f"{name}.csv").stdout.splitlines()
        expected = np.zeros((3, 4), int)
        for row, answer in enumerate(csv.DictReader(answers)):
            is_given = answer.get("verdict", "identified") == "identified"
            expected[row % 3, int(answer["class"][1]) if is_given else 3] += 1
        assert run[f"{group}/confusion"].tolist() == expected.tolist()
        assert run[f"{group}/recall"].tolist() == (expected.diagonal() / 20).tolist()


def test_a_chip_is_charged_for_its_own_nodes_and_links(train):
    """The layers have 6, 6 and 32 nodes, one per PN, so no chip holds two layers."""
    machine = {"pns": 44, "pns_per_chip": 6, "placement": "consecutive"}
    free, dear = (train({**NETWORK, "machine": {**machine, "off_chip": {
        "topology": "chain", "pj_per_bit": price}}}) for price in (0, 100))
    senders, bits = dear["levels/board/link_ends"][:, 0], dear["levels/board/link_bits"]
    np.testing.assert_allclose(dear["cost/joules_per_chip"] - free["cost/joules_per_chip"],
                               np.bincount(senders, bits) * 100e-12, rtol=1e-6)
    cost, load = free.summary["cost"], free["cost/utilisation_per_chip"]
    assert np.average(load, weights=[6] * 7 + [2]) == pytest.approx(cost["pn_utilisation"])
    assert load[0] > load[1]  # its nodes have 41 weights, not 7
    assert list(load[3:]) == pytest.approx([load[2]] * 5)
    assert free["cost/joules_per_chip"].sum() == pytest.approx(cost["joules"])


@pytest.mark.parametrize("level", [{"topology": "chain"}, {"topology": "mesh", "shape": [3, 4]}])
def test_linked_chips_are_neighbours_on_the_floor_plan(train, level):
    run = train({**MAP, "machine": {"pns": 36, "levels": [
        {"name": "chip", "size": 1}, {"name": "package", "size": 12, **level}, {"name": "board"}]}})
    places, ends = run["machine/chip_places"], run["levels/package/link_ends"]
    assert len(np.unique(places, axis=0)) == 36
    assert set(np.abs(places[ends[:, 0]] - places[ends[:, 1]]).sum(axis=1)) == {1}


@pytest.mark.parametrize("config, keys", [
    (MAP, {}), (MAP, {"kohonen.delay": 2}), (NETWORK, {}),
    ({"model": "category", "data": {"source": "characters"}}, {})])
def test_the_timeline_fills_the_mean_presentation(train, config, keys):
    run = train({**config, "machine": {"pns": 6, "pns_per_chip": 2}}, keys)
    with h5py.File(run.path) as file:
        steps = np.array(sorted(tuple(step) for phase in file["cost/timeline"].values()
                                for kind in phase.values() for step in kind[()]))
    starts, working, ends = steps[:, :3].T
    each = run.summary["cost"]["per_presentation"]
    assert [0, *ends] == pytest.approx([*starts, each["cycles"]])
    assert (working - starts).sum() == pytest.approx(each["communication_cycles"])
