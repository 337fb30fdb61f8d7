"""Estimates stay as near to the synthesised designs as docs/studies/validation.md says."""
import pytest

import compare
from harness import PNSIM

# These are the errors as they were measured, and not the targets, which some designs miss. Each
# figure has its lowest and highest error, its designs on target, and its pairs in the wrong order.
MEASURED = {
    "nangate45": {"area": (-0.08, 0.20, 25, 0), "energy": (-0.32, 0.58, 24, 5),
                  "clock": (-0.21, 0.49, 23, 8)},
    "osu018": {"area": (-0.14, 0.22, 6, 0), "energy": (-0.32, 0.32, 6, 2),
               "clock": (-0.25, 0.19, 9, 1)},
    "simple_pns": {"area": (0.11, 1.92, 18, 13), "energy": (-0.24, 1.56, 18, 8),
                   "clock": (-0.19, 1.49, 11, 21)},
}


@pytest.mark.parametrize("name", MEASURED)
def test_estimates_agree_with_synthesis(name, tmp_path):
    for figure, pairs in compare.compare(str(PNSIM), name, tmp_path).items():
        lowest, highest, on_target, wrong = MEASURED[name][figure]
        errors = compare.errors(pairs)
        assert lowest <= min(errors) and max(errors) <= highest, figure
        assert compare.count_on_target(name, figure, errors) >= on_target, figure
        assert compare.orders(pairs).count(False) <= wrong, figure
