"""A map that starts on the principal axes of its rows."""
import numpy as np
import pytest

from harness import assert_same


def start_of(rows, folder, **keys):
    np.savetxt(folder / "rows.csv", rows, delimiter=",")
    return {"model": "kohonen", "presentations": 1, "machine": {"pns": 4},
            "data": {"source": "rows.csv", "scale": "none"},
            "kohonen": {"init": "pca", "format": "float", "rule": "shift", "alpha": 999, **keys}}


@pytest.mark.parametrize("sides", [[4, 7], [5, 5], [9], [2, 5, 3]])
def test_the_longest_axis_follows_the_widest_spread(train, tmp_path, sides):
    dice = np.random.default_rng(1)
    turn = np.linalg.qr(dice.normal(size=(5, 5)))[0]
    rows = dice.normal(size=(300, 5)) * [8, 4, 2, 1, 0.5] @ turn + 3
    variances, axes = np.linalg.eigh(np.cov(rows.T, bias=True))
    places = np.indices(sides).reshape(len(sides), -1)
    expected = rows.mean(0)
    for order, axis in enumerate(np.argsort(-np.array(sides), kind="stable"), 1):
        way = axes[:, -order] * np.sign(max(axes[:, -order], key=abs))
        offsets = (2 * places[axis] + 1) / sides[axis] - 1
        expected = expected + np.outer(offsets, np.sqrt(3 * variances[-order]) * way)
    weights = train(start_of(rows, tmp_path, map=sides))["weights/map"]
    assert np.allclose(weights, expected, atol=1e-4)


def test_the_start_is_the_same_on_any_host(train, tmp_path):
    config = start_of(np.random.default_rng(2).random((5000, 3)), tmp_path, map=[32, 32],
                      format="U0.16")
    assert_same(train(config), train(config, {"host.isa": "plain"}, ranks=3), but=["@config"])


def test_rows_without_spread_put_every_node_on_them(train, tmp_path):
    weights = train(start_of([[2, 5]] * 4, tmp_path, map=[2, 2, 2]))["weights/map"]
    assert weights.tolist() == [[2, 5]] * 8
