"""Estimates stay as near to the synthesised designs as docs/studies/validation.md says."""
import pytest

import compare
from harness import PNSIM

# These are the errors as they were measured, and not the targets, which some designs miss. Each
# figure has its lowest and highest error, its designs on target, and its pairs in the wrong order.
MEASURED = {
    "nangate45": {"area": (-0.11, 0.05, 29, 0), "energy": (-0.21, 0.33, 26, 6),
                  "clock": (-0.22, 0.19, 29, 6)},
    "osu018": {"area": (-0.02, 0.06, 10, 0), "energy": (-0.24, 0.23, 8, 0),
               "clock": (-0.23, 0.17, 9, 0)},
    "larger": {"area": (-0.10, 0.09, 10, 0), "energy": (-0.32, 0.21, 7, 1),
               "clock": (-0.21, 0.13, 9, 0)},
    "simple_pns": {"area": (0.10, 1.66, 18, 12), "energy": (-0.44, 1.40, 19, 11),
                   "clock": (-0.41, 1.61, 11, 20)},
}


@pytest.mark.parametrize("name", MEASURED)
def test_estimates_agree_with_synthesis(name, tmp_path):
    for figure, pairs in compare.compare(str(PNSIM), name, tmp_path).items():
        lowest, highest, on_target, wrong = MEASURED[name][figure]
        errors = compare.errors(pairs)
        assert lowest <= min(errors) and max(errors) <= highest, figure
        assert compare.count_on_target(name, figure, errors) >= on_target, figure
        assert compare.orders(pairs).count(False) <= wrong, figure
