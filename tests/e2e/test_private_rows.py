"""A map's result shows where its data lies, and holds no row unless it is asked to."""
import h5py
import numpy as np
import pytest

from harness import pnsim


@pytest.fixture
def train_on(train, tmp_path):
    def train_on(rows, keys=None, **options):
        np.savetxt(tmp_path / "rows.csv", rows, delimiter=",")
        return train({"presentations": 500, "data": {"source": "rows.csv"},
                      "kohonen": {"map": [3, 3]}}, keys, **options)
    return train_on


def cloud(rows=400):
    return np.random.default_rng(1).normal([5, 50, 500], [3, 0.1, 2], (rows, 3))


def tables_with_a_row(result, rows):
    """Those that hold one of the rows, in the data's units or scaled."""
    scaled = (rows - result["data/input_offset"]) * result["data/input_factor"]
    found = []

    def visit(name, item):
        if getattr(item, "shape", ())[1:] == rows.shape[1:] and item.dtype.kind in "iuf":
            values = item[()][:, None] / 2 ** item.attrs.get("fraction_bits", 0)
            if any((abs(values - form).max(axis=2) < 1e-4).any() for form in (rows, scaled)):
                found.append(name)

    with h5py.File(result.path) as file:
        file.visititems(visit)
    return found


@pytest.mark.parametrize("keys", [{}, {"presentations": 0}, {"kohonen.delay": 9},
                                  {"kohonen.training": "batch"}])
def test_no_row_is_stored_by_default(train_on, keys):
    assert tables_with_a_row(train_on(cloud(), keys), cloud()) == []


@pytest.mark.slow
def test_a_key_asks_for_rows(train_on, tmp_path):
    result = train_on(cloud(), {"record.sample_rows": 100}, ranks=2)
    assert tables_with_a_row(result, cloud()) == ["data/sample"]
    np.testing.assert_allclose(result["data/sample"], cloud()[::4], atol=1e-4)
    pnsim("plot", result.path, "-o", tmp_path / "r.html", "--figure", "map")
    assert "sample of the training rows" in (tmp_path / "r.html").read_text()


def test_the_density_counts_rows_but_shows_no_lone_one(train_on):
    rows = np.vstack([cloud(2000), [[19, 50, 509], [-40, 50, 500]]])
    result = train_on(rows, {"data.scale": "fit"})
    assert result["data/widest_inputs"].tolist() == [0, 2, 1]
    x, y = result["data/density/x"], result["data/density/y"]
    counts = np.histogram2d(rows[:, 0], rows[:, 2], [x, y])[0]
    assert np.array_equal(result["data/density/rows"], np.where(counts < 5, 0, counts))
    assert result["data/density/rows"].sum() >= 0.94 * len(rows) and min(counts.shape) > 5
    assert -10 < x[0] and x[-1] < 19 and y[-1] < 509


def test_a_few_rows_have_no_density(train_on):
    with h5py.File(train_on(cloud(4)).path) as file:
        assert not {"density", "sample"} & set(file["data"])
