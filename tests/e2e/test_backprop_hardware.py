"""The exported network is the judge of a run's weights and cycles."""
import random

import pytest

from hardware import Machine
from harness import messages, pnsim


def table(dice, folder, inputs, outputs):
    path = folder / "rows.csv"
    path.write_text("".join(
        "".join(f"{dice.uniform(-1, 1):.4f}," for _ in range(inputs)) + f"class{row % outputs}\n"
        for row in range(24)))
    return {"source": str(path)}


def random_schedule(dice, values, presentations):
    first, second = dice.choice(values), dice.choice(values)
    return dice.choice([first, {"from": first, "to": 0}, {0: first, presentations // 3: second},
                        {"from": first, "to": second, "over": presentations // 2}])


def random_network(seed, folder, largest, presentations):
    dice = random.Random(seed)
    backprop = {
        "hidden": [dice.randint(1, largest) for _ in range(dice.choice([1, 1, 2, 3]))],
        "propagation": ["exact", "sign", "threshold"][seed % 3],
        "activation": dice.choice(["relu", "sigmoid"]),
        "loss": dice.choice(["cross-entropy", "squared"]),
        "epsilon": 0,
    }
    # Each of these keeps its default half of the time.
    backprop |= {key: value for key, value in {
        "format": dice.choice(["Q0.7", "Q1.6", "Q3.8", "Q2.13", "Q4.19"]),
        "activation_bits": dice.choice([4, 6, 10]),
        "delta_bits": dice.choice([5, 8, 16]),
        "guard_bits": dice.choice([0, 0, 3]),
        "rate_bits": dice.choice([16, 21]),
        "rounding": dice.choice(["truncate", "floor"]),
        "rate": random_schedule(dice, [0.05, 0.3, 1, 6], presentations),
        "momentum": random_schedule(dice, [0, 0, 0.3, 0.9], presentations),
        "init_range": dice.choice([0.05, 2]),
    }.items() if dice.random() < 0.5}
    if backprop["propagation"] == "threshold":
        backprop["threshold"] = dice.choice([0, 0.002, 0.02])
    latency = dice.choice([0, 0, 0, 1, 3])
    machine = {
        "pns": dice.randint(1, largest), "lanes": dice.choice([1, 1, 2, 3, 4, 7, 16]),
        "clock_mhz": dice.choice([25, 500, 700, 1000, 1500]),
        "prefetch": latency == 0 and dice.random() < 0.7,
        "on_chip": {"latency": latency, "width": dice.choice([3, 8, 16, 32, 100])},
    }
    data = table(dice, folder, dice.randint(1, 2 * largest), dice.randint(2, largest))
    return {"model": "backprop", "seed": seed, "presentations": presentations, "data": data,
            "backprop": backprop, "machine": machine}


def check(machine, simulator="icarus"):
    machine.simulate(f"SIMULATOR={simulator}")
    print(f"cycle error {machine.cycle_error:+.5f}")
    assert machine.has_the_runs_weights
    assert abs(machine.cycle_error) <= 0.02


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_small_random_network_agrees(train, seed, tmp_path):
    check(Machine(train(random_network(seed, tmp_path, largest=5, presentations=12))))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 151))
def test_a_random_network_agrees(train, seed, tmp_path):
    check(Machine(train(random_network(seed, tmp_path, largest=9, presentations=30))))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 110))
def test_a_random_network_passes_lint(train, seed, tmp_path):
    done = Machine(train(random_network(seed, tmp_path, largest=9, presentations=1))).make("lint")
    assert done.returncode == 0, done.stderr


def busy_network(folder, propagation="exact"):
    """Its weights move far, on a bus that takes several flits for most packets."""
    return {"model": "backprop", "presentations": 10, "data": table(random.Random(1), folder, 3, 3),
            "backprop": {"hidden": [5], "propagation": propagation, "loss": "squared", "rate": 2,
                         "epsilon": 0},
            "machine": {"pns": 2, "lanes": 2, "clock_mhz": 1200, "on_chip": {"width": 4}}}


@pytest.mark.slow
@pytest.mark.parametrize("propagation, simulator", [
    ("exact", "icarus"), ("threshold", "icarus"), ("sign", "verilator")])
def test_the_network_of_the_faults_agrees_without_them(train, tmp_path, propagation, simulator):
    check(Machine(train(busy_network(tmp_path, propagation))), simulator)


@pytest.mark.slow
@pytest.mark.parametrize("propagation, name, right, wrong", [
    ("exact", "activation.v", "linear[ACTIVATION_BITS-1] ? 0 : linear", "linear"),
    ("exact", "all_sender.v", "node*BELOW+FIRST", "node*BELOW"),
    ("exact", "delta_unit.v", "out != 0 && ", ""),
    ("exact", "design.vh", "RATE_PLACES = 8", "RATE_PLACES = 9"),
    ("threshold", "drift_watch.v", " || drift < -limit", ""),
    ("threshold", "due_sender.v", "FIRST + at / BELOW", "at / BELOW"),
    ("exact", "fan_in.v", "BIAS_INPUT = BIAS;", "BIAS_INPUT = BIAS - 1;"),
    ("threshold", "fan_out.v", "message_hidden == FIRST + OWN", "message_hidden == OWN"),
    ("exact", "gather.v", "LAYER, sender, 0)", "LAYER, 0, 0)"),
    ("exact", "inbox.v", "is_ours && ", ""),
    ("exact", "lane.v", "GUARD_BITS, TRUNCATE", "GUARD_BITS, FLOOR"),
    ("threshold", "machine.v", "own_waits & ~earlier", "own_waits"),
    ("exact", "matrix.v", "column/LANES*NODES+node", "column/LANES*NODES"),
    ("exact", "merge.v", "at < COUNT", "at < COUNT - 1"),
    ("exact", "multiplier.v", "START) & MASK", "START)"),
    ("exact", "node_values.v", "node == at", "node >= at"),
    ("exact", "outbox.v", "== PACKET", ">= PACKET"),
    ("exact", "pick.v", "enable ? ", "1 ? "),
    ("exact", "pn.v", "product_chunk == 0", "product_chunk == 1"),
    ("exact", "rescale.v", "ONE >> 1", "0"),
    ("exact", "sigmoid.v", " + 0.5", ""),
    ("exact", "summer.v", "adds && !starts", "adds"),
])
def test_a_planted_fault_is_caught(train, tmp_path, propagation, name, right, wrong):
    machine = Machine(train(busy_network(tmp_path, propagation)))
    machine.plant(f"rtl/{name}", right, wrong)
    machine.simulate()
    assert not machine.has_the_runs_weights


@pytest.mark.parametrize("key, keys", [
    ("backprop.format", {"backprop.format": "float"}),
    ("backprop.propagation", {"backprop.propagation": "mirror"}),
    ("backprop.accumulate", {"backprop.accumulate": 2}),
    ("backprop.replicas", {"backprop.accumulate": 2, "backprop.replicas": 2}),
    ("backprop.rounding", {"backprop.rounding": "stochastic"}),
    ("backprop.noise_bits", {"backprop.noise_bits": 1}),
    ("machine.placement", {"machine.placement": "consecutive"}),
    ("machine.pns_per_chip", {"machine.pns_per_chip": 1}),
    ("machine.on_chip.topology", {"machine.on_chip.topology": "ring"}),
    ("machine.on_chip.width", {"machine.on_chip.width": "unlimited"}),
    ("machine.prefetch", {"machine.on_chip.latency": 2}),
])
def test_what_is_not_built_is_refused_by_its_key(train, tmp_path, key, keys):
    result = train(busy_network(tmp_path), keys)
    done = pnsim("export", result.path, "--verilog", "-o", tmp_path / "rtl", status=2)
    [message] = messages(done)
    assert f"{key}: the Verilog needs" in message
    assert not (tmp_path / "rtl").exists()
