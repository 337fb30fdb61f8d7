"""Stepping, signals, threads, ranks and memory."""
import concurrent.futures
import copy
import ctypes
import gc
import itertools
import os
import re
import signal
import sys
import threading

import numpy as np
import pytest
from conftest import CONFIGS, MAP, simulated
from numpy.testing import assert_array_equal

import harness
import pnsim
from pnsim._library import ffi, lib

ENDLESS = {**MAP, "presentations": 10**12}


def python(script, **options):
    return harness.pnsim("-c", script, program=sys.executable, **options).stdout


def test_steps_and_a_resume_reach_the_same_result(rows, trained):
    with pnsim.Simulation(MAP, data=rows) as simulation:
        assert (simulation.step(), simulation.step(149.0), simulation.is_over) == (1, 150, False)
        halfway = simulation.result()
        assert_array_equal(simulation.weights["map"], halfway.weights["map"])
        assert_array_equal(simulation.apply(rows), halfway.apply(rows))
        assert simulation.summary()["metrics"] == halfway.summary["metrics"]
    with pytest.raises(pnsim.InvalidError, match="closed"):
        simulation.step()
    resumed = halfway.resume()
    assert resumed.step(None) == 400 and resumed.is_over
    assert simulated(resumed.result().summary) == simulated(trained.summary)


def test_weights_and_live_keys_can_be_changed(rows, trained):
    simulation = pnsim.Simulation(MAP, data=rows)
    with pytest.raises(pnsim.InvalidError, match=r"has the shape \(20, 3\), not \(3, 20\)"):
        simulation.write_raw_weights("map", trained.raw_weights["map"].T)
    simulation.write_raw_weights("map", trained.raw_weights["map"])
    assert_array_equal(simulation.weights["map"], trained.weights["map"])
    simulation.step(50)
    simulation.set({"kohonen.rate": 0.25})
    assert re.search("at 0, weights/map was written; at 50, kohonen.rate .* 0.25",
                     simulation.summary(evaluate=False)["changes"])


def press_ctrl_c_during(work):
    """From another thread, which can run only if the work has released the GIL."""
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        work()
    timer.join()


def test_ctrl_c_stops_the_work_and_loses_none(rows):
    simulation = pnsim.Simulation(ENDLESS, data=rows)
    press_ctrl_c_during(lambda: simulation.step(None))
    assert simulation.presentations + 1 == simulation.step()
    press_ctrl_c_during(lambda: pnsim.sweep(ENDLESS, data=rows))

    def interrupt(done, most):
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        pnsim.run(ENDLESS, data=rows, output="run.h5", progress=interrupt)
    assert pnsim.load("run.h5").summary["status"] == "interrupted"


def test_ctrl_c_during_the_metrics_saves_the_training(rows):
    config = {"model": "backprop", "backprop.hidden": [700, 700], "presentations": 1}
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        pnsim.run(config, data=np.tile(rows, (5000, 1)), labels=np.arange(300000) % 3,
                  output="run.h5", progress=lambda *_: timer.ident or timer.start())
    timer.join()
    summary = pnsim.load("run.h5").summary
    assert (summary["status"], summary["presentations"]) == ("interrupted", 1)


def cancel_at_each_check(work, monkeypatch):
    """Yields after each cancellation, until the work ends before the check that would cancel it."""
    class Library:
        def __getattr__(self, name):
            return (lambda watcher: None) if name == "cancel_at_pace" else getattr(lib, name)
    monkeypatch.setattr("pnsim._calls.lib", Library())
    monkeypatch.setattr("pnsim._calls.Call.watcher", lambda *_: ffi.new("PnsimWatcher *"))
    for limit in itertools.count():
        checks = itertools.count()
        canceller = ffi.callback("bool(void *)", lambda context: next(checks) >= limit)
        lib.pnsim_set_canceller({"call": canceller})
        try:
            work()
            assert limit > 0
            return
        except KeyboardInterrupt:
            pass
        finally:
            lib.pnsim_set_canceller({"call": ffi.NULL})
        yield


SMALL = {**MAP, "kohonen": {"map": [1, 2]}}


@pytest.mark.filterwarnings("ignore::pnsim.Notice")
def test_a_run_that_is_cancelled_at_any_point_can_be_resumed(frame, monkeypatch):
    given = dict(config={**SMALL, "presentations": 4}, data=frame, labels="kind")
    whole = simulated(pnsim.run(**given).summary)
    for _ in cancel_at_each_check(lambda: pnsim.run(**given, output="run.h5"), monkeypatch):
        assert simulated(pnsim.run(**given, output="run.h5", resume=True).summary) == whole
        os.remove("run.h5")


@pytest.mark.filterwarnings("ignore::pnsim.Notice")
def test_a_cancelled_sweep_has_no_failed_runs(rows, monkeypatch):
    given = dict(config=SMALL, data=rows)
    whole = pnsim.sweep(**given).runs[0]["metrics"]
    for _ in cancel_at_each_check(lambda: pnsim.sweep(**given, output="study.h5"), monkeypatch):
        if os.path.exists("study.h5"):
            assert list(pnsim.load("study.h5").runs["status"]) == ["pending"]
            assert pnsim.sweep(**given, output="study.h5", resume=True).runs[0]["metrics"] == whole
            os.remove("study.h5")


@pytest.mark.filterwarnings("ignore::pnsim.Notice")
@pytest.mark.parametrize("model", CONFIGS)
def test_a_simulation_outlives_cancelled_work(frame, model, monkeypatch):
    simulation = pnsim.Simulation(CONFIGS[model], data=frame)
    simulation.step(None)
    expected = simulation.apply(frame)
    for work in (simulation.summary, lambda: simulation.apply(frame)):
        for _ in cancel_at_each_check(work, monkeypatch):
            assert_array_equal(simulation.apply(frame), expected)


def test_nothing_is_shared_by_accident(rows, trained):
    with pytest.raises(TypeError, match="a simulation cannot be copied"):
        copy.copy(pnsim.Simulation(MAP, data=rows))
    with pytest.raises(ValueError, match="read-only"):
        trained.weights["map"][0] = 0


def test_progress_is_drawn_and_erased_in_a_notebook(rows, capsys, monkeypatch):
    monkeypatch.setattr("pnsim._progress.QUIET_SECONDS", 0)
    pnsim.run(MAP, data=rows)
    assert capsys.readouterr().err == ""
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    pnsim.run(MAP, data=rows)
    assert re.fullmatch(r"(\r\d+ of 400 presentations.*)+\r +\r", capsys.readouterr().err)


@pytest.mark.filterwarnings("error")
def test_a_notice_can_be_made_an_exception(frame):
    with pytest.raises(pnsim.Notice, match="taken as the label"):
        pnsim.run(MAP, data=frame)


def test_threads_keep_their_own_rows(rows):
    def checksum(shift):
        return pnsim.run(MAP, data=rows[shift:]).checksum
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(checksum, range(8))) == list(map(checksum, range(8)))


@pytest.mark.skipif(harness.SANITIZED, reason="ASan has its own heap")
def test_many_calls_leak_no_memory_and_no_descriptors(rows):
    class Heap(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]
    heap = ctypes.CDLL(None).mallinfo2
    heap.restype = Heap

    def used_after(rounds):
        for _ in range(rounds):
            result = pnsim.run(MAP, data=rows, labels=["a", "b"] * 30)
            result.weights, result.apply(rows), result.price(vary={"machine.pns": [1, 2]})[0]
            pnsim.Simulation(MAP, data=rows)
            with pytest.raises(pnsim.Error):
                pnsim.run(MAP, data=rows, test=[[1]])
        gc.collect()
        counts = heap().counts
        return counts[4] + counts[7], len(os.listdir("/proc/self/fd"))  # mapped, and in use
    (before, descriptors), (after, later) = used_after(3), used_after(8)
    assert after - before < 8 * 2000 and later == descriptors


@pytest.mark.filterwarnings("error::pnsim.Notice")
def test_the_manuals_examples_run():
    page = (harness.ROOT / "docs" / "python.md").read_text()
    names = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), names)
    assert names["nearest"].shape == (300, 3) and len(names["runs"]) == 18


def test_only_numpy_is_needed_and_h5py_may_come_later(rows, trained):
    assert python(f"""
import sys
sys.modules.update(pandas=None, mpi4py=None, h5py=None, matplotlib=None)
import pnsim
pnsim.run({MAP}, data={rows.tolist()}, output="run.h5").apply([[1, 2, 3]])
del sys.modules["h5py"]
import h5py
with h5py.File("run.h5") as file:
    print(file.attrs["checksum"], pnsim.load("run.h5").checksum, pnsim.__version__)
""").split() == [trained.checksum] * 2 + harness.pnsim("--version").stdout.split()[1:2]


def test_ranks_share_a_run_and_fail_together(rows, trained):
    lines = python(f"""
import pnsim
from mpi4py.MPI import COMM_WORLD as comm
config, rows = {MAP}, {rows.tolist()}
result = pnsim.run(config, data=rows, comm=comm)
said = [result.checksum, result.summary["host"]["ranks"], result.raw_weights["map"].sum(),
        pnsim.sweep(config, data=rows, seeds=2, comm=comm).runs["checksum"][0]]
with pnsim.Simulation(config, data=rows, comm=comm) as simulation:
    simulation.step(None)
    said.append(simulation.raw_weights["map"].sum())
    for call in (lambda: simulation.step(-comm.rank), lambda: simulation.step(comm.rank),
                 lambda: simulation.set({{"kohonen.rate": comm.rank}})):
        try:
            call()
        except ValueError:
            said.append("refused")
for arguments in (dict(data=rows[comm.rank:]), dict(data=[rows, 1][comm.rank]),
                  dict(resume=comm.rank), dict(output=[None, "run.h5"][comm.rank]),
                  dict(set={{"presentations": 1e12}}, progress=lambda *_: 1 / (1 - comm.rank),
                       output="run.h5")):
    try:
        pnsim.run(config, comm=comm, **arguments)
    except Exception as error:
        said.append(type(error).__name__)
for theirs in comm.gather(said) or []:
    print(*theirs)
""", ranks=2).splitlines()
    total = trained.raw_weights["map"].sum()
    assert lines == [f"{trained.checksum} 2 {total} {trained.checksum} {total} "
                     + "refused " * 3 + "InvalidError " * 4 + "ZeroDivisionError"] * 2
