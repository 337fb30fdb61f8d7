import json
import signal

import numpy as np
import pandas
import pytest

import harness
import pnsim

MAP = {"kohonen": {"map": [4, 5]}, "presentations": 400, "machine": {"pns": 4}}
CONFIGS = {"kohonen": MAP,
           "backprop": {"model": "backprop", "backprop": {"hidden": [3]}, "presentations": 900},
           "category": {"model": "category"}}


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test works in a folder of its own, and none may leave a temporary file."""
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    yield
    assert list(temporary.iterdir()) == []


@pytest.fixture(autouse=True)
def signals():
    """A background job starts with Ctrl-C ignored. The alarm ends a test that hangs in C."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(harness.HANG_SECONDS)
    yield
    signal.alarm(0)


@pytest.fixture(scope="session")
def frame():
    """Three classes of whole numbers, which every type of number holds exactly."""
    classes = np.arange(60) % 3
    rows = np.random.default_rng(1).integers(0, 20, (60, 3)) + 30 * classes[:, None] + [0, 9, 20]
    return pandas.DataFrame(rows, columns=["x", "y", "größe"]).assign(
        kind=np.array(["low", "=mid, quoted", "高"])[classes])


@pytest.fixture(scope="session")
def rows(frame):
    return np.ascontiguousarray(frame.iloc[:, :3], float)


@pytest.fixture(scope="session")
def trained(rows):
    return pnsim.run(MAP, data=rows)


def command(verb, config, *arguments, **options):
    with open("config.yaml", "w") as file:
        json.dump(config, file)
    return harness.pnsim(verb, "config.yaml", *arguments, **options)


def shown(*arguments):
    return json.loads(harness.pnsim(*arguments, "--json").stdout)


def simulated(summary):
    return {name: part for name, part in summary.items() if name != "host"}
