import json

import pytest

import harness
import pnsim

MAP = {"kohonen": {"map": [8, 8]}, "presentations": 400, "data": {"source": "characters"}}


def test_a_search_equals_the_commands(tmp_path):
    (tmp_path / "map.yaml").write_text(json.dumps(MAP))
    best = pnsim.optimize(MAP, vary={"machine.pns": range(1, 65), "machine.lanes": range(1, 9)},
                          where="lanes * pns <= 64", sort="energy_delay", budget=30)
    done = harness.pnsim("optimize", tmp_path / "map.yaml", "--vary", "machine.pns=1..64", "--vary",
                         "machine.lanes=1..8", "--where", "lanes * pns <= 64", "--sort",
                         "energy_delay", "--budget", 30, "--json")
    assert {"designs": list(best), "findings": best.findings} == json.loads(done.stdout)
    assert repr(best).endswith(best.findings["verdict"].rstrip())


def test_a_long_range_is_searched_and_a_huge_one_is_refused_unlisted():
    asked = {"set": {"machine.pns": 4}, "sort": "joules", "budget": 6}
    for clocks in range(1, 3000, 2), range(1200, 0, -1):
        assert (list(pnsim.optimize(MAP, vary={"machine.clock_mhz": clocks}, **asked))
                == list(pnsim.optimize(MAP, vary={"machine.clock_mhz": list(clocks)}, **asked)))
    with pytest.raises(pnsim.InvalidError, match="the limit is"):
        pnsim.optimize(MAP, vary={"machine.clock_mhz": range(1, 10**12)}, **asked)


def test_an_interrupted_search_keeps_its_best_so_far():
    def interrupt(done, most):
        if done > 100:
            raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt) as caught:
        pnsim.optimize(MAP, vary={"machine.pns": range(1, 65), "machine.lanes": range(1, 999)},
                       sort="joules", progress=interrupt)
    assert len(caught.value.partial) == 5
    assert "stopped early" in caught.value.partial.findings["verdict"]
