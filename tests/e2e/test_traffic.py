"""Orderings of designs that follow from where messages go."""
import json

import pytest

from harness import pnsim, settings

NETWORK = {"model": "backprop", "presentations": 640, "data": {"source": "characters"},
           "backprop": {"hidden": [128]}}


@pytest.fixture
def estimate(config_file):
    def estimate(config, keys):
        return json.loads(pnsim("estimate", config_file(config), "--json", *settings(keys)).stdout)
    return estimate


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
