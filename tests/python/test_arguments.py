"""Examples by name, and arguments of the wrong kind."""
import inspect

import numpy as np
import pandas
import pytest

import harness
import pnsim
from conftest import shown

TINY = {"presentations": 2, "data": {"source": "disc", "rows": 4}, "kohonen": {"map": [2]},
        "machine": {"pns": 2}}
WRONG = [pandas.DataFrame({"step": [0, 1], "bits": [8, 8]}), np.ones((2, 2)), np.array(3), 2.5,
         object(), [object()], {1: 2}, {"a": None}, b"\0", "\0", None]


def test_a_config_may_name_an_example():
    assert pnsim.estimate("backprop-characters") == shown("estimate", "backprop-characters")
    short = {"presentations": 3}
    checksum = pnsim.run(harness.CONFIGS / "lwta-band.yaml", set=short).checksum
    assert pnsim.run("lwta-band", set=short).checksum == checksum
    assert pnsim.sweep("lwta-band", set=short).runs["checksum"][0] == checksum
    with pnsim.Simulation("lwta-band") as simulation:
        assert simulation.step() == 1


def test_a_file_comes_before_an_example(tmp_path):
    (tmp_path / "lwta-band").write_text("{data: {source: disc}, machine: {pns: 3}}")
    assert pnsim.estimate("lwta-band")["machine"]["pns"] == 3


def test_price_says_what_it_takes():
    with pytest.raises(pnsim.InvalidError, match="not DataFrame; save a table of messages as CSV"):
        pnsim.price(WRONG[0])


def calls():
    """Each public function, with good values for the arguments that it needs."""
    result, study = pnsim.run(TINY, output="run.h5"), pnsim.sweep(TINY)
    simulation, config = pnsim.Simulation(TINY), {"config": TINY}
    [(name, weights)] = simulation.raw_weights.items()
    return [(pnsim.run, config), (pnsim.sweep, config), (pnsim.estimate, config),
            (pnsim.Simulation, config), (pnsim.load, {"path": "run.h5"}),
            (pnsim.price, {"source": "run.h5"}), (result.apply, {}), (result.price, {}),
            (result.export, {"path": "a.csv"}), (result.save, {"path": "a.h5"}),
            (result.resume, {}), (study.query, {}), (study.variants.query, {}),
            (simulation.step, {}), (simulation.summary, {}), (simulation.set, {}),
            (simulation.apply, {}),
            (simulation.write_raw_weights, {"name": name, "values": weights}),
            (result.figure, {}), (result.report, {"path": "refused.txt"})]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_every_argument_works_or_raises_the_packages_error():
    others = []
    for function, good in calls():
        for name, parameter in inspect.signature(function).parameters.items():
            for value in WRONG if parameter.kind != parameter.VAR_KEYWORD else []:
                try:
                    function(**{**good, name: value})
                except pnsim.InvalidError:
                    pass
                except Exception as error:
                    others.append(f"{function.__qualname__}({name}={value!r}): {error!r}")
    assert others == []
