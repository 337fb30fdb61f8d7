"""Back propagation across ranks: the same results, and real messages only where they are due."""
import numpy as np
import pytest

from harness import CONFIGS, Result, assert_same, pnsim
from interruptions import MODELS, checkpoint

ARM = CONFIGS / "backprop-arm.yaml"
DEEP = {"model": "backprop", "presentations": 120, "data": {"source": "arm", "rows": 300},
        "backprop": {"hidden": [37, 2, 19], "rate": 0.9, "threshold": 0.004, "init_range": 1,
                     "activation": "sigmoid", "loss": "squared"},
        "machine": {"pns": 5}, "record": {"trace_every": 7}}
RELU = {"activation": "relu", "loss": "cross-entropy", "rate": 0.002, "init_range": 0.5}


def assert_alike(result, other):
    """As assert_same, for runs whose configs name different instruction sets."""
    ours, theirs = result.contents(), other.contents()
    assert {name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)} == \
        {"@config"}


def backprop(**keys):
    return {f"backprop.{key}": value for key, value in keys.items()}


@pytest.mark.parametrize("ranks, keys", [
    (3, backprop(propagation="exact", rounding="stochastic", noise_bits=2)),
    (3, backprop(propagation="mirror", rounding="stochastic", noise_bits=1, accumulate=7)),
    (7, {**backprop(propagation="threshold"), "machine.placement": "consecutive"}),
    (2, backprop(propagation="random", format="Q3.20", activation_bits=12)),
    (3, backprop(propagation="sign", format="float", rate=8)),
    (3, backprop(propagation="partial-sum", format="float", accumulate=3)),
    (2, {**backprop(propagation="mirror", format="float"), "machine.pns": "per-node"}),
    pytest.param(3, backprop(propagation="sign", rounding="truncate", **RELU),
                 marks=pytest.mark.slow),
    (2, backprop(propagation="partial-sum", format="float", **RELU)),
    (2, backprop(propagation="mirror", accumulate=5, activation_bits=16, **RELU)),
    # Blocks and lists of weights that need several messages each.
    (3, {**backprop(propagation="exact", hidden=[700, 1100]), "presentations": 3}),
    pytest.param(3, {**backprop(propagation="threshold", hidden=[300, 300], threshold=0,
                                format="float"), "presentations": 3}, marks=pytest.mark.slow),
])
def test_neither_ranks_nor_instruction_set_change_anything(train, ranks, keys):
    assert_alike(train(DEEP, {**keys, "host.isa": "plain"}), train(DEEP, keys, ranks=ranks))


def test_exact_mirror_and_partial_sum_give_the_same_weights(train):
    keys = backprop(rounding="stochastic", noise_bits=1, accumulate=2)
    checksums = {train(DEEP, {**keys, **backprop(propagation=rule)}, ranks=ranks).checksum
                 for rule, ranks in [("exact", 1), ("mirror", 1), ("partial-sum", 2)]}
    assert len(checksums) == 1
    assert train(DEEP, {**keys, **backprop(propagation="threshold")}).checksum not in checksums


def test_mirrored_sums_and_momentum_resume_on_other_ranks(train, config_file, tmp_path):
    usual, output = MODELS["backprop"], tmp_path / "out.h5"
    config = config_file({**usual, "backprop": {**usual["backprop"], "propagation": "mirror",
                                                "accumulate": 333}})
    assert checkpoint(config, output).returncode == 3
    pnsim("run", config, "-o", output, "--resume", ranks=3)
    assert_same(Result(output), train(config))


def test_wide_saturated_fan_in_is_exact_on_any_ranks(train):
    keys = {**backprop(hidden=[4100, 3], init_range=1e6), "presentations": 4}
    one = train(DEEP, {**keys, "host.isa": "plain", "record.snapshots": [0]})
    assert np.isin(one["snapshots/0/layer2"], [-32768, 32767]).sum(axis=-1).min() > 4096
    assert_alike(one, train(DEEP, {**keys, "record.snapshots": [0]}, ranks=2))


def monitored(train, tmp_path, keys):
    """The program's point-to-point bytes and messages, as Open MPI itself counts them."""
    prefix = tmp_path / "monitor"
    options = {"pml": "ob1,monitoring", "pml_monitoring_enable": 2,
               "pml_monitoring_enable_output": 3, "pml_monitoring_filename": prefix}
    train(ARM, {"backprop.epsilon": 0, **keys}, ranks=3,
          mpirun=[word for option in options.items() for word in ("--mca", *option)])
    lines = [line.split() for rank in range(3)
             for line in (tmp_path / f"monitor.{rank}.prof").read_text().splitlines()]
    return np.array([(int(words[3]), int(words[5])) for words in lines if words[:1] == ["E"]]
                    + [(0, 0)]).sum(axis=0)


@pytest.mark.slow
def test_real_bytes_fall_with_the_simulated_messages(train, tmp_path):
    presentations = 9000  # about what the arm needs
    exact, threshold = (
        monitored(train, tmp_path, {"backprop.propagation": rule, "presentations": presentations})
        for rule in ("exact", "threshold"))
    assert exact[0] > presentations * 500 and exact[1] >= presentations
    assert 0 < threshold[0] < exact[0] / 100
    assert threshold[1] < exact[1] / 2


def test_quiet_presentations_send_no_message(train, tmp_path):
    keys = backprop(propagation="threshold", threshold=100)
    short, long = (monitored(train, tmp_path, {**keys, "presentations": count})
                   for count in (1, 500))
    assert short.tolist() == long.tolist()
