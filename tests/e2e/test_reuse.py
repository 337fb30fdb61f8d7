"""Rows may share the read of a weight, and PNs may share their chip's copy of the rows."""
import json

import pytest

from harness import pnsim, settings
from pricing import CATEGORY, CHARACTERS, MAP, costs, price, refused

GROUPS = {"model": "backprop", "presentations": 640, "data": CHARACTERS,
          "backprop": {"hidden": [512], "accumulate": 64}, "machine": {"pns": 1}}
SERVING = {**GROUPS, "machine": {"pns": 1, "task": "inference"}}
BATCHES = {"presentations": 512, "data": CHARACTERS,
           "kohonen": {"map": [32, 32], "training": "batch", "batch": 128}, "machine": {"pns": 1}}


@pytest.fixture
def estimate(config_file):
    def estimate(config, keys=None):
        return json.loads(pnsim("estimate", config_file(config), "--json", *settings(keys)).stdout)
    return estimate


@pytest.mark.parametrize("config", [GROUPS, SERVING, BATCHES], ids=["groups", "pass", "batches"])
def test_reuse_saves_energy_where_the_memory_is_large(config, estimate):
    alone, shared = (estimate(config, {"machine.reuse": rows})["cost"] for rows in (1, 4))
    assert shared["joules"] < alone["joules"]
    assert shared["area_mm2"] > alone["area_mm2"]
    assert shared["cycles"] >= alone["cycles"]


def test_reuse_costs_energy_where_the_weights_are_in_registers(estimate):
    config = {"presentations": 512, "data": {"source": "square", "rows": 128},
              "kohonen": {"map": [4, 4], "training": "batch", "batch": 128},
              "machine": {"pns": 16, "rows_in_flight": 16}}
    alone, shared = (estimate(config, {"machine.reuse": rows}) for rows in (1, 4))
    assert alone["machine"]["cells"] == shared["machine"]["cells"] == "registers"
    assert shared["cost"]["joules"] > alone["cost"]["joules"]


def test_rows_that_go_together_fill_a_pipeline_more_slowly(estimate):
    keys = {"machine": {"pns": "per-node"}}
    alone, shared = (estimate(GROUPS, {**keys, "machine.reuse": rows})["cost"] for rows in (1, 64))
    assert shared["cycles"] > alone["cycles"]


def test_a_row_that_needs_the_last_update_shares_nothing(estimate):
    config = {**MAP, "machine": {"pns": 4}}
    assert costs(estimate(config, {"machine.reuse": 4})) == costs(estimate(config))


@pytest.mark.parametrize("config", [GROUPS, BATCHES], ids=["groups", "batches"])
def test_a_shared_copy_of_the_rows_trades_memory_for_traffic(config, estimate):
    keys = {"machine": {"pns": 256, "pns_per_chip": 64, "rows_in_flight": 32}}
    own, shared = (estimate(config, {**keys, "machine.shared_rows": each})
                   for each in (False, True))
    assert shared["cost"]["area_mm2"] < own["cost"]["area_mm2"]
    assert shared["traffic"]["shared_input"]["bits"] == 4 * own["traffic"]["input"]["bits"]
    assert shared["off_chip_bits"] == own["off_chip_bits"]


def test_a_run_is_priced_like_its_estimate(train, estimate):
    config = {**GROUPS, "presentations": 100, "backprop": {"hidden": [9], "accumulate": 16},
              "machine": {"pns": 8, "pns_per_chip": 4, "reuse": 2, "shared_rows": True}}
    assert costs(train(config).summary) == costs(estimate(config))


def test_prototypes_are_reused_in_inference(train):
    run = train({**CATEGORY, "machine": {"pns": 1, "task": "inference"}})
    assert price(run.path, {"machine.reuse": 4})["cost"]["area_mm2"] > (
        run.summary["cost"]["area_mm2"])


@pytest.mark.parametrize("key, value", [("reuse", 2), ("shared_rows", True)])
def test_the_verilog_refuses_them(key, value, train, tmp_path):
    run = train({**MAP, "machine": {"pns": 4, key: value}})
    assert f"machine.{key}" in refused("export", run.path, "--verilog", "-o", tmp_path / "v")
