"""What dead PNs, chips and links do to a machine's price."""
import math
import random

import pytest

from harness import Result, assert_same, pnsim, settings
from interruptions import checkpoint
from pricing import price

MACHINE = {"chips": 16, "pns_per_chip": 4, "off_chip": {"topology": "mesh"},
           "on_chip": {"topology": "mesh"}}
MAP = {"presentations": 200, "data": {"source": "square", "rows": 100}, "machine": MACHINE,
       "kohonen": {"map": [16, 16], "radius": 3, "winner": "grid"}}
MODELS = {
    "map": MAP,
    "shortlist": {**MAP, "kohonen": {**MAP["kohonen"], "shortlist": {"block": 4, "keep": 2}}},
    "backprop": {"model": "backprop", "presentations": 200, "data": {"source": "characters"},
                 "backprop": {"hidden": [70], "propagation": "sign"}, "machine": MACHINE},
    "sums": {"model": "backprop", "presentations": 200, "data": {"source": "characters"},
             "backprop": {"hidden": [70], "propagation": "partial-sum"}, "machine": MACHINE},
    "category": {"model": "category", "presentations": 200, "data": {"source": "characters"},
                 "machine": MACHINE}}
SOME = {"faults": {"pns": "10%", "chips": [5], "links": "10%"}}


def assert_reports_add_up(result):
    summary = result.summary
    for kind, sent in summary["traffic"].items():
        assert result[f"traffic/{kind}/bits_per_pn"].sum() == sent["bits"]
        assert result[f"traffic/{kind}/bits_per_link"].sum() == sent["off_chip_bits"]
    assert result["cost/joules_per_chip"].sum() == pytest.approx(summary["cost"]["joules"])


@pytest.mark.parametrize("model", MODELS)
def test_with_remap_only_the_price_changes(train, model):
    sound, faulty = train(MODELS[model]), train(MODELS[model], SOME)
    assert faulty.checksum == sound.checksum
    assert "faults" not in sound.summary
    assert faulty.summary["cost"]["joules"] != sound.summary["cost"]["joules"]
    assert faulty.summary["faults"]["lost_nodes"] == 0
    assert price(sound.path, SOME)["cost"] == faulty.summary["cost"]
    assert not faulty["cost/memory_per_pn/weights"][faulty["faults/pns"] > 0].any()
    assert not faulty["levels/board/link_bits"][faulty["faults/links"] > 0].any()
    assert_reports_add_up(faulty)


def test_remapped_nodes_are_all_held_and_crowd_the_living(train):
    sound, faulty = train(MAP), train(MAP, {"faults.pns": "50%"})
    held = [run["cost/memory_per_pn/weights"] for run in (sound, faulty)]
    assert held[1].sum() == held[0].sum() and held[1].max() == 2 * held[0].max()
    assert faulty.summary["cost"]["cycles"] > sound.summary["cost"]["cycles"]


def test_one_dead_chip_cuts_a_chain_but_not_a_mesh(estimate):
    chain, mesh = (estimate(MAP, {"faults": {"chips": [5], "remap": False},
                                  "kohonen.winner": "chain",
                                  "machine.off_chip.topology": topology})["faults"]
                   for topology in ("chain", "mesh"))
    assert chain == {"dead_pns": 4, "dead_chips": 1, "dead_links": 0, "unreachable_pns": 40,
                     "unreachable_chips": 10, "living_pns": 20, "lost_nodes": 44 * 4}
    assert (mesh["unreachable_pns"], mesh["lost_nodes"]) == (0, 4 * 4)


def test_a_ring_with_a_dead_link_is_a_chain(estimate):
    """Link 7 leads from chip 7 to chip 8. The row then still crosses 15 links, and none is 7."""
    keys = {"kohonen.winner": "chain", "machine.off_chip.topology": "ring"}
    sound, cut = (estimate(MAP, keys | more) for more in ({}, {"faults.links": [7]}))
    assert cut["faults"]["dead_links"] == 1 and cut["faults"]["living_pns"] == 64
    assert cut["traffic"]["input"]["off_chip_bits"] == 15 * cut["traffic"]["input"]["bits"]
    assert cut["traffic"]["winner"]["off_chip_bits"] * 15 == (
        sound["traffic"]["winner"]["off_chip_bits"] * (14 + 15))


@pytest.mark.parametrize("model", ["map", "backprop", "sums"])
def test_faults_in_the_middle_part_the_price(estimate, model):
    rate = {"kohonen.rate" if model == "map" else "backprop.rate": 0.1}

    def at(presentation):
        return estimate(MODELS[model], {**SOME, "faults.at": presentation, "faults.remap": False,
                                        **rate})
    start, middle, late, end = at(0), at(50), at(150), at("end")
    sound = estimate(MODELS[model], rate)
    assert end["cost"]["joules"] == sound["cost"]["joules"]
    assert end["faults"] == middle["faults"] == start["faults"]
    rows = [run["traffic"]["input"]["off_chip_bits"] for run in (start, middle, late, end)]
    assert rows[0] != rows[3]
    assert (4 * rows[1], 4 * rows[2]) == (3 * rows[0] + rows[3], rows[0] + 3 * rows[3])
    for figure in "cycles", "joules":
        assert 2 * (late["cost"][figure] - middle["cost"][figure]) == pytest.approx(
            4 * (end["cost"][figure] - late["cost"][figure]), rel=0.05)


def test_late_faults_leave_the_figures_of_the_sound_time(train):
    """A step is priced alike for 199 of its 200 times."""
    keys = {"machine.off_chip.width": 1}
    sound, late = (train(MODELS["sums"], keys | more)
                   for more in ({}, {"faults": {"chips": "50%", "at": 199}}))
    ours, theirs = late.summary, sound.summary
    for phase in "forward", "backward":
        limits, sound_limits = ours["cost"]["phases"][phase], theirs["cost"]["phases"][phase]
        assert limits["busiest"] == sound_limits["busiest"]
        assert limits["busy_share"] == pytest.approx(sound_limits["busy_share"], rel=0.02)
    assert late["cost/timeline/backward/partial"] == pytest.approx(
        sound["cost/timeline/backward/partial"], rel=0.02)
    assert ours["levels"]["board"]["deepest_queue"] >= theirs["levels"]["board"]["deepest_queue"]
    assert ours["cost"]["area_mm2"] >= theirs["cost"]["area_mm2"]


@pytest.mark.parametrize("model", ["backprop", *(pytest.param(model, marks=pytest.mark.slow)
                                                 for model in MODELS if model != "backprop")])
@pytest.mark.parametrize("at", [3, 190])
def test_a_checkpoint_before_or_after_dead_links_changes_nothing(train, config_file, tmp_path,
                                                                 model, at):
    keys = {"faults": {"links": [0, 9], "at": at}, "record.trace_every": 5}
    config, path = config_file(MODELS[model]), tmp_path / "out.h5"
    checkpoint(config, path, saves=3, options=settings(keys))
    assert 3 < Result(path).summary["presentations"] < 190
    pnsim("run", config, "-o", path, "--resume", *settings(keys), ranks=2)
    assert_same(Result(path), train(config, keys))
    assert_reports_add_up(Result(path))


@pytest.mark.parametrize("model", ["kohonen", "backprop"])
@pytest.mark.parametrize("faults", [{"pns": "50%"}, {"chips": [1]}, {"defects_per_cm2": 3000}])
def test_dead_parts_never_shrink_the_machine(estimate, model, faults):
    config = {"model": model, "data": {"source": "characters"},
              "machine": {"pns": 32, "pns_per_chip": 8, "on_chip": {"topology": "mesh"},
                          "off_chip": {"topology": "chain"}}}
    sound = estimate(config)["cost"]["area"]
    for remap in True, False:
        faulty = estimate(config, {"faults": {**faults, "remap": remap}})["cost"]["area"]
        assert all(faulty[part] >= sound[part] for part in sound)


def test_lost_nodes_do_no_work(estimate):
    sound, half = (estimate(MAP, keys)["cost"]["components"]["multiplier"]["joules"]
                   for keys in ({}, {"faults": {"pns": "50%", "remap": False}}))
    assert 0.5 <= half / sound < 0.9


def test_defects_kill_pns_by_their_area(estimate):
    """A single chip has no buffer beside its PNs, so they hold all its logic and memory."""
    keys = {"machine": {"chips": 1, "pns_per_chip": 4096}, "kohonen.map": [64, 64],
            "faults.defects_per_cm2": 2000}
    small, large = (estimate(MAP, keys | {"machine.memory_bytes": size}) for size in (512, 8192))
    assert 0 < small["faults"]["dead_pns"] < large["faults"]["dead_pns"] / 2
    cost = small["cost"]
    hit = 1 - math.exp(-20 * (cost["area"]["logic"] + cost["area"]["memory"]) / 4096)
    assert abs(small["faults"]["dead_pns"] - 4096 * hit) < 4 * math.sqrt(4096 * hit)
    few = estimate(MAP, keys | {"faults.defects_per_cm2": 1})
    assert 0.1 < few["cost"]["yield"] == pytest.approx(math.exp(-few["machine"]["chip_mm2"] / 100))


def test_a_share_follows_the_seed_and_holds_a_smaller_one(train):
    def dead(share, keys):
        return set(train(MAP, {"presentations": 1, "faults.pns": share, **keys})["faults/pns"]
                   .nonzero()[0])
    few, many = dead("10%", {}), dead("25%", {})
    assert (len(few), len(many)) == (6, 16) and few < many
    assert dead("10%", {"seed": 2}) == dead(0.1, {"faults.seed": 2}) != few


@pytest.mark.parametrize("seed", range(20))
def test_any_model_is_priced_on_any_faulty_machine(estimate, seed):
    dice = random.Random(seed)
    model = dice.choice(list(MODELS))
    keys = {"machine.off_chip.topology": dice.choice(["mesh", "torus", "bus", "fat-tree", "tree"]),
            "machine.split_inputs": dice.choice([1, 2]), "machine.chips": dice.randint(6, 20),
            "machine.task": dice.choice(["training", "inference"]),
            "machine.off_chip.buffer": dice.choice([2, "unlimited"]),
            "faults": {"pns": "5%", "chips": [4], "remap": model == "shortlist" or seed % 2 == 0}}
    bound, simulated = (estimate(MODELS[model], keys | {"machine.timing": timing})
                        for timing in ("bound", "packet"))
    assert bound["traffic"] == simulated["traffic"]
    assert 0 < bound["cost"]["cycles"] <= simulated["cost"]["cycles"]


def test_a_trace_goes_round_dead_parts_and_drops_their_messages(tmp_path):
    (tmp_path / "trace.csv").write_text("step,source,destination,bits\n0,0,2,8\n0,4,1,8\n")
    keys = {"machine": {"pns": 9, "pns_per_chip": 1, "numbering": "snake",
                        "off_chip": {"topology": "mesh"}}}
    sound, faulty = (price(tmp_path / "trace.csv", keys | more)["off_chip_bits"]
                     for more in ({}, {"faults.chips": [1]}))
    assert (sound, faulty) == (8 * 3, 8 * 4)


def test_few_routes_are_refused_if_they_are_too_long(refusal):
    keys = {"backprop.hidden": [20000], "machine": {"chips": 4096, "pns_per_chip": 64},
            "faults.chips": [5]}
    assert "hops round the dead parts, but the limit is 1e7" in refusal(MODELS["sums"], keys)


@pytest.mark.parametrize("keys, words", [
    ({"faults.pns": [3, 64]}, "faults.pns: there is no PN 64: the machine has 64"),
    ({"faults.chips": [16]}, "faults.chips: there is no chip 16"),
    ({"faults.links": [48]}, "faults.links: there is no link 48"),
    ({"faults.pns": "101%"}, "faults.pns: expected a share from 0 to 100%, or a list"),
    ({"faults.chips": 1}, "faults.chips: expected a share from 0 to 100%, or a list"),
    ({"faults.pns": "100%"}, "faults.pns: nothing is left alive"),
    ({"faults.chips": "100%"}, "faults.chips: nothing is left alive"),
    ({"faults": {"pns": [1], "at": 5, "remap": True}}, "faults.remap: needs faults.at: 0"),
    ({"faults": {"pns": [1], "at": 201}}, "faults.at: comes after the last of the 200"),
    ({"faults": {"pns": [1], "at": 5}, "kohonen.shortlist.block": 4}, "needs faults.remap"),
    ({"faults.pns": [1], "kohonen": {"training": "batch", "replicas": 2, "winner": "tree"}},
     "replicas cannot lose any"),
    ({"faults.pns": [1], "machine.chips": 2 ** 21}, "at most 4194304 PNs"),
    ({"faults.chips": [1], "machine.chips": 10000}, "limited to one group of 8192 stations")])
def test_impossible_faults_get_one_message(refusal, keys, words):
    assert words in refusal(MAP, keys)
