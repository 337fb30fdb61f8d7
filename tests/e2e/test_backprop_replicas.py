"""Replicas of a network: their arithmetic, their ranks, their checkpoints and their refusals."""
import numpy as np
import pytest

import backprop_model as model
from harness import Result, assert_same, messages, pnsim, settings
from interruptions import MODELS, checkpoint
from test_backprop import CHARACTERS, layers_of, random_layers, table_config
from test_backprop_ranks import DEEP, assert_alike, backprop

RULES = [{"gradient": "exact"}, {"gradient": "sign"}, {"gradient": "top-k"},
         {"gradient": "sign", "stripes": False},
         {"gradient": "top-k", "top_k": 5}, {"gradient": "threshold", "gradient_threshold": 0.01}]
STRIPES = {"gradient": "sign"}
SIZES = [70, 19, 5, 3]


@pytest.fixture
def table(tmp_path):
    """A config, and its first weights, inputs and targets as raw integers."""
    rng = np.random.default_rng(4)
    inputs, targets = rng.integers(0, 4, (11, 70)) * 64, rng.integers(26, 230, (11, 3))
    layers = [layer / 2 for layer in random_layers(rng, SIZES)]
    config = table_config(tmp_path, inputs / 256, targets / 256, layers, guard_bits=0)
    return config, [(layer * 4096).astype(np.int64) for layer in layers], inputs, targets


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_fixed_point_follows_the_manual(train, table, rule):
    config, *data = table
    keys = {"replicas": 3, "accumulate": 6, "rate": 0.75, "momentum": 0.5, **rule}
    result = train(config, {"presentations": 64, **backprop(**keys)})
    layers, sums, _, stripes = model.train(*data, 64, **keys)
    for number, (weights, held) in enumerate(zip(layers, sums), 1):
        assert np.array_equal(result[f"weights/layer{number}"], weights)
        stored = held.sum(axis=0) if rule["gradient"] == "exact" else np.vstack(held)
        assert stored.any() and np.array_equal(result[f"state/sums/layer{number}"], stored)
        if rule == STRIPES:
            assert stripes[number - 1].any()
            assert np.array_equal(result[f"state/stripes/layer{number}"], stripes[number - 1])


@pytest.mark.parametrize("kind", ["ring", "tree", "halving"])
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_the_bits_are_those_of_the_manual(train, table, rule, kind):
    config, *data = table
    keys = {"replicas": 3, "accumulate": 6, "rate": 0.75, "momentum": 0.5, **rule}
    result = train(config, {"presentations": 64, "machine.pns": 3,
                            **backprop(all_reduce=kind, **keys)})
    groups, replicas, width, bits = 10, 3, 8 + 8 + 8 + 3, 0
    for (nodes, weights), values in zip(map(np.shape, data[0]), model.train(*data, 64, **keys)[2]):
        sparse = width + (weights - 1).bit_length()
        chosen = rule.get("top_k", -(-weights // 16))
        bits += (replicas - 1) * {
            "exact": groups * nodes * 2 * weights * width,
            "sign": groups * nodes * (2 if rule == STRIPES else replicas) * (weights + width),
            "top-k": groups * nodes * replicas * chosen * sparse,
            "threshold": values * sparse}[rule["gradient"]]
    assert result.summary["traffic"]["gradient"]["bits"] == bits > 0


def test_a_pipeline_trades_memory_for_time_and_keeps_the_weights(train):
    keys = {**backprop(replicas=2, accumulate=16), "presentations": 64}
    plain, piped = (train(CHARACTERS, {**keys, "backprop.pipeline": flag}).summary
                    for flag in (False, True))
    assert piped["checksum"] == plain["checksum"]
    assert piped["traffic"]["activation"]["bits"] == plain["traffic"]["activation"]["bits"]
    assert piped["cost"]["cycles"] < plain["cost"]["cycles"]
    assert "activations" in str(piped) and "activations" not in str(plain)


@pytest.mark.parametrize("rule", ["sign", "threshold", "top-k"])
def test_each_rule_learns_the_characters_with_its_defaults(train, rule):
    summary = train(CHARACTERS, {**backprop(replicas=4, accumulate=8, gradient=rule),
                                 "machine.pns": 4, "presentations": 12000}).summary
    assert summary["metrics"]["accuracy"] >= 0.95
    assert "held_back" in str(summary)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_floats_are_chosen_and_added_as_the_manual_says(train, table, rule):
    """A group's last row teaches nothing, so a run that ends before it shows every sum."""
    keys = backprop(format="float", replicas=4, accumulate=8, momentum=0, **rule,
                    rate={0: 0, 8: 0.75, 15: 0})
    before, after = (train(table[0], {"presentations": count, **keys}) for count in (15, 16))
    for number, (old, new) in enumerate(zip(layers_of(before, 3), layers_of(after, 3)), 1):
        sums = before[f"state/sums/layer{number}"].reshape(4, *old.shape)
        sent = [model.sent(own, rule["gradient"], 0.01, rule.get("top_k")) for own in sums]
        total = sent[0] + sent[1] + sent[2] + sent[3]
        if rule == STRIPES:
            signs = model.sent(total, "sign", None, None)
            assert np.array_equal(after[f"state/stripes/layer{number}"], total - signs)
            total = signs
        assert np.array_equal(new, old + total)
        assert np.array_equal(after[f"state/sums/layer{number}"], np.vstack(sums - sent))


@pytest.mark.parametrize("rule", ["exact", "sign", "threshold", "mirror", "partial-sum", "random"])
def test_exact_integer_gradients_give_the_weights_of_one_copy(train, rule):
    keys = {**backprop(propagation=rule, accumulate=14, rounding="stochastic", noise_bits=1),
            "machine.pns": 14}
    one, many = train(DEEP, keys), train(DEEP, {**keys, **backprop(replicas=7, all_reduce="tree")})
    ours, theirs = one.contents(), many.contents()
    learned = [name for name in ours if name.startswith(("weights/", "trace/error", "state/sums/",
                                                         "state/momentum/", "state/copies/"))]
    assert "trace/error" in learned
    assert [name for name in learned if ours[name] != theirs[name]] == []


@pytest.mark.parametrize("ranks, keys", [
    (3, backprop(propagation="mirror", rounding="stochastic", hidden=[700, 90])),
    (5, backprop(all_reduce="tree", propagation="sign", hidden=[300, 40])),
    (4, backprop(replicas=2, propagation="threshold", gradient="threshold")),
    (4, backprop(replicas=2, format="float", propagation="partial-sum")),
    (4, backprop(format="float", hidden=[700, 30])),
    (5, backprop(format="float", all_reduce="tree")),
    # Each tree carries several pieces, and on three ranks both use one link.
    *((ranks, {**backprop(all_reduce="tree", hidden=[200, 200], **keys), "presentations": 30})
      for ranks, keys in [(2, {}), (3, {}), (7, {}), (6, {"format": "float"}),
                          (7, {"gradient": "threshold", "gradient_threshold": 0})]),
    (3, backprop(format="float", gradient="sign", propagation="mirror")),
    (5, backprop(gradient="sign", all_reduce="halving")),
    (3, backprop(all_reduce="halving", hidden=[300, 40])),
    (2, backprop(gradient="sign", stripes=False)),
    # Several bands of nodes, in several pieces each.
    (4, {**backprop(gradient="top-k", top_k=150, all_reduce="tree", hidden=[400, 400]),
         "presentations": 30}),
    (3, {**backprop(gradient="threshold", gradient_threshold=0, hidden=[400, 400]),
         "presentations": 30}),
    pytest.param(2, {**backprop(gradient="sign", replicas=1024, accumulate=1024, hidden=[600]),
                     "machine.pns": 1024, "presentations": 2048}, marks=pytest.mark.slow),
    # Some ranks have no nodes of a layer, and some have no PN.
    (6, {**backprop(replicas=2, gradient="sign", pipeline=True), "machine.pns": 4,
         "machine.placement": "consecutive"}),
])
def test_neither_ranks_nor_instruction_set_change_anything(train, ranks, keys):
    keys = {**backprop(replicas=7, accumulate=14), "machine.pns": 14, "presentations": 53, **keys}
    assert_alike(train(DEEP, {**keys, "host.isa": "plain"}), train(DEEP, keys, ranks=ranks))


@pytest.mark.parametrize("config, epsilon", [(CHARACTERS, 0.85), (DEEP, 0.7)], ids=["epoch", "arm"])
def test_replicas_converge_when_one_copy_does(train, config, epsilon):
    keys = {**backprop(accumulate=9, epsilon=epsilon), "machine.pns": 3, "presentations": 50000}
    one, many = train(config, keys), train(config, {**keys, "backprop.replicas": 3}, ranks=3)
    assert one.summary["status"] == many.summary["status"] == "converged"
    assert one.summary["presentations"] == many.summary["presentations"] > 10
    assert one.checksum == many.checksum


@pytest.mark.parametrize("before, after, keys", [
    (3, 2, {}), pytest.param(6, 2, {"gradient": "sign"}, marks=pytest.mark.slow),
    pytest.param(1, 6, {"gradient": "threshold"}, marks=pytest.mark.slow),
    (2, 3, {"format": "float", "noise_bits": 0})])
def test_a_checkpoint_within_a_group_resumes_on_other_ranks(train, config_file, tmp_path, before,
                                                            after, keys):
    usual, output = MODELS["backprop"], tmp_path / "out.h5"
    config = config_file({**usual, "presentations": 400, "record": {"trace_every": 50},
                          "backprop": {**usual["backprop"], "replicas": 3,
                                       "accumulate": 33, **keys}})
    checkpoint(config, output, ranks=before, saves=3)
    assert Result(output).summary["presentations"] % 33 != 0
    pnsim("run", config, "-o", output, "--resume", ranks=after)
    assert_same(Result(output), train(config))


@pytest.mark.parametrize("kind, sends", [("ring", 2 * 3 * 4), ("tree", 2 * 2 * 3),
                                         ("halving", 2 * 2 * 4)])
def test_a_group_takes_one_all_reduce_a_layer_and_no_message_a_row(train, kind, sends):
    keys = {**backprop(hidden=[5], replicas=4, accumulate=40, all_reduce=kind), "machine.pns": 4}
    short, long = (train(DEEP, {**keys, "presentations": count}, ranks=4).summary["host"]
                   for count in (40, 440))
    assert long["mpi_messages"] - short["mpi_messages"] == 10 * 2 * sends


def test_ranks_send_each_word_of_a_stripe_once_to_its_owner_and_once_back(train):
    keys = {**backprop(hidden=[8], replicas=4, accumulate=40, gradient="sign"), "machine.pns": 4}
    short, long = (train(DEEP, {**keys, "presentations": count}, ranks=4) for count in (40, 440))
    words = sum(len(layer) * (1 + -(-layer.shape[1] // 64)) for layer in layers_of(long, 2))
    assert (long.summary["host"]["mpi_bytes"] - short.summary["host"]["mpi_bytes"] ==
            10 * 2 * 3 * words * 8)


def test_a_network_trained_by_replicas_is_applied(train):
    result = train(CHARACTERS, {**backprop(replicas=2, accumulate=4, gradient="sign"),
                                "presentations": 20})
    assert len(pnsim("apply", result.path, "characters").stdout.splitlines()) == 1 + 286


@pytest.mark.parametrize("keys, key, reason", [
    (backprop(replicas=4, accumulate=6), "replicas", "cannot share the 6 rows"),
    ({**backprop(replicas=4, accumulate=8), "machine.pns": 6}, "replicas", "share the 6 PNs"),
    (backprop(gradient="top-k"), "gradient", "backprop.replicas"),
])
def test_senseless_combinations_are_refused(tmp_path, keys, key, reason):
    [message] = messages(pnsim("run", CHARACTERS, "-o", tmp_path / "out.h5", *settings(keys),
                               status=2))
    assert f"backprop.{key}" in message and reason in message


def test_many_replicas_keep_up_with_exact_sums_at_the_default_threshold(train):
    exact, sparse = (train(CHARACTERS, {
        **backprop(replicas=64, accumulate=64, rate=0.06, gradient=rule), "machine.pns": 64,
        "presentations": 12800}).summary["metrics"]["accuracy"] for rule in ("exact", "threshold"))
    assert sparse > 0.75 * exact > 0.5
