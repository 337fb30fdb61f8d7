"""Keys that have no effect. tests/run/test_idle_keys.c checks that they really have none."""
import re
import shutil
import struct

import h5py
import pytest

from harness import CONFIGS, messages, pnsim

MAP = {"model": "kohonen", "presentations": 50, "data": {"source": "disc", "rows": 20},
       "kohonen": {"map": [3, 3]}, "machine": {"pns": 2}}
NETWORK = {"model": "backprop", "presentations": 5, "data": {"source": "arm", "rows": 2},
           "backprop": {"hidden": [2], "threshold": 0.3}, "machine": {"pns": 2}}


def notices(done):
    return [line for line in done.stderr.splitlines() if "no effect" in line]


def test_a_run_gets_one_notice_per_cause_and_its_later_uses_get_none(train):
    result = train(MAP, {"backprop.rate": 0.25, "kohonen.alpha": 1, "kohonen.beta": 2}, ranks=2)
    assert notices(result) == [
        "pnsim: note: --set: kohonen.alpha, kohonen.beta have no effect "
        "without kohonen.rule: shift",
        "pnsim: note: --set: backprop.rate has no effect on model kohonen"]
    assert notices(pnsim("price", result.path, "--vary", "machine.pns=1,3")) == []
    [notice] = notices(pnsim("price", result.path, "--set", "machine.off_chip.latency=9"))
    assert "without machine.pns_per_chip" in notice


def test_a_stored_config_runs_again_without_a_notice(train, tmp_path):
    with h5py.File(train(MAP, {"kohonen.rule": "shift"}).path) as file:
        (tmp_path / "again.yaml").write_text(file.attrs["config"])
    assert notices(train(tmp_path / "again.yaml")) == []


def test_the_shipped_configs_get_no_notice(tmp_path):
    """Blank images stand in for Fashion-MNIST, which only the benchmarks install."""
    images, labels = tmp_path / "images-idx3-ubyte", tmp_path / "labels-idx1-ubyte"
    images.write_bytes(struct.pack(">4I", 0x803, 200, 28, 28) + bytes(200 * 28 * 28))
    labels.write_bytes(struct.pack(">2I", 0x801, 200) + bytes(range(10)) * 20)
    copies = shutil.copytree(CONFIGS, tmp_path / "configs")
    for path in copies.rglob("*.yaml"):
        path.write_text(re.sub(r"/usr/share/datasets/\S+", lambda name: str(
            labels if "labels" in name[0] else images), path.read_text()))
    for path in [*copies.glob("*.yaml"), *copies.glob("studies/*.yaml")]:
        quick = ["--set", "machine.timing=bound", "--set", "presentations=1"]
        assert notices(pnsim("estimate", path, *quick)) == [], path


def test_a_sweep_speaks_only_of_keys_that_no_variant_uses(config_file, tmp_path):
    def sweep(*varied):
        return pnsim("sweep", config_file(NETWORK), "-o", tmp_path / "study.h5", "--force",
                     *[f"--vary={axis}" for axis in varied])
    assert notices(sweep("backprop.propagation=exact,threshold")) == []
    assert len(notices(sweep("backprop.propagation=exact,sign"))) == 1
    [notice] = notices(sweep("model=kohonen,backprop", "backprop.rate=0.1,0.2"))
    assert "backprop.threshold has no effect without backprop.propagation" in notice


@pytest.mark.parametrize("command", ["sweep", "estimate"])
def test_varying_a_key_that_no_variant_uses_is_refused(config_file, tmp_path, command):
    output = ["-o", tmp_path / "study.h5"] if command == "sweep" else []
    done = pnsim(command, config_file(NETWORK), *output, "--vary", "backprop.threshold=0.1,0.2",
                 "--vary", "backprop.propagation=exact,sign", status=2)
    assert "without backprop.propagation: threshold" in messages(done)[0]
    assert list(tmp_path.glob("study.h5*")) == []
