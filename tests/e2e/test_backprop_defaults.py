"""Back propagation learns with its defaults, and says why when it does not."""
import numpy as np
import pytest

from harness import ROOT, pnsim
from test_backprop import THESIS, each_pair

INPUTS = ROOT / "tests" / "inputs"
LETTERS = {"model": "backprop", "data": {"source": "characters"}}


def keys_of(keys):
    return {f"backprop.{key}": value for key, value in keys.items()}


@pytest.fixture
def clusters(tmp_path):
    """Ten classes that a trained network can tell apart, in columns of very different units."""
    rng = np.random.default_rng(7)
    labels = rng.integers(0, 10, 400)
    inputs = rng.normal(size=(10, 12))[labels] + rng.normal(0, 0.5, (400, 12))
    inputs *= 3. ** np.arange(12)
    np.savetxt(tmp_path / "clusters.csv", np.column_stack([inputs + 1000, labels]), delimiter=",",
               header=",".join("abcdefghijkl") + ",class", comments="", fmt="%.9g")
    return {"model": "backprop",
            "data": {"source": "clusters.csv", "label": "class", "validation": 0.25}}


@pytest.mark.parametrize("name, keys, found", [("rare", {}, 17),
                                               ("deep-unbalanced", {"hidden": [8, 8, 8]}, 190)])
def test_a_rare_class_is_found(train, name, keys, found):
    result = train({"model": "backprop", "data": {"source": INPUTS / f"{name}.csv"},
                    "backprop": keys})
    confusion = result["metrics/confusion"]
    rarest = confusion.sum(axis=1).argmin()
    assert confusion[rarest, rarest] >= found


@pytest.mark.parametrize("keys", [
    {"accumulate": 32}, {"accumulate": 256}, {"hidden": [2048]}, {"hidden": [30] * 5},
    {"hidden": [2048], "accumulate": 256}, {"hidden": [1024], "format": "float"},
    {"hidden": [1024], "accumulate": 32, "activation": "sigmoid"},
    {"hidden": [30] * 4, "activation": "sigmoid"}, {"accumulate": 32, **THESIS},
    *({"hidden": [30] * 3, "propagation": rule}
      for rule in ("sign", "threshold", "mirror", "partial-sum", "random")),
    *({"replicas": 4, "accumulate": 16, "gradient": rule}
      for rule in ("exact", "sign", "threshold", "top-k"))], ids=str)
def test_any_shape_and_rule_learns(train, clusters, keys):
    result = train(clusters, keys_of(keys))
    assert result.summary["metrics"]["validation"]["accuracy"] > 0.9
    assert "the network" not in result.stderr and "stopped" not in result.stderr


@each_pair
def test_each_activation_learns_with_each_loss(train, clusters, pair):
    assert train(clusters, keys_of(pair)).summary["metrics"]["validation"]["accuracy"] > 0.9


def test_a_small_noisy_table_is_not_overfitted(train, tmp_path):
    rng = np.random.default_rng(8)
    inputs = rng.normal(size=(1300, 10))
    rows = np.column_stack([inputs, inputs[:, :4].sum(1) / 2 + rng.normal(size=1300)])
    for name, part in ("train", rows[:300]), ("test", rows[300:]):
        np.savetxt(tmp_path / f"{name}.csv", part, delimiter=",")
    data = {"source": "train.csv", "test": "test.csv", "targets": [11]}
    # The noise leaves 1/2 to be explained.
    assert train({"model": "backprop", "data": data}).summary["metrics"]["test"]["r2"] > 0.35


def test_a_rate_for_the_thesis_network_brings_that_network(train):
    keys = {"presentations": 500, "backprop.rate": 0.25}
    result = train(LETTERS, keys)
    assert "too high for ReLU" in result.stderr
    assert result.checksum == train(LETTERS, {**keys, **keys_of(THESIS)}).checksum


def test_the_changelog_brings_back_the_weights_of_version_0_2_0(train):
    keys = {**THESIS, "rate": 0.25, "rate_bits": 16, "init_range": 0.3}
    assert train(LETTERS, {**keys_of(keys), "backprop.hidden": [300, 9], "presentations": 500,
                           "backprop.accumulate": 4}).checksum == "4b5bbc0ebab884d8"


def test_an_earlier_run_passes_on_its_activation(train, refusal):
    earlier = train(LETTERS, {**keys_of(THESIS), "presentations": 500})
    keys = {"backprop.init": earlier.path, "presentations": 0}
    assert train(LETTERS, keys).summary["metrics"] == earlier.summary["metrics"]
    assert "another activation" in refusal(LETTERS, {**keys, "backprop.activation": "relu"})


@pytest.mark.parametrize("pair", [{"activation": "relu"}, THESIS], ids=str)
def test_an_earlier_run_overrules_the_activation_that_a_rate_suggests(train, pair):
    earlier = train(LETTERS, {**keys_of(pair), "presentations": 500})
    later = train(LETTERS, {"backprop.init": earlier.path, "backprop.rate": 1, "presentations": 0})
    assert later.summary["metrics"] == earlier.summary["metrics"]
    assert "too high" not in later.stderr


def test_a_sweep_names_the_variant_whose_rate_changes_its_activation(config_file, tmp_path):
    config = config_file({**LETTERS, "presentations": 300, "machine": {"pns": 2}})
    shown = pnsim("sweep", config, "-o", tmp_path / "rates.h5", "--seeds", 1,
                  "--vary", "backprop.rate=0.01,0.25").stdout
    [note] = [line for line in shown.splitlines() if "too high for ReLU" in line]
    assert "0.25" in note


def test_the_gradient_threshold_lets_real_targets_be_learned(train, tmp_path):
    inputs = np.random.default_rng(3).normal(size=(300, 2))
    np.savetxt(tmp_path / "saddle.csv", np.column_stack([inputs, inputs.prod(1)]), delimiter=",")
    config = {"model": "backprop", "data": {"source": "saddle.csv", "targets": [3]},
              "backprop": {"replicas": 2, "accumulate": 16}}
    exact, held_back = (train(config, {"backprop.gradient": rule}).summary["metrics"]["r2"]
                        for rule in ("exact", "threshold"))
    assert held_back > exact - 0.05 > 0.8


def test_values_that_training_had_are_not_called_beyond_its_range(train, tmp_path):
    table = tmp_path / "rare.csv"
    for rare, usual, count in ("lime", "red", 0), (1, 0, 1):
        table.write_text("x,y,kind\n" + "".join(
            f"{row % 7},{usual if row else rare},{'ab'[row % 2]}\n" for row in range(200)))
        result = train({"model": "backprop", "presentations": 0,
                        "data": {"source": "rare.csv", "label": "kind"}})
        notices = pnsim("apply", result.path, table).stderr
        assert notices.count("saturated") == notices.count("as training itself does") == count


def test_a_network_without_hidden_layers_that_fails_is_told_to_add_one(train, tmp_path):
    (tmp_path / "xor.csv").write_text("a,b,y\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    result = train({"model": "backprop", "data": {"source": "xor.csv"}, "backprop": {"hidden": []}})
    assert "add a layer to backprop.hidden" in result.stderr


@pytest.mark.parametrize("keys, cause", [
    ({"init": 0}, "leave backprop.init unset"),
    ({"activation": "relu", "rate": 1, "format": "float"}, "layer 1 are off or at their limit"),
    ({**THESIS, "hidden": [1024], "rate": 2, "format": "float"}, "are saturated"),
    ({**THESIS, "hidden": [8] * 5, "init_range": 0.3}, "fade away before layer"),
    ({"format": "Q3.3", "guard_bits": 0, "init_range": 0.01, "hidden": []}, "lack of precision"),
], ids=str)
def test_a_network_that_gives_one_class_names_the_cause(train, clusters, keys, cause):
    [notice] = [line for line in train(clusters, {**keys_of(keys), "presentations": 3000})
                .stderr.splitlines() if "the network" in line or "stopped" in line]
    assert "gives every training row the same class" in notice and cause in notice


def test_a_network_that_does_no_better_than_the_mean_says_so(train, tmp_path):
    np.savetxt(tmp_path / "noise.csv", np.random.default_rng(9).random((3000, 2)), delimiter=",")
    result = train({"model": "backprop", "presentations": 9000,
                    "data": {"source": "noise.csv", "targets": [2]}})
    assert "no better than the mean" in result.stderr and "nothing in the inputs" in result.stderr
