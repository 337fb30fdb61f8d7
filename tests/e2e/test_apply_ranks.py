"""apply under a launcher."""
import os
import signal

import numpy as np
import pytest

from harness import PNSIM, messages, pnsim
from interruptions import Job

ROWS = 45_000  # more than three ranks of a map take in one round


def write_rows(path, count, labelled=False):
    """Some rows have a gap, the first and the last among them."""
    values = np.random.default_rng(count).integers(100, size=(count, 3)).astype(str)
    values[[0, 1, count // 3, count // 2, -1], 1] = ""
    lines = [",".join(row) + (f',"kind, {int(row[0]) // 40}"' if labelled else "")
             for row in values]
    path.write_text("\n".join(["x,y,z" + ",kind" * labelled, *lines, ""]))
    return path


@pytest.fixture
def trained(train, tmp_path):
    data = {"source": write_rows(tmp_path / "train.csv", 60, labelled=True), "missing": "drop"}
    return lambda model="kohonen", seed=1: train(
        {"model": model, "seed": seed, "presentations": 200, "data": data}).path


@pytest.mark.parametrize("model, rows", [("kohonen", ROWS), ("backprop", 500), ("category", 6)])
def test_the_output_is_that_of_one_rank(trained, tmp_path, model, rows):
    words = ["apply", trained(model), write_rows(tmp_path / "rows.csv", rows)]
    alone = pnsim(*words, env={"OMPI_MCA_pml": "absent"}).stdout  # which MPI could not start with
    assert alone.count("\n") == rows + 1
    assert pnsim(*words, ranks=3).stdout == alone


def test_bad_data_gets_one_message(trained, tmp_path):
    done = pnsim("apply", trained(), tmp_path / "absent.csv", ranks=2, status=2)
    [message] = messages(done)
    assert "absent.csv" in message and done.stdout == ""


def test_ranks_with_different_networks_are_refused(trained, tmp_path):
    script = 'exec "$0" apply "$([ "$OMPI_COMM_WORLD_RANK" = 0 ] && echo "$1" || echo "$2")" "$3"'
    done = pnsim("-c", script, PNSIM, trained(), trained(seed=2), tmp_path / "train.csv",
                 program="sh", ranks=2, status=2)
    [message] = messages(done)
    assert "checksum" in message and "--no-mpi" in message


def test_a_signal_ends_it(trained, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    job = Job("apply", trained(), tmp_path / "pipe.csv")
    with open(tmp_path / "pipe.csv", "w"):
        job.process.terminate()
    assert job.finish().returncode == -signal.SIGTERM
