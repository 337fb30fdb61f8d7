"""What back propagation learns, reports and refuses."""
import math

import h5py
import numpy as np
import pytest

from harness import CONFIGS, ROOT

CHARACTERS = CONFIGS / "backprop-characters.yaml"
ARM = CONFIGS / "backprop-arm.yaml"
THESIS = {"activation": "sigmoid", "loss": "squared"}
PAIRS = [{"activation": activation, "loss": loss} for activation in ("sigmoid", "relu")
         for loss in ("squared", "cross-entropy")]
each_pair = pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: "-".join(pair.values()))


def table_config(tmp_path, inputs, targets, layers, **keys):
    """A config that shows these rows in order to a network with these first weights."""
    names = [f"t{column}" for column in range(targets.shape[1])]
    header = ",".join([*(f"x{column}" for column in range(inputs.shape[1])), *names])
    np.savetxt(tmp_path / "data.csv", np.hstack([inputs, targets]), delimiter=",", header=header,
               comments="")
    for number, layer in enumerate(layers):
        np.savetxt(tmp_path / f"layer{number}.csv", layer, delimiter=",")
    return {"model": "backprop",
            "data": {"source": "data.csv", "targets": names, "scale": "none",
                     "order": "sequential"},
            "backprop": {"hidden": [len(layer) for layer in layers[:-1]],
                         "init": [f"layer{number}.csv" for number in range(len(layers))],
                         **THESIS, **keys}}


def random_layers(rng, sizes):
    return [rng.integers(-64, 64, (nodes, inputs + 1)) / 64
            for inputs, nodes in zip(sizes, sizes[1:])]


def layers_of(result, count):
    return [result[f"weights/layer{number + 1}"] for number in range(count)]


def real_outputs(layers, values, activation="sigmoid"):
    for layer in layers:
        sums = values @ layer[:, :-1].T + layer[:, -1]
        is_relu = activation == "relu" and layer is not layers[-1]
        values = np.maximum(sums, 0) if is_relu else 1 / (1 + np.exp(-sums))
    return values


@each_pair
@pytest.mark.parametrize("rule", ["exact", "partial-sum"])
def test_float_gradients_agree_with_finite_differences(train, tmp_path, rule, pair):
    rng = np.random.default_rng(1)
    inputs, targets = rng.random((1, 5)), rng.uniform(0.1, 0.9, (1, 3))
    layers = random_layers(rng, [5, 19, 4, 3])
    config = table_config(tmp_path, inputs, targets, layers, format="float", rate=1,
                          propagation=rule, **pair)
    result = train(config, {"presentations": 1, "machine.pns": 3})

    def loss(layer, place, step):
        layer[place] += step
        outputs = real_outputs(layers, inputs, pair["activation"])
        layer[place] -= step
        if pair["loss"] == "squared":
            return ((targets - outputs) ** 2).sum() / 2
        return -(targets * np.log(outputs) + (1 - targets) * np.log(1 - outputs)).sum()

    for layer, trained in zip(layers, layers_of(result, 3)):
        slopes = [(loss(layer, place, 1e-5) - loss(layer, place, -1e-5)) / 2e-5
                  for place in np.ndindex(layer.shape)]
        assert np.abs(slopes).max() > 1e-3
        np.testing.assert_allclose((layer - trained).ravel(), slopes, rtol=1e-4, atol=1e-7)


def shift(value, places, mode):
    if places <= 0:
        return value << -places
    if mode == "truncate":
        return np.sign(value) * (abs(value) >> places)
    return (value + (mode == "nearest") * (1 << places) // 2) >> places


def train_slowly(inputs, targets, layers, presentations, keys, lives=lambda t, layer: 1,
                 arrives=lambda t, layer, shape: True):
    """The manual's fixed-point arithmetic, in Python's unbounded integers.

    `lives` gives 0 for each lost node of a layer, and `arrives` False for each lost message.
    """
    whole, F = map(int, keys["format"][1:].split("."))
    A, D, rule = keys["activation_bits"], keys["delta_bits"], keys["propagation"]
    E, R, is_relu = keys["guard_bits"], keys["rate_bits"], keys["activation"] == "relu"
    B, C = A - 3 * is_relu, D - (keys["loss"] == "cross-entropy")
    top = 2 ** (A - is_relu) - 1

    def raw(reals, fraction):
        return np.floor(np.asarray(reals) * 2 ** fraction + 0.5).astype(np.int64).astype(object)

    def sat(values, bits=whole + F + 1):
        return np.clip(values, -2 ** (bits - 1), 2 ** (bits - 1) - 1)

    def follow(weights, copies):
        if rule == "sign":
            return np.where(weights >= 0, 2 ** F, -2 ** F)
        due = abs(weights - copies) > (raw(keys["threshold"], F) if rule == "threshold" else 0)
        return np.where(due, weights, copies)

    def sigmoid(total):
        net = sat(shift(total, F + B - A + 2, "nearest"), A + 2)
        return np.minimum(raw([1 / (1 + math.exp(-i / 2 ** (A - 2))) for i in net], A), 2 ** A - 1)

    def hidden_delta(out, error):
        if not is_relu:
            return shift(out * (2 ** A - out) * error, 2 * A + F, "nearest")
        S = max((len(out) - 1).bit_length() // 2, 2) if rule == "sign" else 0
        return shift(error, F + S, "nearest") * ((out > 0) & (out < top))

    weights = [sat(raw(layer, F)) for layer in layers]
    copies = [follow(layer, layer) for layer in weights]
    sent = list(copies)
    momenta, sums = [0 * layer for layer in weights], [0 * layer for layer in weights]
    for t in range(presentations):
        values = [np.minimum(raw(inputs[t % len(inputs)], B), top)]
        for number, layer in enumerate(weights):
            values[-1] = np.append(values[-1], min(2 ** B, top))
            total = layer @ values[-1]
            values.append(np.clip(shift(total, F, "nearest"), 0, top)
                          if is_relu and layer is not weights[-1] else sigmoid(total))
            values[-1] *= lives(t, number)
        out = values[-1]
        error = raw(targets[t % len(inputs)], A) - out
        delta = sat(shift(error, A - C, "nearest") if C < D else
                    shift(out * (2 ** A - out) * error, 3 * A - C, "nearest"), D)
        for l in reversed(range(len(weights))):  # noqa: E741
            delta = delta * lives(t, l)
            sums[l] += np.outer(shift(raw(keys["rate"], R) * delta, 8, "nearest"), values[l])
            delta = sat(hidden_delta(values[l][:-1], (delta @ copies[l])[:-1]), D)
            if (t + 1) % keys["accumulate"] == 0:
                remainder = momenta[l] % 2 ** E
                echo = shift(raw(keys["momentum"], 16) * (momenta[l] - remainder), 16, "truncate")
                momenta[l] = sat(shift(sums[l], C + R - 8 + B - F - E, keys["rounding"]) + echo +
                                 remainder)
                weights[l] = sat(weights[l] + (momenta[l].T // 2 ** E * lives(t, l)).T)
                before, sent[l], sums[l] = sent[l], follow(weights[l], sent[l]), 0 * sums[l]
                is_sent = (sent[l] != before) | (rule == "exact")
                copies[l] = np.where(is_sent & arrives(t, l, before.shape), sent[l], copies[l])
    return weights


@pytest.mark.parametrize("pair, guard_bits", [(THESIS, 0), *((pair, 5) for pair in PAIRS)], ids=str)
@pytest.mark.parametrize("number_format, bits, rule, rounding, accumulate, rate", [
    ("Q3.12", (8, 8, 16), "threshold", "floor", 1, 0.5),
    ("Q0.15", (8, 8, 16), "sign", "nearest", 1, 0.25),
    ("Q1.6", (6, 5, 16), "exact", "truncate", 3, 40),
    ("Q3.12", (4, 4, 16), "mirror", "truncate", 1, 0.9),
    ("Q3.20", (16, 16, 16), "threshold", "nearest", 2, 900),
    ("Q0.23", (12, 10, 16), "sign", "floor", 1, 1),
    ("Q3.12", (8, 12, 21), "exact", "nearest", 1, 0.002),
])
def test_fixed_point_matches_a_slow_model(train, tmp_path, number_format, bits, rule, rounding,
                                          accumulate, rate, pair, guard_bits):
    rng = np.random.default_rng(2)
    least = -512 if pair["activation"] == "relu" else 0
    inputs, targets = rng.integers(least, 256, (7, 6)) / 256, rng.integers(2, 15, (7, 3)) / 16
    layers = random_layers(rng, [6, 18, 5, 3])
    keys = {**dict(zip(["activation_bits", "delta_bits", "rate_bits"], bits)),
            "format": number_format,
            "propagation": rule, "threshold": 0.02, "rounding": rounding, "accumulate": accumulate,
            "rate": rate / 16 if least else rate, "momentum": 0.7, "guard_bits": guard_bits, **pair}
    result = train(table_config(tmp_path, inputs, targets, layers, **keys), {"presentations": 61})
    expected = train_slowly(inputs, targets, layers, 61, keys)
    assert [layer.tolist() for layer in layers_of(result, 3)] == \
        [layer.tolist() for layer in expected]


@pytest.mark.parametrize("rate, momentum, margin",
                         [(0.25, 0.5, 0.03), (0.1, 0.5, 0.03), (0.03, 0.9, 0.06), (0.03, 0, 0.03)])
def test_fixed_point_learns_overlapping_classes_as_float_does(train, tmp_path, rate, momentum,
                                                              margin):
    """Many small steps balance a few large ones here, so a bias against either kind adds up."""
    rng = np.random.default_rng(4)
    labels = rng.integers(0, 26, 2000)
    inputs = rng.normal(size=(26, 16))[labels] + rng.normal(size=(2000, 16))
    np.savetxt(tmp_path / "data.csv", np.column_stack([inputs, labels]), fmt="%g", delimiter=",",
               header=",".join("abcdefghijklmnop") + ",class", comments="")
    config = {"model": "backprop", "presentations": 300000,
              "data": {"source": "data.csv", "label": "class"},
              "backprop": {"rate": rate, "momentum": momentum, **THESIS}}
    fixed, real = (train(config, keys).summary["metrics"]["accuracy"]
                   for keys in ({}, {"backprop.format": "float"}))
    assert real > 0.7 and fixed > real - margin


@pytest.mark.parametrize("keys, guard_bits", [
    ({}, 6), ({"rate": 0.1}, 7), ({"rate": 0.03, "momentum": 0.9}, 6), ({"rate": 2}, 3),
    ({"accumulate": 10}, 2), ({"accumulate": 1000}, 0), ({"format": "Q3.3"}, 4),
    ({"format": "Q3.20"}, 3)])
def test_guard_bits_leave_room_for_a_large_change(train, keys, guard_bits):
    result = train({"model": "backprop", "presentations": 0, "data": {"source": "arm"},
                    "backprop": {**THESIS, "rate": 0.25, **keys}})
    with h5py.File(result.path) as file:
        momentum, weights = (file[f"{folder}/layer1"].attrs["fraction_bits"]
                             for folder in ("state/momentum", "weights"))
    assert momentum - weights == guard_bits


@pytest.mark.parametrize("momentum, guard_bits, bits", [(0.5, 0, 16), (0.5, 6, 16), (0, 4, 4)])
def test_guard_bits_are_held_even_without_momentum(train, momentum, guard_bits, bits):
    keys = {"presentations": 1, "backprop.momentum": momentum, "backprop.guard_bits": guard_bits,
            "backprop.hidden": [], "machine.pns": 1}
    held = train(ARM, keys).summary["cost"]["fullest_pn_bytes"]
    assert held["momentum"] / held["weights"] == bits / 16


def test_one_hot_targets_in_fanns_format_give_an_accuracy(train):
    source = ROOT / "tests" / "inputs" / "one-hot.train"
    metrics = train({"model": "backprop", "presentations": 20000,
                     "data": {"source": source, "test": source}}).summary["metrics"]
    assert metrics["accuracy"] == metrics["test"]["accuracy"] == 1


@pytest.mark.parametrize("hot, cold, scale", [(1, 0, "columns"), (1, -1, "columns"),
                                              (0.9, 0.1, "none")])
def test_one_hot_columns_give_the_accuracy_of_the_largest_output(train, tmp_path, hot, cold, scale):
    rng = np.random.default_rng(5)
    inputs = np.vstack([np.zeros(4), np.ones(4), rng.random((200, 4))])
    classes = (inputs[:, :3] + rng.normal(0, 0.3, (202, 3))).argmax(1)
    targets = np.where(np.eye(3)[classes], hot, cold)
    layers = random_layers(rng, [4, 6, 3])
    keys = {"presentations": 3000, "data.scale": scale}
    result = train(table_config(tmp_path, inputs, targets, layers, format="float"), keys)
    right = real_outputs(layers_of(result, 2), inputs).argmax(1) == classes
    assert 0.5 < result.summary["metrics"]["accuracy"] == pytest.approx(right.mean())

    targets[-1] = hot
    result = train(table_config(tmp_path, inputs, targets, layers), keys)
    assert "accuracy" not in result.summary["metrics"]


def test_metrics_are_in_the_units_of_the_targets(train, tmp_path):
    rng = np.random.default_rng(3)
    inputs = np.vstack([np.zeros(4), np.ones(4), rng.random((300, 4))])
    targets = inputs[:, :1] * 500 + 2000
    config = table_config(tmp_path, inputs, targets, random_layers(rng, [4, 6, 1]), format="float")
    result = train(config, {"presentations": 3000, "data.scale": "columns"})
    outputs = (real_outputs(layers_of(result, 2), inputs) - 0.1) / 0.8 * 500 + 2000
    metrics = result.summary["metrics"]
    assert metrics["max_error"] == pytest.approx(abs(outputs - targets).max(), rel=1e-3)
    assert metrics["rms_error"] == pytest.approx(((outputs - targets) ** 2).mean() ** 0.5, rel=1e-3)
    assert "accuracy" not in metrics


def test_a_source_alone_makes_a_run_that_converges(train):
    result = train({"model": "backprop", "data": {"source": "characters"}})
    summary = result.summary
    assert summary["status"] == "converged" and summary["presentations"] % 286 == 0
    assert summary["metrics"]["accuracy"] == 1 and summary["metrics"]["stalled_layers"] == 0
    errors = result["trace/error"]
    assert errors[-1] < errors[1] / 2


def test_a_network_may_have_no_hidden_layer(train):
    summary = train(CHARACTERS, {"backprop.hidden": [], "presentations": 5000}).summary
    assert summary["metrics"]["accuracy"] > 0.8


def test_random_feedback_learns_without_a_weight_message(train):
    summary = train(CHARACTERS, {"backprop.propagation": "random", "presentations": 20000}).summary
    assert summary["metrics"]["accuracy"] > 0.8
    assert "weight" not in summary["traffic"] and "setup" not in summary["traffic"]


def test_a_delta_limit_silences_smaller_deltas(train):
    keys = {"backprop.format": "float", "backprop.delta_limit": 0.26}  # no delta passes 1/4
    before, after = (train(ARM, {**keys, "presentations": count}) for count in (0, 50))
    assert before.checksum == after.checksum


def test_noise_sets_the_lowest_bits_only(train):
    quiet, noisy = (train(ARM, {"presentations": 1, "backprop.noise_bits": bits})["weights/layer1"]
                    for bits in (0, 3))
    assert np.array_equal(quiet >> 3, noisy >> 3)
    assert 0.8 < (quiet != noisy).mean() < 0.95
    assert np.bincount((noisy & 7).ravel()).min() > noisy.size / 12


def test_lack_of_precision_is_reported(train):
    result = train(CHARACTERS, {"backprop.format": "Q3.3", "presentations": 2000})
    assert result.summary["metrics"]["stalled_layers"] == 2
    assert "layer 1 has stopped moving for lack of precision" in result.stderr


def test_weights_at_their_limits_are_reported(train):
    result = train(CHARACTERS, {"backprop.format": "Q0.15", "presentations": 9000})
    count = sum(np.isin(layer, [-32768, 32767]).sum() for layer in layers_of(result, 2))
    assert result.summary["metrics"]["weights_at_limits"] == count > 0
    assert f"{count} weights are at the limits of Q0.15" in result.stderr


@pytest.mark.parametrize("keys, words", [
    ({"format": "U4.12"}, "backprop.format: U4.12 is unsigned"),
    ({"momentum": 1}, "backprop.momentum: must stay below 1"),
    ({"momentum": {"from": 0.5, "to": 1}}, "backprop.momentum: must stay below 1"),
    ({"rate": 0.000001, "rate_bits": 16}, "backprop.rate: a rate of 1e-06 quantizes to zero"),
    ({"rate": {0: 0.25, 10: 0.000001}}, "quantizes to zero"),
    ({"rate": 0, "format": "float"}, "nothing would be learned"),
    ({"propagation": "treshold"}, "did you mean threshold?"),
    ({"noise_bits": 16}, "backprop.noise_bits: Q3.12 has only 15 bits"),
    ({"noise_bits": 1, "format": "float"}, "noise needs a fixed-point format"),
    ({"guard_bits": 15}, "backprop.guard_bits: Q3.12 has room for at most 14"),
    ({"delta_limit": 0.01}, "backprop.delta_limit: this key is for float only"),
    ({"accumulate": 10 ** 9, "rate": 0.25, "delta_bits": 16, "activation_bits": 16},
     "could overflow 64 bits"),
    ({"hidden": [2] * 256}, "at most 255 hidden layers"),
    ({"hidden": [16_000_000, 16_000_000]}, "bytes"),
])
def test_senseless_settings_are_refused(refusal, keys, words):
    assert words in refusal({"model": "backprop", "data": {"source": "arm"}, "backprop": keys})


def test_a_run_that_would_end_before_its_first_update_is_refused(refusal, train):
    config = {"model": "backprop", "data": {"source": "characters"}, "backprop": {"hidden": [2]}}
    message = refusal(config, {"presentations": 100, "backprop.accumulate": 101})
    assert "backprop.accumulate" in message and "nothing would be learned" in message
    assert train(config, {"presentations": 100, "backprop.accumulate": 100}).checksum != \
        train(config, {"presentations": 0}).checksum


def test_the_first_copies_are_counted_with_either_lane(train):
    fused, plain = (train(ARM, {"presentations": 1, "backprop.propagation": "sign",
                                "machine.fused": is_fused}).summary["traffic"]["setup"]["messages"]
                    for is_fused in (True, False))
    assert fused == plain == 20 * 32
