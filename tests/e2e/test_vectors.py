"""The cases in tests/vectors, bit for bit."""
import json

import pytest

from harness import VECTORS

CASES = sorted(path.parent.name for path in VECTORS.glob("*/case.yaml"))


@pytest.mark.parametrize("ranks", [1, 2, pytest.param(3, marks=pytest.mark.slow), 7])
@pytest.mark.parametrize("case", CASES)
def test_weights_and_messages_match(train, case, ranks):
    expected = json.loads((VECTORS / case / "expected.json").read_text())
    result = train(VECTORS / case / "case.yaml", ranks=ranks)
    for name, weights in expected["weights"].items():
        assert result[f"weights/{name}"].tolist() == weights
    traffic = result.summary["traffic"]
    counted = {kind: traffic.get(kind, {"messages": 0})["messages"]
               for kind in expected["messages"]}
    assert counted == expected["messages"]
