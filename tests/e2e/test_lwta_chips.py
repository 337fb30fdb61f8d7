"""pnsim against the LWTA paper's design in Verilog, under Icarus."""
import shutil
import subprocess

import numpy as np
import pytest

from harness import CONFIGS, ROOT, pnsim

VERILOG = ROOT / "tools" / "area" / "lwta"
BAND = CONFIGS / "lwta-band.yaml"


@pytest.fixture
def replay(tmp_path, train):
    """Trains with pnsim, then gives what the test bench prints for that run."""
    assert shutil.which("iverilog"), "these tests need Icarus Verilog (Debian's iverilog)"

    def replay(config, keys=None, parameters=None, fault=None):
        result = train(config, {"record.winners": True, **(keys or {})})
        pnsim("export", result.path, "-o", tmp_path / "weights.hex")
        np.savetxt(tmp_path / "presented.hex",
                   np.column_stack([result["presented/inputs"], result["presented/winners"]]), "%x")

        design = "".join(path.read_text() for path in sorted(VERILOG.glob("*.v")))
        if fault:
            assert design.count(fault[0]) == 1
            design = design.replace(*fault)
        (tmp_path / "design.v").write_text(design)
        overrides = [f"-Pbench.{name}={value}" for name, value in (parameters or {}).items()]
        subprocess.run(["iverilog", *overrides, "-o", "bench", "design.v"], cwd=tmp_path,
                       check=True)
        done = subprocess.run(["vvp", "bench"], cwd=tmp_path, text=True, capture_output=True)
        assert (done.returncode == 0) == ("weights match" in done.stdout), done.stdout
        return done.stdout
    return replay


@pytest.mark.parametrize("experiment", ["band", pytest.param("spiral", marks=pytest.mark.slow)])
def test_the_papers_experiments_match_at_every_presentation(replay, experiment):
    assert "18000 winners and 20 weights match" in replay(CONFIGS / f"lwta-{experiment}.yaml")


def test_uneven_chips_match_from_a_tie_at_the_largest_distance(replay, tmp_path):
    corners = tmp_path / "corners.csv"
    corners.write_text("255,255\n0,255\n255,0\n0,0\n128,127\n")
    keys = {"data.source": corners, "data.order": "sequential", "kohonen.init": 0,
            "kohonen.map": [15], "presentations": 200}
    printed = replay(BAND, keys, {"NEURONS": 15, "ON_FIRST_CHIP": 1, "FIRST_WEIGHT": 0})
    assert "200 winners and 30 weights match" in printed


@pytest.mark.parametrize("fault, presentations, complaint", [
    (("distance < down_in[11:4]", "distance <= down_in[11:4]"), 1, "LWTA winner differs"),
    (("distances[8*at+:8] < least", "distances[8*at+:8] <= least"), 1, "GWTA winner differs"),
    (("down_in(down), .up_out(up)", "down_in(OPEN_LINK), .up_out(up)"), 50, "LWTA winner differs"),
    (("x < w ? w - step : w + step", "x < w ? w - step - 1 : w + step + 1"), 1, "of node"),
    (("2000, 6000", "2001, 6000"), 2001, "of node"),
], ids=["local tie", "global tie", "cut link", "rounding", "late schedule"])
def test_a_fault_in_the_hardware_is_caught(replay, fault, presentations, complaint):
    assert complaint in replay(BAND, {"presentations": presentations}, fault=fault)
