"""Orderings of designs that follow from where messages go."""
import json

import pytest

from harness import pnsim, settings

NETWORK = {"model": "backprop", "presentations": 640, "data": {"source": "characters"},
           "backprop": {"hidden": [128]}}


def on_replicas(chips, topology, pns_per_chip=1, latency=1, **backprop):
    """There are 64 replicas of one or more PNs, and a link between chips is the narrowest."""
    return {"backprop.replicas": 64, "backprop.accumulate": 64, "machine.chips": chips,
            "machine.pns_per_chip": pns_per_chip, "machine.on_chip.topology": "mesh",
            "machine.off_chip": {"topology": topology, "latency": latency, "width": 8},
            **{f"backprop.{key}": value for key, value in backprop.items()}}


def reduce_cycles(summary):
    return summary["cost"]["phases"]["all_reduce"]["cycles"]


def test_signs_take_fewer_bits_and_cycles_than_exact_sums_on_64_replicas(estimate):
    exact, sign = (estimate(NETWORK, on_replicas(64, "mesh", gradient=rule))
                   for rule in ("exact", "sign"))
    assert sign["traffic"]["gradient"]["bits"] < exact["traffic"]["gradient"]["bits"] / 10
    assert reduce_cycles(sign) < reduce_cycles(exact)


@pytest.mark.parametrize("topology", ["chain", "mesh"])
def test_trees_use_only_links_between_neighbours_and_so_beat_a_ring(estimate, topology):
    ring, tree = (estimate(NETWORK, on_replicas(64, topology, 4, all_reduce=kind))
                  for kind in ("ring", "tree"))
    assert tree["traffic"]["gradient"]["off_chip_bits"] == tree["traffic"]["gradient"]["bits"]
    assert reduce_cycles(tree) < 0.6 * reduce_cycles(ring)


def test_trees_add_up_the_replicas_of_a_chip_before_they_leave_it(estimate):
    sent = estimate(NETWORK, on_replicas(8, "chain", 8, all_reduce="tree"))["traffic"]["gradient"]
    assert sent["off_chip_bits"] * 63 == sent["bits"] * 7


@pytest.mark.parametrize("kind", ["tree", "halving"])
def test_over_a_switch_few_rounds_load_no_link_more_than_a_ring_and_save_latency(estimate, kind):
    ours, ring = (estimate(NETWORK, on_replicas(64, "crossbar", 1, 10000, all_reduce=way))
                  for way in (kind, "ring"))
    assert (ours["traffic"]["gradient"]["busiest_link_bits"] <
            1.05 * ring["traffic"]["gradient"]["busiest_link_bits"])
    assert reduce_cycles(ours) < 0.2 * reduce_cycles(ring)


def link_bits(summary, kind):
    return sum(summary["bits_by_level"][kind].values())


def test_inputs_reach_only_the_pns_that_use_them(estimate):
    """The 128 hidden nodes lie on one PN in 32, and the outputs on still fewer."""
    summary = estimate(NETWORK, {"machine.preset": "chiplet"})
    hops = {kind: link_bits(summary, kind) / summary["traffic"][kind]["bits"]
            for kind in ("input", "target")}
    assert 128 < hops["input"] < 4095 / 4
    assert hops["target"] < hops["input"]


def test_a_chip_without_users_gets_no_inputs(estimate):
    """Four chips in a line hold the hidden layer, and a fifth the outputs."""
    summary = estimate(NETWORK, {"machine.pns": "per-node", "machine.pns_per_chip": 32,
                                 "machine.off_chip.topology": "chain"})
    for kind, links in ("input", 3), ("target", 4):
        assert summary["traffic"][kind]["off_chip_bits"] == links * summary["traffic"][kind]["bits"]


@pytest.mark.parametrize("replicas", [1, 2])
@pytest.mark.parametrize("winner", ["central", ["chain", "central"], ["central", "chain"]])
def test_a_winner_is_broadcast_only_to_the_pns_with_nodes(estimate, winner, replicas):
    """A replica has four chips, of which two nodes leave two idle. The other legs are alike."""
    def hops(nodes):
        summary = estimate(
            {"presentations": 8, "data": {"source": "square"},
             "kohonen": {"map": [nodes], "winner": winner, "training": "batch", "batch": 4,
                         "replicas": replicas}},
            {"machine.pns": 32 * replicas, "machine.pns_per_chip": 8,
             "machine.on_chip.topology": "chain", "machine.off_chip.topology": "chain"})
        sent = summary["traffic"]["winner"]
        return link_bits(summary, "winner") * sent["messages"] // sent["bits"] / 8
    assert hops(2) < hops(4) <= hops(32)


def test_an_idle_chip_is_not_told_the_winner(estimate):
    """Four chips share a switch. Two nodes lie on the second and the fourth."""
    def crossings(nodes):
        summary = estimate(
            {"presentations": 1, "data": {"source": "square"},
             "kohonen": {"map": [nodes], "winner": "central"}},
            {"machine": {"pns": 12, "pns_per_chip": 3, "off_chip": {"topology": "crossbar"}}})
        sent = summary["traffic"]["winner"]
        return sent["off_chip_bits"] * sent["messages"] // sent["bits"]
    reports = 9 * 2
    assert (crossings(2), crossings(12)) == (reports + 1 + 2, reports + 1 + 3)


@pytest.mark.parametrize("task", ["training", "inference"])
def test_a_category_network_feeds_only_the_chips_that_get_prototypes(train, task):
    config = {"model": "category", "presentations": 40, "data": {"source": "characters"},
              "machine": {"chips": 32, "pns_per_chip": 4, "task": task,
                          "off_chip": {"topology": "chain"}}}
    summary = train(config).summary
    links = (summary["metrics"]["prototypes"] - 1) // 4
    assert 0 < links < 31
    for kind in ("input", "target", "allocation") if task == "training" else ("input",):
        assert summary["traffic"][kind]["off_chip_bits"] == links * summary["traffic"][kind]["bits"]


def test_further_sequencers_save_traffic_and_cost_area(estimate):
    one, four = (estimate({"model": "backprop", "presentations": 64,
                           "data": {"source": "characters"},
                           "backprop": {"replicas": 4, "accumulate": 16}},
                          {"machine": {"pns": 16, "pns_per_chip": 4, "sequencers": count}})
                 for count in (1, 4))
    assert four["traffic"]["input"]["off_chip_bits"] < one["traffic"]["input"]["off_chip_bits"]
    for part in ("control", "transceiver"):
        assert four["cost"]["components"][part]["mm2"] > one["cost"]["components"][part]["mm2"]


@pytest.mark.parametrize("pns_per_chip", [1, 4])
def test_every_row_enters_at_a_sequencer(estimate, pns_per_chip):
    """A replica's rows cross the links of a chain from its sequencer's chip to its own."""
    runs = [estimate(NETWORK, {**on_replicas(64, "chain", pns_per_chip), "machine.sequencers": n})
            for n in (1, 4, 64)]
    alone = estimate(NETWORK, {"machine.pns": 1})["traffic"]["input"]
    for summary, mean_links in zip(runs, (63 / 2, 15 / 2, 0)):
        assert summary["traffic"]["input"]["messages"] == alone["messages"]
        assert summary["traffic"]["input"]["off_chip_bits"] == mean_links * alone["bits"]
    assert runs[0]["cost"]["joules"] > runs[1]["cost"]["joules"] > runs[2]["cost"]["joules"]


def test_replicas_wait_for_a_sequencer_that_they_share(estimate):
    keys = {**on_replicas(64, "mesh", 4), "machine.lanes": 64, "backprop.accumulate": 640}
    one, many = (estimate(NETWORK, {**keys, "machine.sequencers": n})["cost"] for n in (1, 64))
    assert one["cycles"] > many["cycles"]


def test_a_trace_names_the_users_of_a_multicast(tmp_path):
    def price(destination, status=0):
        (tmp_path / "trace.csv").write_text(f"step,source,destination,bits\n0,4,{destination},8\n")
        return pnsim("price", tmp_path / "trace.csv", "--json", status=status,
                     *settings({"machine.pns": 10, "machine.on_chip.topology": "chain"}))
    assert json.loads(price("3+6..7").stdout)["levels"]["chip"]["bits"] == 8 * 4
    assert "there is no PN 10" in price("3+8..11", 2).stderr
    for wrong in "3+", "7..6", "3+x", "1...2":
        assert "a list such as" in price(wrong, 2).stderr


@pytest.mark.parametrize("placement", ["spread", "tiles"])
@pytest.mark.parametrize("fewer, more", [(16383, 16384), (23 * 256, 24 * 256)])
def test_a_machine_that_fills_no_square_is_little_slower(estimate, placement, fewer, more):
    config = {"data": {"source": "square"}, "kohonen": {"map": [1024, 1024], "winner": "grid"},
              "machine": {"preset": "chiplet", "placement": placement}}
    odd, even = (estimate(config, {"machine.pns": pns})["cost"] for pns in (fewer, more))
    assert odd["cycles"] < 1.25 * even["cycles"]
    assert odd["winner_search"]["cycles"] < 1.25 * even["winner_search"]["cycles"]
