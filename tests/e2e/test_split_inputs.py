"""With machine.split_inputs, several PNs share each node."""
import pytest

from pricing import MAP, MODELS, NETWORK, costs, price, refused

MESH = {"pns": 24, "pns_per_chip": 8, "on_chip": {"topology": "mesh", "latency": 1},
        "off_chip": {"topology": "ring"}}
FLOAT_SUMS = {**NETWORK, "backprop": {"hidden": [9], "propagation": "partial-sum",
                                      "format": "float"}}


@pytest.fixture
def digits(tmp_path):
    """A 784-128-10 network."""
    path = tmp_path / "digits.csv"
    path.write_text(",".join([*(f"x{i}" for i in range(784)), "label"]) + "\n" + "".join(
        ",".join([*(str((row * i) % 7) for i in range(784)), f"c{row}"]) + "\n"
        for row in range(10)))
    return {"model": "backprop", "presentations": 100,
            "data": {"source": str(path), "label": "label"}, "backprop": {"hidden": [128]}}


@pytest.mark.parametrize("config", [*MODELS.values(), FLOAT_SUMS], ids=[*MODELS, "float sums"])
def test_it_changes_the_price_and_never_the_weights(config, train):
    whole = train({**config, "machine": MESH})
    split = train({**config, "machine": {**MESH, "split_inputs": 2}})
    assert split.checksum == whole.checksum
    assert "slice" not in whole.summary["traffic"]
    assert split.summary["traffic"]["slice"]["bits"] > 0
    assert split.summary["cost"]["hidden_communication_cycles"] >= 0
    assert costs(price(whole.path, {"machine.split_inputs": 2})) == costs(split.summary)
    for kind, traffic in split.summary["traffic"].items():
        assert split[f"traffic/{kind}/bits_per_pn"].sum() == traffic["bits"]


def test_a_small_network_can_use_the_chiplet_preset(digits, estimate):
    whole, split = (estimate(digits, {"machine.preset": "chiplet", "machine.split_inputs": k})
                    for k in (1, 32))
    assert whole["cost"]["pn_utilisation"] < 0.04
    assert split["cost"]["pn_utilisation"] > 3 * whole["cost"]["pn_utilisation"]
    assert split["cost"]["cycles"] < whole["cost"]["cycles"] / 3
    assert split["cost"]["joules"] < whole["cost"]["joules"]
    # A PN holds 25 of a hidden node's 785 weights, and perhaps 5 of an output's 129.
    assert split["cost"]["fullest_pn_bytes"]["weights"] == 2 * (25 + 5)


def test_splitting_does_not_pay_where_every_pn_already_has_work(estimate):
    config = {**MAP, "kohonen": {"map": [24, 8]}, "machine": MESH}
    whole, split = estimate(config), estimate(config, {"machine.split_inputs": 2})
    assert split["cost"]["cycles"] > whole["cost"]["cycles"]
    assert split["cost"]["joules"] > whole["cost"]["joules"]


@pytest.mark.parametrize("k", [2, 3, 8, 24])
@pytest.mark.parametrize("placement", ["spread", "consecutive"])
def test_the_messages_are_those_of_a_placement_made_by_hand(k, placement, estimate):
    summary = estimate(NETWORK, {"machine": MESH, "backprop.accumulate": 1,
                                 "machine.placement": placement, "machine.split_inputs": k})
    sizes = [9, 7, summary["data"]["targets"]]

    def owner(total, parts, item):
        return max(part for part in range(parts) if part * total // parts <= item)

    def pn(layer, node, other, others):
        """The PN of a node that holds what belongs to one of so many other nodes."""
        cluster = (owner(sizes[layer], 24 // k, node) if placement == "spread"
                   else owner(sum(sizes), 24 // k, sum(sizes[:layer]) + node))
        return cluster * k + owner(others, min(k, others), other)

    copies = sum(pn(layer + 1, above, below, sizes[layer]) != pn(layer, below, above,
                                                                 sizes[layer + 1])
                 for layer in (0, 1) for below in range(sizes[layer])
                 for above in range(sizes[layer + 1]))
    sent = {kind: each["messages_per_presentation"] for kind, each in summary["traffic"].items()}
    assert sent["weight"] == copies
    assert sent["slice"] == (k - 1) * (sum(sizes) + sum(sizes[:2]))
    assert sent["delta"] == (k - 1) * sum(sizes) + sum(sizes[1:])
    assert sent["input"] == summary["data"]["inputs"]


@pytest.mark.parametrize("rule", ["exact", "partial-sum"])
def test_the_bound_counts_the_same_bits_in_no_more_cycles(rule, estimate):
    packet, bound = (estimate(NETWORK, {"machine": MESH, "machine.split_inputs": 4,
                                        "backprop.propagation": rule, "machine.timing": timing})
                     for timing in ("packet", "bound"))
    assert bound["bits_by_level"] == packet["bits_by_level"]
    assert bound["cost"]["cycles"] <= packet["cost"]["cycles"]


def test_each_slice_of_a_replica_reduces_its_own_sums(estimate):
    keys = {"machine": MESH, "backprop.replicas": 3}
    whole, split = estimate(NETWORK, keys), estimate(NETWORK, {**keys, "machine.split_inputs": 4})
    assert split["traffic"]["gradient"]["bits"] == whole["traffic"]["gradient"]["bits"]


def test_per_node_gives_each_slice_a_pn(estimate):
    summary = estimate(MAP, {"machine.pns": "per-node", "machine.split_inputs": 2})
    assert summary["machine"]["pns"] == 2 * 6 * 8


def test_pns_that_do_not_fall_into_clusters_are_refused(config_file):
    assert "machine.split_inputs: must divide the number of PNs, which is 24" in refused(
        "estimate", config_file({**MAP, "machine": {**MESH, "split_inputs": 5}}))


def test_the_verilog_refuses_it(train, tmp_path):
    run = train({**MAP, "machine": {"pns": 4, "split_inputs": 2}})
    assert "machine.split_inputs" in refused("export", run.path, "--verilog", "-o", tmp_path / "v")
