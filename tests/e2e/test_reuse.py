"""Rows may share the read of a weight, and PNs may share their chip's copy of the rows."""
import random

import pytest

from pricing import CATEGORY, CHARACTERS, MAP, costs, price, refused

GROUPS = {"model": "backprop", "presentations": 640, "data": CHARACTERS,
          "backprop": {"hidden": [512], "accumulate": 64}, "machine": {"pns": 1}}
SERVING = {**GROUPS, "backprop": {"hidden": [8192], "accumulate": 64},
           "machine": {"pns": 1, "task": "inference"}}
BATCHES = {"presentations": 512, "data": CHARACTERS,
           "kohonen": {"map": [32, 32], "training": "batch", "batch": 128}, "machine": {"pns": 1}}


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
    assert costs(estimate(config)) == costs(alone)


@pytest.mark.parametrize("config", [GROUPS, SERVING, BATCHES], ids=["groups", "pass", "batches"])
def test_the_default_reuses_where_that_pays_and_says_how_much(config, estimate):
    chosen, alone = estimate(config), estimate(config, {"machine.reuse": 1})
    assert chosen["machine"]["reuse"] > alone["machine"]["reuse"] == 1
    assert chosen["cost"]["joules"] < alone["cost"]["joules"]
    assert costs(chosen) == costs(estimate(config, {"machine.reuse": chosen["machine"]["reuse"]}))


@pytest.mark.parametrize("config", [GROUPS, SERVING, BATCHES], ids=["groups", "pass", "batches"])
def test_the_default_fits_wherever_rows_alone_do(config, estimate):
    needed = estimate(config, {"machine.reuse": 1})["cost"]["fullest_pn_bytes"]["total"]
    tight, roomy = (estimate(config, {"machine.memory_bytes": size})["machine"]["reuse"]
                    for size in (needed, 2 * needed))
    assert roomy > tight == 1


@pytest.mark.parametrize("seed", range(12))
def test_the_default_is_never_much_worse_than_rows_alone(seed, estimate):
    dice = random.Random(seed)
    keys = {"machine.pns": dice.choice([1, 4, 16, 64]), "machine.lanes": dice.choice([1, 4, 64]),
            "machine.clock_mhz": dice.choice([25, 500]), "machine.pns_per_chip": 16,
            "machine.cells": dice.choice(["auto", "fast", "registers"])}
    config = dice.choice([GROUPS, SERVING, BATCHES])
    chosen, alone = (estimate(config, keys | more)["cost"] for more in ({}, {"machine.reuse": 1}))
    assert chosen["joules"] < 1.1 * alone["joules"]
    assert chosen["area_mm2"] <= 1.1 * alone["area_mm2"]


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


def test_a_stored_run_chooses_again_for_another_machine(train, estimate):
    config = {**GROUPS, "presentations": 64}
    run, keys = train(config), {"machine.pns": "per-node"}
    assert costs(price(run.path)) == costs(run.summary)
    assert costs(price(run.path, keys)) == costs(estimate(config, keys))
    assert price(run.path, keys)["machine"]["reuse"] < run.summary["machine"]["reuse"]


def test_prototypes_are_reused_in_inference(train):
    run = train({**CATEGORY, "machine": {"pns": 1, "task": "inference"}})
    alone, shared = (price(run.path, {"machine.reuse": rows})["cost"] for rows in (1, 4))
    assert shared["area_mm2"] > alone["area_mm2"]
    assert run.summary["cost"]["joules"] <= alone["joules"]


@pytest.mark.parametrize("key, value", [("reuse", 2), ("shared_rows", True)])
def test_the_verilog_refuses_them(key, value, train, tmp_path):
    run = train({**BATCHES, "machine": {"pns": 4, "reuse": 1, key: value}})
    assert f"machine.{key}" in refused("export", run.path, "--verilog", "-o", tmp_path / "v")
