"""Prices as users get them, from `pnsim run` and `pnsim estimate`."""
import pytest

from harness import CONFIGS, ROOT, Result, assert_same, pnsim
from interruptions import checkpoint

CHARACTERS = CONFIGS / "backprop-characters.yaml"
MESHES = {"pns": 12, "pns_per_chip": 3, "on_chip": {"topology": "ring", "latency": 1},
          "off_chip": {"topology": "mesh"}}
MAP = {"presentations": 300, "data": {"source": "square", "rows": 50},
       "kohonen": {"map": [5, 6], "winner": "grid", "delay": 1}, "machine": MESHES}
NETWORK = {"model": "backprop", "presentations": 300, "data": {"source": "characters"},
           "backprop": {"hidden": [9, 7], "accumulate": 7}, "machine": MESHES}
THRESHOLD = {**NETWORK, "backprop": {"hidden": [9, 7], "propagation": "threshold",
                                     "threshold": 0.01}}
CATEGORY = {"model": "category", "data": {"source": "characters"}, "machine": MESHES}


@pytest.mark.parametrize("config", [MAP, NETWORK])
def test_an_estimate_equals_a_run(config, train, estimate):
    ran, estimated = train(config).summary, estimate(config)
    assert ran["cost"]["cycles"] > 0
    for group in "machine", "traffic", "cost":
        assert estimated[group] == ran[group]


def test_lanes_that_wait_for_their_ports_hide_nothing(estimate):
    links = {"topology": "fat-tree", "latency": 4, "width": 4}
    cost = estimate(NETWORK, {"backprop.hidden": [20], "machine": {
        "pns": 12, "pns_per_chip": 12, "lanes": 4, "fused": True, "on_chip": links}})["cost"]
    hidden = [kind["hidden_cycles"] for kind in cost["kinds"].values()]
    assert min(hidden) == 0 and sum(hidden) == cost["hidden_communication_cycles"]


def test_a_link_is_busy_for_at_most_its_whole_step(estimate):
    """The inputs are sent ahead, so the step is not billed for their latency."""
    machine = {"pns": 8, "pns_per_chip": 1, "timing": "bound", "lanes": 16, "split_inputs": 2,
               "off_chip": {"topology": "chain", "latency": 10, "width": 1}, "fused": False}
    forward = estimate(NETWORK, {"machine": machine})["cost"]["phases"]["forward"]
    assert (forward["limited_by"], forward["busy_share"]) == ("bandwidth", 1)


def test_an_estimate_names_what_it_cannot_see(estimate):
    assert "data_dependent_phases" not in estimate(NETWORK)["cost"]
    assert estimate(THRESHOLD)["cost"]["data_dependent_phases"] == "propagate"


def test_a_setup_that_takes_no_cycles_keeps_no_link_busy(train):
    result = train({"model": "backprop", "presentations": 0, "data": {"source": "characters"},
                    "backprop": {"hidden": [9], "propagation": "threshold"},
                    "machine": {"pns": 36, "pns_per_chip": 4}})
    assert result["levels/board/link_bits"] > 0
    assert result["levels/board/link_utilisation"] == 0


SHORTLIST = {"presentations": 100, "data": {"source": "uniform", "dims": 32, "rows": 1000},
             "kohonen": {"map": [16, 16], "shortlist": {"block": 2}, "winner": "grid"}}


@pytest.mark.parametrize("config, machine, links", [
    (CATEGORY, {"pns": 8, "pns_per_chip": 1, "split_inputs": 2}, {"topology": "bus", "width": 2}),
    (CATEGORY, {"pns": 16, "pns_per_chip": 1, "split_inputs": 2, "timing": "bound"},
     {"topology": "ring", "width": 8, "latency": 4}),
    (SHORTLIST, {"pns": 4, "pns_per_chip": 2}, {"topology": "bus", "width": 1, "latency": 0})])
def test_rows_in_flight_go_no_faster_than_their_busiest_link(train, config, machine, links):
    machine = {**machine, "task": "inference", "lanes": 64, "off_chip": links}
    result = train({**config, "presentations": 60, "machine": machine})
    assert 0.9 < result["levels/board/link_utilisation"].max() <= 1


@pytest.mark.parametrize("config, kind", [(MAP, "winner"), (THRESHOLD, "weight"),
                                          (CATEGORY, "vote")])
def test_reports_add_up_and_ignore_the_ranks(config, kind, train):
    result = train(config)
    summary = result.summary
    cost = summary["cost"]
    assert summary["traffic"][kind]["off_chip_bits"] > 0
    for name, totals in summary["traffic"].items():
        assert result[f"traffic/{name}/messages_per_pn"].sum() == totals["messages"]
        assert result[f"traffic/{name}/bits_per_pn"].sum() == totals["bits"]
        assert result[f"traffic/{name}/bits_per_link"].sum() == totals["off_chip_bits"]
    assert sum(phase["cycles"] for phase in cost["phases"].values()) == cost["cycles"]
    assert sum(each["cycles"] for each in cost["kinds"].values()) == cost["communication_cycles"]
    assert result["cost/memory_per_pn/total"].max() == cost["fullest_pn_bytes"]["total"]
    assert_same(result, train(config, ranks=3))


@pytest.mark.slow
def test_presets_change_the_price_and_not_the_weights(train):
    config = {**THRESHOLD, "machine": {}}
    results = [train(config, {"machine.preset": path.stem})
               for path in (ROOT / "configs" / "machines").glob("*.yaml")]
    assert len({result.checksum for result in results}) == 1
    assert len({result.summary["cost"]["cycles"] for result in results}) == len(results) > 1


def test_threshold_saves_a_cycle_for_each_hidden_to_output_weight(train):
    keys = {"machine.preset": "thesis", "presentations": 3000}
    exact, threshold = (train(CHARACTERS, {**keys, "backprop.propagation": rule}).summary["cost"]
                        ["per_presentation"]["cycles"] for rule in ("exact", "threshold"))
    assert exact - threshold == pytest.approx(30 * 26, abs=5)


def test_a_billion_nodes_on_a_million_pns_are_counted_exactly(estimate):
    summary = estimate(MAP, {"kohonen.map": [25000, 40000], "kohonen.winner": "chain",
                             "machine.pns": 10**6, "machine.pns_per_chip": 1000,
                             "presentations": 10**9})
    assert summary["traffic"]["winner"]["messages"] == 2 * (10**6 - 1) * 10**9
    assert summary["cost"]["fullest_pn_bytes"]["weights"] == 1000 * 2 * 2


@pytest.mark.parametrize("config, cause", [(NETWORK, "needs"), (CATEGORY, "room for 3 prototypes")])
def test_too_little_memory_is_refused_on_every_rank(config, cause, refusal):
    message = refusal(config, {"machine.memory_bytes": 500}, ranks=2)
    assert "machine.memory_bytes" in message and cause in message


@pytest.mark.slow
def test_a_checkpoint_of_a_very_large_machine_holds_nothing_per_pn(config_file, tmp_path):
    """Those arrays took ten seconds to write at 3e7 PNs, while the job waited to stop."""
    config = config_file({**MAP, "presentations": 10**12, "machine": {"pns": 2**21}})
    assert checkpoint(config, tmp_path / "run.h5").returncode == 3
    result = Result(tmp_path / "run.h5")
    assert [name for name in result.contents() if "per_pn" in name] == []
    assert result.summary["traffic"]["winner"]["messages"] > 0
    pnsim("plot", result.path, "-o", tmp_path / "run.html")
