"""machine.task: inference prices the use of the trained network."""
import json

import pytest

from harness import Result, assert_same, pnsim
from interruptions import checkpoint
from pricing import CATEGORY, CHARACTERS, MAP, MODELS, NETWORK, SIGN, costs, price, refused

MESH = {"pns": 8, "pns_per_chip": 4, "on_chip": {"topology": "mesh", "latency": 1},
        "off_chip": {"topology": "ring", "latency": 300}}
SERVING = {**MESH, "task": "inference"}
NEEDED = {"total", "weights", "activations", "inputs", "thresholds", "classes"}


@pytest.mark.parametrize("config", MODELS.values(), ids=MODELS)
def test_it_prices_one_pass_on_a_machine_that_does_not_learn(config, train):
    learning, serving = train({**config, "machine": MESH}), train({**config, "machine": SERVING})
    assert serving.checksum == learning.checksum
    summary, cost = serving.summary, serving.summary["cost"]
    rows = summary["data"]["rows"]
    assert cost["rows"] == rows
    assert summary["traffic"]["input"]["messages"] == (
        rows * learning.summary["traffic"]["input"]["messages_per_presentation"])
    assert set(cost["phases"]) <= {"reset", "distance", "search", "forward", "match", "vote"}
    assert set(cost["fullest_pn_bytes"]) <= NEEDED
    assert (cost["fullest_pn_bytes"]["weights"]
            == learning.summary["cost"]["fullest_pn_bytes"]["weights"])
    assert cost["area_mm2"] <= learning.summary["cost"]["area_mm2"]
    assert cost["seconds"] == pytest.approx(
        cost["latency_seconds"] + (rows - 1) / cost["rows_per_second"])
    assert cost["latency_seconds"] > 1 / cost["rows_per_second"]
    assert costs(price(learning.path, {"machine.task": "inference"})) == costs(summary)
    assert costs(price(serving.path, {"machine.task": "training"})) == costs(learning.summary)


@pytest.mark.parametrize("config", [MAP, SIGN])
def test_an_estimate_equals_a_run_of_any_length(config, train, estimate):
    config = {**config, "machine": SERVING}
    assert costs(estimate(config, {"presentations": 7})) == costs(train(config).summary)


@pytest.mark.parametrize("config, keys", [
    (MAP, {"kohonen": {"delay": 5, "grid_distance": "euclidean", "rule": "shift"}}),
    (NETWORK, {"backprop": {"momentum": 0, "propagation": "threshold", "accumulate": 1}})])
@pytest.mark.parametrize("number_format", ["float", "Q3.12"])
def test_the_way_of_learning_leaves_the_price_alone(config, keys, number_format, estimate):
    base = {"machine": SERVING, f"{config.get('model', 'kohonen')}.format": number_format}
    assert costs(estimate(config, base, keys)) == costs(estimate(config, base))


def test_slow_links_lengthen_the_latency_but_leave_the_rate(estimate):
    near, far = (estimate({**NETWORK, "machine": SERVING}, {"machine.off_chip.latency": latency})
                 for latency in (1, 100))
    assert far["cost"]["latency_seconds"] > near["cost"]["latency_seconds"]
    assert far["cost"]["rows_per_second"] == near["cost"]["rows_per_second"]


def test_two_replicas_serve_twice_the_rows(estimate):
    keys = {"backprop.accumulate": 2, "machine": {"task": "inference", "pns_per_chip": 1}}
    one, two = (estimate(NETWORK, {**keys, "backprop.replicas": count, "machine.pns": count,
                                   "machine.sequencers": count}) for count in (1, 2))
    assert two["cost"]["rows_per_second"] == 2 * one["cost"]["rows_per_second"]


@pytest.mark.parametrize("split", [1, 2])
def test_a_category_network_has_the_size_at_which_training_ended(split, train):
    machine = {"task": "inference", "pns": split, "split_inputs": split}
    small, large = (train({**CATEGORY, "presentations": count, "machine": machine})
                    for count in (10, 150))
    sizes = [len(run["weights/classes"]) for run in (small, large)]
    held = [run.summary["cost"]["fullest_pn_bytes"]["weights"] for run in (small, large)]
    assert sizes[0] < sizes[1]
    assert held[1] / held[0] == pytest.approx(sizes[1] / sizes[0], rel=0.01)
    assert large.summary["cost"]["rows_per_second"] < small.summary["cost"]["rows_per_second"]


def test_a_category_network_gets_the_reuse_that_suits_its_final_size(train):
    """Each run could make a prototype for every row, but the first has room for only a few."""
    config = {"model": "category", "data": {"source": "characters", "scale": "none"},
              "category": {"format": "float"},
              "machine": {"preset": "chiplet", "memory_bytes": "unlimited", "fused": False,
                          "task": "inference", "pns": 4}}
    small, large = (train(config, keys).summary
                    for keys in ({"category.prototypes_per_pn": 2}, {}))
    assert small["machine"]["reuse"] == 1 < large["machine"]["reuse"]
    told = train(config, {"machine.reuse": large["machine"]["reuse"]}).summary
    assert large["cost"]["cycles"] == pytest.approx(told["cost"]["cycles"], rel=0.01)


@pytest.mark.parametrize("config", [SIGN, CATEGORY], ids=["sign", "category"])
def test_a_resumed_run_has_the_same_price(config, train, config_file, tmp_path):
    config, output = {**config, "machine": SERVING}, tmp_path / "resumed.h5"
    path = config_file(config)
    checkpoint(path, output)
    pnsim("run", path, "-o", output, "--resume")
    assert_same(Result(output), train(config))


def test_one_sweep_and_one_query_find_the_cheapest_chip(config_file, tmp_path):
    config = {"model": "backprop", "presentations": 4000, "data": CHARACTERS,
              "backprop": {"hidden": [16], "stop": {"accuracy": 0.85}},
              "machine": {"task": "inference", "pns": 1},
              "study": {"vary": {"backprop.format": ["float", "Q3.12", "Q3.1"],
                                 "backprop.propagation": ["exact", "mirror"],
                                 "machine.pns": [1, 16]}}}
    path = tmp_path / "serve.h5"
    pnsim("sweep", config_file(config), "-o", path)

    def query(*options):
        return json.loads(pnsim("show", path, "--sort", "per_presentation.joules", "--json",
                                *options).stdout)
    [best] = query("--where", "accuracy >= 85%", "--top", "1")
    assert best["keys"]["backprop.format"] == "Q3.12"
    assert best["presentations"] < 4000
    assert best["cost"]["rows_per_second"] > 0


def test_the_exports_of_a_machine_refuse_it(train, tmp_path):
    run = train({**MAP, "machine": {"pns": 4, "task": "inference"}})
    assert "machine.task" in refused("export", run.path, "--verilog", "-o", tmp_path / "v")
    assert "machine.task" in refused("export", run.path, "--messages", "-o", tmp_path / "m.csv")


@pytest.mark.parametrize("search", ["tree", "chain", ["tree", "chain"], ["chain", "tree"]])
def test_replicas_are_priced_on_any_chips(config_file, search):
    config = {"kohonen": {"training": "batch", "winner": search},
              "machine": {"task": "inference", "pns": 16}}
    rows = json.loads(pnsim("estimate", config_file(config), "--json", "--vary",
                            "kohonen.replicas=1,2,4", "--vary", "machine.pns_per_chip=2,4,8",
                            "--vary", "machine.off_chip.topology=tree,chain").stdout)
    assert [row["cost"]["cycles"] > 0 for row in rows] == [True] * 18
