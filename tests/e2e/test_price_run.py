"""`pnsim price RUN.h5` gives what a new run on that machine would."""
import csv
import io
import json
import re
import shlex

import h5py
import pytest

from harness import ROOT, Result, pnsim, settings
from interruptions import checkpoint
from pricing import CATEGORY, MAP, MODELS, SIGN, SUMS, THREE_LEVELS, costs, price, refused

MESHES = {"pns": 12, "pns_per_chip": 4, "on_chip": {"topology": "mesh"}}
OLD = ROOT / "tests" / "stored" / "1"


def on(machine, config):
    return {**config, "machine": machine}


@pytest.mark.parametrize("model", MODELS)
def test_each_varied_machine_costs_what_a_new_run_does(model, train):
    config = on(MESHES, MODELS[model])
    result = train(config)
    assert costs(price(result.path)) == costs(result.summary)
    rows = price(result.path, {"machine.off_chip.topology": "torus"},
                 "--vary", "machine.pns=5,36", "--vary", "machine.on_chip.buffer=2")
    assert [row["keys"]["machine.pns"] for row in rows] == [5, 36]
    for row in rows:
        fresh = train(config, {"machine.off_chip.topology": "torus", **row["keys"]})
        assert costs(row) == costs(fresh.summary)


@pytest.mark.parametrize("machine, first, keys", [
    ({"pns": 4}, {}, {"machine.pns": 16}),
    ({"pns": 4, "pns_per_chip": 4}, {}, {"machine.pns": 16}),
    ({"pns": 12, "pns_per_chip": 4}, {}, {"kohonen.winner": "tree"}),
    ({"pns": 12, "pns_per_chip": 4}, {"kohonen.winner": "grid"}, {"machine.pns": 48}),
    ({"pns": "per-node"}, {}, {"machine.pns": 5}),
    ({"pns": 5}, {}, {"machine.pns": "per-node"}),
    ({"chips": 3, "pns_per_chip": 4}, {}, {"machine.pns_per_chip": 2}),
    ({"pns": 12, "pns_per_chip": 4}, {}, {"machine.chips": 6}),
    ({"preset": "thesis"}, {}, {"machine.preset": "cnaps"}),
    ({"preset": "thesis", "clock_mhz": 25}, {}, {"machine.preset": "chiplet"}),
    ({"preset": "cnaps", "pns": 8}, {}, {"machine.preset": None}),
    ({}, {}, {"machine.preset": "thesis"}),
    (MESHES, {}, {"machine": THREE_LEVELS}),
    (THREE_LEVELS, {}, {"machine.levels.board.latency": 1, "machine.pns": 40}),
])
def test_keys_that_were_not_given_are_derived_again(machine, first, keys, train):
    config = on(machine, MAP)
    assert costs(price(train(config, first).path, keys)) == costs(
        train(config, {**first, **keys}).summary)


@pytest.mark.parametrize("config", [MAP, SIGN])
def test_a_pn_per_rank_stays_the_stored_count(config, train):
    rows = price(train(config, ranks=2).path, {}, "--vary", "machine.clock_mhz=10,20")
    assert [row["machine"]["pns"] for row in rows] == [2, 2]


def test_a_resumed_run_still_knows_what_was_given(config_file, tmp_path, train):
    config, path = config_file(on({"pns": 4}, {**MAP, "presentations": 3000})), tmp_path / "a.h5"
    checkpoint(config, path)
    assert costs(price(path)) == costs(Result(path).summary)
    assert "unfinished" in pnsim("price", path).stderr
    pnsim("run", config, "-o", path, "--resume")
    assert costs(price(path, {"machine.pns": 9})) == costs(
        train(config, {"machine.pns": 9}).summary)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("x,y,class\n" + "".join(f"{n % 7 / 7},{n % 5 / 5},{'ab'[n % 2]}\n"
                                            for n in range(30)))
    return path


def test_a_map_that_stopped_early_needs_no_data(table, train):
    config = {"presentations": 9000, "data": {"source": table}, "machine": MESHES,
              "kohonen": {"map": [4, 4], "stop": {"quantization_error": 0.3}}}
    result, fresh = train(config), train(config, {"machine.pns": 16}).summary
    assert fresh["presentations"] < 9000
    table.unlink()
    assert costs(price(result.path, {"machine.pns": 16})) == costs(fresh)


def test_a_replay_checks_its_data(table, train, tmp_path):
    result = train(on(MESHES, {**SIGN, "data": {"source": table}}))
    moved = table.rename(tmp_path / "moved.csv")
    assert re.search("rows.csv: No such file.*replayed", refused("price", result.path))
    assert costs(price(result.path, {"data.source": moved})) == costs(result.summary)
    table.write_text(moved.read_text() + "0.5,0.5,a\n")
    assert "the data has changed" in refused("price", result.path)


def test_a_replay_checks_its_first_weights(train):
    config = on(MESHES, SIGN)
    first = train(config).path
    result = train(config, {"backprop.init": first})
    assert costs(price(result.path)) == costs(result.summary)
    train(config, {"seed": 2}).path.replace(first)
    assert "the first weights have changed" in refused("price", result.path)
    first.unlink()
    assert f"{first} is missing" in refused("price", result.path)


def test_a_replay_must_reach_the_stored_weights(train):
    path = train(on(MESHES, SIGN)).path
    with h5py.File(path, "r+") as file:
        file.attrs["config"] = file.attrs["config"].replace("seed: 1", "seed: 2")
    assert "does not reproduce its weights" in refused("price", path)


def test_a_machine_file_must_be_as_it_was(config_file, train):
    machine = config_file({"machine": THREE_LEVELS})
    result = train(on({"preset": machine}, MAP))
    keys = {"machine.levels.package.width": 4}
    assert costs(price(result.path, keys)) == costs(
        train(on({"preset": machine}, MAP), keys).summary)
    machine.write_text(machine.read_text().replace("200", "300"))
    assert "machine.levels.board.latency_ns differs" in refused("price", result.path)
    assert price(result.path, {"machine.preset": machine})["levels"]["board"]["latency"] == 8
    machine.unlink()
    assert "is missing or has changed" in refused("price", result.path)
    assert price(result.path, {"machine.preset": "thesis"})["machine"]["pns"] == 48


@pytest.mark.parametrize("options, words", [
    (["--set", "seed=2"], "seed is a learning key"),
    (["--set", "kohonen.delay=null"], "kohonen.delay is a learning key"),
    (["--set", "data.source=disc"], "data.source is a learning key"),
    (["--vary", "kohonen.rate=0.1,0.2"], "kohonen.rate is a learning key"),
    (["--vary", "machine.pnz=1,2"], "did you mean 'machine.pns'"),
    (["--vary", "machine.memory_bytes=1,2"], "(in the variant machine.memory_bytes=1)"),
    (["--vary", "machine.pns=2", "--set", "machine.pns=3"], "both --vary and --set"),
    ([word for key in ("pns", "clock_mhz", "root_cycles")
      for word in ("--vary", f"machine.{key}={','.join(map(str, range(1, 31)))}")],
     "27000 machines"),
])
def test_options_that_are_refused(options, words, train):
    assert words in refused("price", train(on(MESHES, MAP)).path, *options)


@pytest.mark.parametrize("config, keys", [(SUMS, {"backprop.format": "float"}),
                                          (CATEGORY, {"category.prototypes_per_pn": 4})])
def test_a_machine_that_changes_the_weights_is_refused(config, keys, train):
    result = train(on({"pns": 2}, config), keys)
    assert train(on({"pns": 5}, config), keys).checksum != result.checksum
    assert "would change the weights" in refused("price", result.path, "--set", "machine.pns=5")
    assert price(result.path, {"machine.pns_per_chip": 1})["machine"]["chips"] == 2


def test_an_array_that_never_fills_may_grow(train):
    config, keys = on({"pns": 2}, CATEGORY), {"category.prototypes_per_pn": 1000}
    assert costs(price(train(config, keys).path, {"machine.pns": 5})) == costs(
        train(config, {**keys, "machine.pns": 5}).summary)


def test_a_run_whose_keys_changed_is_refused(config_file, tmp_path):
    path = tmp_path / "tuned.h5"
    pnsim("shell", config_file(MAP), input=f"step 9\nset kohonen.rate=0.1\nrun\nsave {path}\n")
    assert "changed while it ran (at 9, kohonen.rate" in refused("price", path)


def test_a_file_of_format_1_is_priced_where_its_keys_leave_no_doubt(train):
    path, config = OLD / "runs" / "finished.h5", OLD / "runs" / "finished.yaml"
    old_defaults = {"data.scale": "fit", "machine.pj.memory": 10, "machine.fused": False,
                    "machine.technology": "pnsim-0.2"}
    keys = {"machine.clock_mhz": 100, "machine.on_chip.width": 4}
    assert costs(price(path, keys)) == costs(train(config, {**keys, **old_defaults}).summary)
    for keys in {"machine.pns": 6}, {"kohonen.winner": "bus"}:
        advice = shlex.split(refused("price", path, *settings(keys)).split("options: ")[1])
        again = json.loads(pnsim("price", path, *advice, *settings(keys), "--json").stdout)
        assert costs(again) == costs(train(config, {**keys, **old_defaults}).summary)


@pytest.mark.parametrize("model", ["backprop", "category"])
def test_a_file_of_format_1_replays(model):
    old = Result(OLD / f"{model}.h5").summary
    assert price(OLD / f"{model}.h5")["presentations"] == old["presentations"]


def test_the_table_has_the_same_figures_in_each_style(train):
    options = [train(on(MESHES, MAP)).path, "--vary", "kohonen.winner=chain,[chain,central]",
               "--vary", "machine.preset=null,thesis"]
    rows = json.loads(pnsim("price", *options, "--json").stdout)
    cells = list(csv.DictReader(io.StringIO(pnsim("price", *options, "--csv").stdout)))
    header, *lines = pnsim("price", *options).stdout.splitlines()
    assert header.split()[:5] == ["winner", "preset", "pns", "chips", "cycles"]
    assert [row["kohonen.winner"] for row in cells] == ["chain"] * 2 + ["[chain, central]"] * 2
    for row, cell, line in zip(rows, cells, lines, strict=True):
        assert float(cell["cost.joules"]) == row["cost"]["joules"]
        assert cell["variant"] == row["variant"] and line.startswith(cell["kohonen.winner"])
        assert f" {row['cost']['cycles']:,} " in line


def test_a_map_with_a_machine_file_keeps_the_topology_of_its_search(train, tmp_path):
    (tmp_path / "machine.yaml").write_text("machine: {pns: 4, clock_mhz: 100}\n")
    result = train({"presentations": 20, "kohonen": {"map": [4, 4]},
                    "machine": {"preset": "machine.yaml"}})
    assert costs(price(result.path)) == costs(result.summary)
