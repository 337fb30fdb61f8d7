"""What networks learn once nodes or messages are lost."""
import csv
import json
import math
import random

import numpy as np
import pytest

import batch_map_model
import kohonen_model
from harness import Result, assert_same, pnsim, settings
from interruptions import MODELS, checkpoint
from pricing import price, refused
from test_backprop import PAIRS, layers_of, random_layers, table_config, train_slowly
from test_kohonen_batch import some_batch_run
from test_kohonen_rules import PRESENTATIONS, some_run

ISAS = ["auto", "baseline", "plain"]
DEAD = {"faults": {"pns": [1, 4], "remap": False}}


def seeds(quick, count):
    return [pytest.param(seed, marks=[pytest.mark.slow] * (seed not in quick))
            for seed in range(count)]


def lost_in(result):
    lost = np.flatnonzero(result["faults/lost"])
    assert len(lost) == result.summary["faults"]["lost_nodes"]
    return lost


def some_faults(seed, presentations):
    """Gives the keys, and the first presentation that lacks the nodes."""
    dice = random.Random(seed)
    at = dice.choice([0, dice.randrange(1, presentations), dice.randrange(1, presentations), "end"])
    keys = {"faults": {"pns": dice.choice(["20%", "50%"]), "at": at, "remap": False},
            "machine": {"chips": 3, "pns_per_chip": 2}, "host.isa": ISAS[seed % 3]}
    return keys, math.inf if at == "end" else at


def applied(result, source):
    return list(csv.DictReader(pnsim("apply", result.path, source).stdout.splitlines()))


@pytest.mark.parametrize("seed", seeds({4, 13}, 72))
def test_a_map_follows_the_plain_models(train, tmp_path, seed):
    model = batch_map_model if seed % 2 else kohonen_model
    config, weights, rows, *_ = (some_batch_run if seed % 2 else some_run)(seed // 2, tmp_path)
    keys, (faults, at) = config["kohonen"], some_faults(seed, PRESENTATIONS)
    result = train(config, {**faults, "machine.placement": "tiles" if seed % 5 > 2 else "spread"})
    lost = lost_in(result)
    weights, winners = model.train(keys, weights, rows, PRESENTATIONS, lost, at)
    assert result["presented/winners"].tolist() == winners
    assert result["weights/map"].tolist() == weights.tolist()
    living = kohonen_model.living_nodes(len(weights), lost, True)
    pairs = [living[np.argsort(kohonen_model.norm(weights[living] - row, keys["metric"]),
                               kind="stable")[:2]] for row in rows]
    assert [int(row["winner"]) for row in applied(result, tmp_path / "rows.csv")] == [
        pair[0] for pair in pairs]
    torn = [kohonen_model.grid_gaps(keys, first)[:, second].max() > 1 for first, second in pairs]
    assert result.summary["metrics"]["topographic_error"] == pytest.approx(np.mean(torn))


@pytest.mark.parametrize("seed", seeds({0}, 24))
def test_no_shortcut_of_a_large_map_finds_a_lost_node(train, seed):
    """Dead chips empty whole tiles, and at 90% whole ranks."""
    dice = random.Random(seed)
    config = {"presentations": 1200, "record": {"winners": True},
              "data": {"source": "uniform", "dims": dice.choice([2, 9, 32]), "rows": 300},
              "machine": {"chips": 16, "pns_per_chip": 16, "off_chip": {"topology": "bus"},
                          "placement": dice.choice(["tiles", "spread"])},
              "faults": {"chips": dice.choice(["20%", "90%"]), "pns": "10%", "remap": False,
                         "at": dice.choice([0, 500])},
              "kohonen": {"format": dice.choice(["U0.16", "U0.8", "float"]),
                          "metric": dice.choice(["euclidean", "euclidean", "manhattan"]),
                          "distance_bits": dice.choice(["exact", "exact", 8]),
                          "rule": dice.choice(["bubble", "gaussian"]),
                          **dice.choice([{}, {"delay": 3}, {"training": "batch", "batch": 200}])}}
    side = 128 if config["data"]["dims"] == 2 else 64
    config["kohonen"]["map"] = dice.choice([[side, side], [side * side]])
    plain = train(config, {"host.isa": "plain"})
    assert not plain["faults/lost"][plain["presented/winners"][config["faults"]["at"]:]].any()
    assert_same(train(config, {"host.isa": ISAS[seed % 2]}, ranks=1 + seed % 3), plain,
                but=["@config"])


def test_a_map_needs_one_living_node_and_two_for_its_order(train, refusal):
    config = {"presentations": 50, "data": {"source": "square", "rows": 20},
              "kohonen": {"map": [2]}, "machine": {"pns": 3}}
    result = train(config, {"faults": {"pns": [1], "remap": False}}, ranks=2)
    assert result["metrics/wins"].tolist() == [0, 50]
    assert result.summary["metrics"]["topographic_error"] is None
    assert "every node lies on a dead PN" in refusal(
        config, {"faults": {"pns": [1, 2], "at": 9}})


def arrivals(seed, share):
    """A key from Philox4x32-10, and a hash of each message."""
    def key(t, layer):
        counter, keys = [layer, 0, t, 10 << 24], [seed, 0]
        for _ in range(10):
            first, second = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
            counter = [second >> 32 ^ counter[1] ^ keys[0], second % 2 ** 32,
                       first >> 32 ^ counter[3] ^ keys[1], first % 2 ** 32]
            keys = [(keys[0] + 0x9E3779B9) % 2 ** 32, (keys[1] + 0xBB67AE85) % 2 ** 32]
        return counter[:2]

    def scrambled(bits):
        bits = (bits % 2 ** 32).astype(np.uint32)
        for places, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
            bits = (bits ^ bits >> places) * np.uint32(factor)
        return bits.astype(np.int64)

    def arrives(t, layer, shape):
        (low, high), (nodes, inputs) = key(t, max(layer - 1, 0)), np.indices(shape)
        return scrambled(scrambled(low + nodes) + high + inputs * 0x9E3779B9) >= share * 2 ** 32
    return arrives


@pytest.mark.parametrize("seed", seeds({0, 1, 7}, 40))
def test_back_propagation_follows_the_plain_model(train, tmp_path, seed):
    rng, dice = np.random.default_rng(seed), random.Random(seed)
    inputs, targets = rng.integers(0, 256, (7, 6)) / 256, rng.integers(2, 15, (7, 3)) / 16
    layers, rule = random_layers(rng, [6, 18, 5, 3]), ["exact", "sign", "threshold", "mirror",
                                                       "partial-sum"][seed % 5]
    keys = {"activation_bits": 8, "delta_bits": 12, "rate_bits": 16, "format": "Q3.12",
            "propagation": rule, "threshold": 0.02, "rounding": dice.choice(["floor", "nearest"]),
            "accumulate": dice.choice([1, 4]), "rate": 0.1, "momentum": 0.7,
            "guard_bits": dice.choice([0, 5]), **dice.choice(PAIRS)}
    (faults, at), share = some_faults(seed, 61), dice.choice([0, 0.3, 0.3, 1])
    faults["faults"].update(lost_messages=share, seed=seed)
    result = train(table_config(tmp_path, inputs, targets, layers, **keys),
                   {"presentations": 61, **faults}, ranks=2 if seed > 12 and seed % 2 else 1)
    assert len(lost_in(result)) > 0
    lives = np.split(1 - result["faults/lost"].astype(object), [18, 23])
    expected = train_slowly(inputs, targets, layers, 61, keys,
                            lambda t, layer: lives[layer] if t >= at else 1,
                            arrivals(seed, share if seed % 5 < 3 else 0))
    assert [layer.tolist() for layer in layers_of(result, 3)] == [
        layer.tolist() for layer in expected]
    outputs = np.array([[float(value) for value in row.values()]
                        for row in applied(result, tmp_path / "data.csv")])
    assert not outputs[:, lives[2] == 0].any()


@pytest.mark.parametrize("keys", [{"backprop.rounding": "stochastic"},
                                  {"backprop": {"format": "float", "noise_bits": 0}}], ids=str)
def test_neither_noise_nor_momentum_moves_a_lost_node(train, keys):
    result = train(MODELS["backprop"], {**DEAD, "faults.at": 300, **keys})
    lost = np.split(result["faults/lost"] == 1, [7, 13])
    for number, weights in enumerate(layers_of(result, 3)):
        moved = (weights != result[f"snapshots/300/layer{number + 1}"]).any(axis=1)
        assert moved.any() and not moved[lost[number]].any() and lost[number].any()


def classify_slowly(rows, labels, pns, dead, at):
    """Gives the prototypes as [row, threshold, class, is lost], and the presentations."""
    prototypes, t, changed = [], 0, True
    while changed:
        changed = False
        for row, label in zip(rows, labels):
            for number, prototype in enumerate(prototypes if t == at else []):
                prototype[3] = number % pns in dead
                changed |= prototype[3] and t % len(rows) > 0
            is_known = False
            for prototype in prototypes:
                weights, threshold, kind, is_lost = prototype
                fires = weights @ row > threshold and not is_lost
                is_known |= kind == label and (fires or not is_lost and (weights == row).all())
                if fires and kind != label:
                    prototype[1], changed = weights @ row, True
            if not is_known:
                prototypes.append([row, 2 ** 13, label, t >= at and len(prototypes) % pns in dead])
                changed = True
            t += 1
    return prototypes, t


@pytest.mark.parametrize("seed", seeds({0}, 12))
def test_a_category_network_follows_a_plain_model(train, tmp_path, seed):
    rng = np.random.default_rng(seed)
    rows, labels = rng.normal(size=(150, 5)), np.append([0, 1, 2], rng.integers(3, size=147))
    np.savetxt(tmp_path / "rows.csv", np.column_stack([rows, labels]), delimiter=",", fmt="%.17g",
               header="a,b,c,d,e,kind", comments="")
    faults, at = some_faults(seed, 300)
    result = train({"model": "category", "category": {"format": "Q0.7", "threshold": 0.5},
                    "data": {"source": "rows.csv", "label": "kind", "order": "sequential",
                             "scale": "none"}}, faults, ranks=1 + seed % 3)
    rows = np.minimum(np.floor(rows / np.linalg.norm(rows, axis=1, keepdims=True) * 128 + 0.5), 127)
    dead = np.flatnonzero(result["faults/pns"])
    prototypes, presentations = classify_slowly(rows, labels, 6, dead, at)
    weights, thresholds, classes, lost = map(np.array, zip(*prototypes))
    lost = lost if at < math.inf else np.isin(np.arange(len(lost)) % 6, dead)
    assert result.summary["presentations"] == presentations
    for name, values in ("weights/prototypes", weights), ("weights/thresholds", thresholds):
        assert np.array_equal(result[name], values)
    assert np.array_equal(result["faults/lost"], lost)
    sums = np.where(lost, -np.inf, rows @ weights.T)
    fires = sums > thresholds
    right = [set(classes[fired]) == {label} for fired, label in zip(fires, labels)]
    assert result.summary["metrics"]["accuracy"] == np.mean(right)
    nearest = np.where(fires | ~fires.any(1, keepdims=True), sums, -np.inf).argmax(1)
    assert [int(row["class"]) for row in applied(result, tmp_path / "rows.csv")] == (
        classes[nearest].tolist())


def test_dead_pns_leave_less_room_for_prototypes(train):
    result = train(MODELS["category"], {"faults.pns": [1, 4], "category.prototypes_per_pn": 5})
    assert result.summary["metrics"]["prototypes"] == 20


@pytest.mark.parametrize("model, at", [
    pytest.param(model, at, marks=[pytest.mark.slow] * ((model, at) != ("backprop", 3)))
    for model in MODELS for at in (0, 3, 500, "end")])
def test_ranks_and_a_checkpoint_change_nothing(train, config_file, tmp_path, model, at):
    keys = {**DEAD, "faults.at": at, "faults.lost_messages": 0.2 * (model == "backprop")}
    config, path = config_file(MODELS[model]), tmp_path / "out.h5"
    checkpoint(config, path, saves=3, options=settings(keys))
    assert 3 < Result(path).summary["presentations"] < 500
    assert at in (0, 3) or len(lost_in(Result(path))) == 0
    pnsim("run", config, "-o", path, "--resume", *settings(keys), ranks=2)
    assert_same(Result(path), train(config, keys))
    assert len(lost_in(Result(path))) > 0


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["exact", "sign", "mirror"])
def test_replicas_lose_the_same_messages_on_any_ranks(train, rule):
    keys = {"backprop": {"replicas": 2, "accumulate": 4, "propagation": rule}, "presentations": 200}
    lossy = {**keys, "faults.lost_messages": "50%"}
    sound, alone = train(MODELS["backprop"], keys), train(MODELS["backprop"], lossy)
    assert (sound.checksum == alone.checksum) == (rule == "mirror")
    assert rule == "sign" or sound.summary["cost"] == alone.summary["cost"]
    assert_same(alone, train(MODELS["backprop"], lossy, ranks=2))


def test_faults_at_the_end_follow_a_stop_target(train):
    keys = {"kohonen.stop": {"quantization_error": 0.2, "every": 50}}
    sound = train(MODELS["kohonen"], keys)
    faulty = train(MODELS["kohonen"], {**keys, **DEAD, "faults.at": "end"})
    assert faulty.checksum == sound.checksum and faulty.summary["presentations"] < 1000
    assert faulty.summary["stop"]["outcome"] == "reached"
    assert (faulty.summary["metrics"]["quantization_error"]
            > sound.summary["metrics"]["quantization_error"])


def test_a_network_that_is_damaged_at_the_end_must_still_meet_its_target(config_file, tmp_path):
    study = tmp_path / "study.h5"
    config = config_file({**MODELS["backprop"], "backprop": {"stop": {"accuracy": 0.3}},
                          "presentations": 9000, "machine": {"pns": "per-node"}})
    pnsim("sweep", config, "-o", study, "--set", "faults.at=end", "--vary", "faults.pns=0,2%,75%",
          "--seeds", 4, "--group", 2, ranks=2)
    is_met = Result(study)["runs/metrics/accuracy"] >= 0.3
    assert np.array_equal(Result(study)["runs/status"] == b"converged", is_met)
    assert is_met[:4].all() and not is_met[8:].any()


@pytest.mark.parametrize("moments, is_refused", [
    (["--set", "faults.at=end"], True), (["--vary", "faults.at=0,500"], True),
    (["--vary", "faults.at=0"], False), ([], False)])
def test_another_target_cannot_hide_late_losses(config_file, tmp_path, moments, is_refused):
    study = tmp_path / "study.h5"
    pnsim("sweep", config_file(MODELS["kohonen"]), "-o", study, *moments, "--vary",
          "faults.pns=0,50%", *settings({"faults.remap": False, "kohonen.stop.every": 100}))
    done = pnsim("show", study, "--target", "quantization_error=0.3", status=2 * is_refused)
    assert ("lost nodes after training began" in done.stderr) == is_refused


def test_what_leaves_the_file_says_which_nodes_are_lost(train, tmp_path):
    result = train(MODELS["kohonen"], DEAD)
    assert "map.lost.csv" in pnsim("export", result.path, "-o", tmp_path / "map.csv").stderr
    assert np.array_equal(np.loadtxt(tmp_path / "map.lost.csv"), result["faults/lost"])
    assert "cannot say which nodes are lost" in refused("export", result.path, "-o",
                                                        tmp_path / "map.cod")
    assert "describes a sound machine" in refused("export", result.path, "--verilog", "-o",
                                                  tmp_path / "rtl")
    again = train(MODELS["kohonen"], {"kohonen.init": result.path})
    (tmp_path / "map.csv").unlink()
    assert "map.lost.csv exists" in refused("export", again.path, "-o", tmp_path / "map.csv")
    pnsim("export", again.path, "-o", tmp_path / "map.csv", "--force")
    assert not (tmp_path / "map.lost.csv").exists()
    assert "its lost nodes live again" in again.stderr
    assert again["metrics/wins"][lost_in(result)].any()


@pytest.mark.parametrize("model", MODELS)
def test_a_price_is_only_for_the_stored_weights(train, model):
    sound, faulty = train(MODELS[model]), train(MODELS[model], DEAD)
    for run, keys in (sound, DEAD), (faulty, {"faults.remap": True}), (faulty, {"machine.pns": 8}):
        assert "would lose other nodes" in refused("price", run.path, *settings(keys))
    assert price(faulty.path)["cost"] == faulty.summary["cost"]
    assert price(sound.path, {**DEAD, "faults.at": "end"})["faults"]["lost_nodes"] > 0


def test_the_same_losses_are_priced_without_the_data(train, tmp_path):
    config, *_ = some_run(1, tmp_path)
    result = train(config, {**DEAD, "machine.pns": 6})
    (tmp_path / "rows.csv").unlink()
    assert price(result.path, {"machine.lanes": 2})["faults"] == result.summary["faults"]


@pytest.mark.parametrize("model, keys, varied, shared", [
    ("kohonen", {}, "faults.pns=0,20%,50%", [3, 3, 3]),
    ("kohonen", {"faults.remap": False}, "faults.pns=0,20%,50%", [1, 1, 1]),
    ("kohonen", {"faults.pns": "50%"}, "faults.at=0,9,end", [1, 1, 1]),
    ("kohonen", DEAD, "machine.pns=6,8", [1, 1]),
    ("backprop", {"faults.lost_messages": 0.5}, "faults.seed=1,2", [1, 1]),
    ("backprop", {"faults.lost_messages": 0.5}, "machine.pns=6,8", [2, 2])])
def test_variants_share_a_training_only_if_they_learn_alike(train, config_file, tmp_path, model,
                                                            keys, varied, shared):
    study = tmp_path / "study.h5"
    pnsim("sweep", config_file(MODELS[model]), "-o", study, "--seeds", 2, "--vary", varied,
          *settings(keys))
    runs = list(csv.DictReader(pnsim("show", study, "--csv").stdout.splitlines()))
    assert [int(run["host.shared_by"]) for run in runs[::2]] == shared
    key, last = varied.split("=")[0], varied.split(",")[-1]
    alone = train(MODELS[model], {**keys, "seed": 2, key: json.loads(last) if last.isdigit()
                                  else last})
    assert runs[-1]["checksum"] == alone.checksum


@pytest.mark.parametrize("model, dead, words", [
    ("backprop", range(4, 30), "gives no training row a class: every node of layer 2 is lost"),
    ("backprop", range(4), "every node of layer 1 is lost to faults"),
    ("backprop", range(5, 30), "faults have taken 25 of its nodes"),
    ("kohonen", range(1, 30), "because nodes are lost to faults")])
def test_a_network_that_faults_have_ruined_blames_them(train, model, dead, words):
    """Each PN holds one node."""
    sizes = {"backprop": {"hidden": [4]}, "kohonen": {"map": [30]}}
    result = train({"model": model, model: sizes[model], "presentations": 50,
                    "data": {"source": "characters"},
                    "machine": {"pns": 30, "placement": "consecutive"},
                    "faults": {"pns": list(dead), "at": "end"}})
    assert words in result.stderr
