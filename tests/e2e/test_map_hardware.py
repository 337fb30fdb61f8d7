"""The exported map is the judge of a run's weights and cycles."""
import random

import pytest

from harness import ROOT, messages, pnsim
from hardware import Machine


def random_schedule(dice, draw, presentations):
    return dice.choice([
        draw(), {"from": draw(), "to": draw()},
        {"from": draw(), "to": draw(), "over": presentations // 2},
        {0: draw(), presentations // 3: draw(), presentations // 2: draw()}])


def random_map(seed, folder, most_pns, presentations):
    dice = random.Random(seed)
    inputs = dice.choice([1, 2, 3, 5, 8])
    rows = folder / "rows.csv"
    rows.write_text("".join(",".join(f"{dice.uniform(-1, 1):.4f}" for _ in range(inputs)) + "\n"
                            for _ in range(40)))
    kohonen = {
        "map": [dice.randint(2, 20)] if dice.random() < 0.3 else [dice.randint(2, 6),
                                                                  dice.randint(2, 7)],
        "format": dice.choice(["U0.4", "U0.8", "U0.12", "U0.16", "Q0.7", "Q1.9", "Q3.20"]),
        "rounding": dice.choice(["truncate", "nearest", "floor"]),
        "metric": dice.choice(["euclidean", "manhattan", "chessboard"]),
        "rule": dice.choice(["shift", "bubble"]),
        "winner": dice.choice(["chain", "tree"]),
        "delay": dice.choice([0, 0, 1, 2, 5]),
    }
    if kohonen["rule"] == "shift":
        draws = {"alpha": lambda: dice.randint(0, 6), "beta": lambda: dice.randint(0, 5),
                 "stretch": lambda: dice.choice([1, 1, 2, 3])}
        kohonen["grid_distance"] = dice.choice(["manhattan", "chessboard"])
    else:
        draws = {"rate": lambda: dice.choice([0.01, 0.1, 0.3, 0.5, 0.9, 1.7]),
                 "radius": lambda: dice.randint(0, 8) / 2}
        kohonen["grid_distance"] = dice.choice(["manhattan", "chessboard", "euclidean"])
    kohonen |= {key: random_schedule(dice, draw, presentations) for key, draw in draws.items()}
    pns = dice.randint(1, most_pns)
    machine = {
        "pns": pns, "pns_per_chip": dice.choice([pns, dice.randint(1, pns), min(pns, 3)]),
        "lanes": dice.choice([1, 1, 2, 3, 4, 7, 16]),
        "clock_mhz": dice.choice([25, 25, 500, 900, 2000]),
        "prefetch": dice.random() < 0.7,
        "on_chip": {"latency": dice.choice([0, 0, 1, 2]), "width": dice.choice([5, 8, 32, 64])},
        "off_chip": {"latency": dice.choice([0, 1, 4, 9]), "width": dice.choice([3, 8, 12, 40])},
    }
    return {"model": "kohonen", "seed": seed, "presentations": presentations,
            "data": {"source": str(rows)}, "kohonen": kohonen, "machine": machine}


def check_random_map(train, seed, folder, most_pns, presentations):
    machine = Machine(train(random_map(seed, folder, most_pns, presentations)))
    machine.simulate("SIMULATOR=icarus")
    print(f"cycle error {machine.cycle_error:+.5f}")
    assert machine.has_the_runs_weights
    assert abs(machine.cycle_error) <= 0.02


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed < 3))
                                  for seed in range(1, 6)])
def test_a_small_random_map_agrees(train, seed, tmp_path):
    check_random_map(train, seed, tmp_path, most_pns=6, presentations=40)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 151))
def test_a_random_map_agrees(train, seed, tmp_path):
    check_random_map(train, seed, tmp_path, most_pns=14, presentations=100)


MAP = {"model": "kohonen", "presentations": 12, "data": {"source": "square"},
       "kohonen": {"map": [4, 5], "format": "U0.8", "radius": 1, "delay": 1},
       "machine": {"pns": 3, "pns_per_chip": 2, "lanes": 4, "clock_mhz": 500}}
TREE = {"kohonen.winner": "tree"}
# The lanes of a PN take so long that rows queue up on the chips.
QUEUED = {"machine.lanes": 1}
FAULTS = {
    "pipeline": ({}, "if (valid[stage])", "if (valid[stage+1])"),
    "fifo": (QUEUED, "if (frees) head <= next_head;", "if (take) head <= next_head;"),
    "reduction": ({}, "? a + b", "? a"),
    "lane": ({}, "half && (rest || !falls)", "1'b0"),
    "window": (QUEUED, "row <= bottom", "row < bottom"),
    "neighbourhood": ({}, "measure <= radius", "measure < radius"),
    "lane_group": (QUEUED, "BEATS == 1 || starts ? 0 : so_far", "0"),
    "field_store": ({}, "copies[read_copy]", "copies[write_copy]"),
    "pn": ({}, "match < so_far", "match > so_far"),
    "sender": ({}, "(FLITS-1-sent)*WIDTH", "sent*WIDTH"),
    "receiver": ({}, "has_c = passes || turn_c != turn", "has_c = 1"),
    "chain_station": ({}, "better(own_out, passing_out)", "own_out"),
    "tree_station": (TREE, '5, "least") of_matches', '5, "greatest") of_matches'),
    "machine": ({}, "= FIRST % COLUMNS", "= FIRST % COLUMNS + 1"),
}


def test_every_module_has_a_planted_fault():
    modules = {path.stem for folder in ("common", "map")
               for path in (ROOT / "tools" / "verilog" / folder).glob("*.v")}
    assert modules - {"bench"} == set(FAULTS)


@pytest.mark.slow
@pytest.mark.parametrize("module", FAULTS)
def test_a_planted_fault_is_caught(train, module):
    keys, right, wrong = FAULTS[module]
    machine = Machine(train(MAP, keys))
    machine.simulate()
    assert machine.has_the_runs_weights
    machine.plant(f"rtl/{module}.v", right, wrong)
    done = machine.make("simulate")
    assert "is stuck" in done.stdout or (done.returncode == 0 and not machine.has_the_runs_weights)


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, TREE], ids=["chain", "tree"])
def test_verilator_agrees_too(train, keys):
    machine = Machine(train(MAP, {"presentations": 500, **keys}))
    machine.simulate("SIMULATOR=verilator")
    assert machine.has_the_runs_weights
    assert abs(machine.cycle_error) <= 0.02


@pytest.mark.parametrize("key, value", [
    ("kohonen.format", "float"), ("kohonen.rule", "gaussian"), ("kohonen.map", [3, 3, 3]),
    ("kohonen.winner", "central"), ("kohonen.wrap", True), ("kohonen.rounding", "stochastic"),
    ("machine.fused", False), ("machine.placement", "tiles"),
    ("machine.off_chip.topology", "bus"), ("machine.on_chip.width", "unlimited")])
def test_what_is_not_built_is_refused_by_its_key(train, tmp_path, key, value):
    done = pnsim("export", train(MAP, {key: value}).path, "--verilog", "-o", tmp_path / "v",
                 status=2)
    [message] = messages(done)
    assert f"{key}: the Verilog needs " in message
    assert not (tmp_path / "v").exists()


def test_a_run_whose_data_has_moved_is_exported(train, tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("0.1,0.2\n0.3,0.9\n")
    run = train({"presentations": 9, "data": {"source": old}, "kohonen": {"map": [2, 2]},
                 "machine": {"pns": 2, "clock_mhz": 9000, "reuse": 4}})
    old.rename(new)
    words = ["export", run.path, "--verilog", "-o", tmp_path / "v"]
    assert "new path with --set" in pnsim(*words, status=2).stderr
    for other in "machine.lanes=2", "machine.clock_mhz=null", "machine={lanes: null}":
        assert "only new paths" in pnsim(*words, "--set", other, status=2).stderr
    old.write_text("0.1,0.2\n0.3,0.8\n")
    assert "data has changed" in pnsim(*words, "--set", f"data.source={old}", status=2).stderr
    assert "cannot be built" in pnsim(*words, "--set", f"data.source={new}").stderr
    assert (tmp_path / "v" / "stimulus.hex").exists()


def test_only_force_replaces_an_export_and_other_files_stay(train):
    machine = Machine(train(MAP))
    arguments = ["export", machine.result.path, "--verilog", "-o", machine.folder]
    bench = (machine.folder / "bench.v").read_text()
    (machine.folder / "bench.v").write_text("edited")
    (machine.folder / "rtl" / "notes.v").write_text("mine")
    assert "exists; --force replaces it" in messages(pnsim(*arguments, status=2))[0]
    assert (machine.folder / "bench.v").read_text() == "edited"
    pnsim(*arguments, "--force")
    assert (machine.folder / "bench.v").read_text() == bench
    assert (machine.folder / "rtl" / "notes.v").read_text() == "mine"
    machine.simulate()
    assert machine.has_the_runs_weights
