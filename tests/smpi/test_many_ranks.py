"""On 64 hosts of a simulated cluster, every result is the one that a single rank gives."""
import json

import pytest

from harness import BUILD, ROOT, Result, assert_same, pnsim

HOSTS = 64
MACHINE = {"pns": 100, "pns_per_chip": 8}
# Its rows are large enough to travel host by host.
MAP = {"presentations": 60, "data": {"source": "uniform", "rows": 400, "dims": 400},
       "kohonen": {"map": [21, 19]}, "machine": MACHINE}
LAYERS = {"model": "backprop", "presentations": 24, "data": {"source": "characters"},
          "backprop": {"hidden": [90, 50], "propagation": "threshold", "threshold": 0.002},
          "machine": MACHINE, "record": {"trace_every": 5}}
REPLICAS = {**LAYERS, "presentations": 70, "machine": {"pns": 96},
            "backprop": {**LAYERS["backprop"], "replicas": 32, "accumulate": 32}}
LETTERS = {"model": "category", "data": {"source": "characters"}, "machine": MACHINE}


def compare(tmp_path, config, command, *options, on_cluster=(), hosts=HOSTS):
    (tmp_path / "job.yaml").write_text(json.dumps(config))
    job = [command, "job.yaml", *options, "-o"]
    pnsim(*job, "alone.h5", cwd=tmp_path)
    pnsim(hosts, BUILD / "smpi" / "pnsim", *job, "many.h5", *on_cluster, cwd=tmp_path,
          program=ROOT / "tools" / "smpi" / "run")
    many = Result(tmp_path / "many.h5")
    assert_same(many, Result(tmp_path / "alone.h5"))
    return many


@pytest.mark.parametrize("config", [MAP, {**MAP, "host": {"transport": "faithful"}}, LAYERS,
                                    REPLICAS, LETTERS],
                         ids=["map", "faithful map", "layers", "replicas", "letters"])
def test_a_run(tmp_path, config):
    assert compare(tmp_path, config, "run").summary["host"]["ranks"] == HOSTS


def test_a_rank_count_that_is_no_power_of_two(tmp_path):
    assert compare(tmp_path, LAYERS, "run", hosts=19).summary["host"]["ranks"] == 19


@pytest.mark.parametrize("group", [1, 4])
def test_a_sweep(tmp_path, group):
    config = {"data": {"source": "characters"}, "kohonen": {"map": [4, 4]}, "machine": {"pns": 4}}
    study = compare(tmp_path, config, "sweep", "--seeds=50", "--vary=presentations=5,20,60",
                    "--vary=kohonen.winner=chain,tree", on_cluster=[f"--group={group}"])
    assert set(study["host/runs/ranks"]) == {group}
