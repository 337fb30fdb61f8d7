"""Message traces: `pnsim price TRACE.csv`, and `pnsim export --messages`."""
import csv
import gzip
import resource

import pytest

from harness import ROOT, SANITIZED, pnsim, settings
from pricing import MAP, MODELS, SIGN, THREE_LEVELS, costs, price, refused

HEADER = "step,source,destination,bits\n"
ROWS = "0,sequencer,all,1000\n0,3,17,32\n1,5,package,64\n4,23,sequencer,8\n4,2,2,8\n"
RACK = {"machine": THREE_LEVELS}
SNAKE = {"machine.numbering": "snake"}
TRACED_RACK = {**RACK, **SNAKE}
LINE = {"pns": 8, "on_chip": {"topology": "chain", "latency": 3, "width": 32, "wires": "ideal"}}


@pytest.fixture
def trace(tmp_path):
    def trace(content):
        path = tmp_path / "trace.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
    return trace


def test_steps_follow_one_another(trace):
    summary = price(trace(HEADER + "0,0,7,64\n9,4,2,33\n"), {"machine": LINE})
    assert summary["steps"] == 2
    assert summary["cost"]["cycles"] == (7 * 3 + 2) + (2 * 3 + 2)
    assert summary["levels"]["chip"]["bits"] == 7 * 64 + 2 * 33
    assert price(trace(HEADER), {"machine": LINE})["cost"]["cycles"] == 0


def test_a_broadcast_fills_the_group_that_it_names(trace):
    def levels_used(scope):
        levels = price(trace(f"{HEADER}0,5,{scope},8\n"), TRACED_RACK)["levels"]
        return [name for name, level in levels.items() if level["bits"]]
    assert levels_used("chip") == ["chip"]
    assert levels_used("package") == ["chip", "package"]
    assert levels_used("board") == levels_used("all") == ["chip", "package", "board"]


def test_the_command_agrees_with_booksim():
    folder = ROOT / "tests" / "network"
    for case in list(csv.DictReader((folder / "expected.csv").open()))[::7]:
        links = {"topology": case["topology"], "latency": int(case["latency"]), "wires": "ideal"}
        summary = price(folder / "cases" / f"{case['case']}.csv",
                        {"machine": {"pns": int(case["stations"]), "on_chip": links}, **SNAKE})
        assert summary["cost"]["cycles"] == pytest.approx(int(case["cycles_ideal"]), 0.03, 1)


def test_varied_machines_share_one_reading_of_a_pipe(trace):
    name = "machine.levels.package.latency"
    rows = price("/dev/stdin", TRACED_RACK, "--vary", f"{name}=50,900", input=HEADER + ROWS)
    assert [costs(row) for row in rows] == [
        costs(price(trace(HEADER + ROWS), {**TRACED_RACK, name: value})) for value in (50, 900)]
    assert rows[0]["cost"]["cycles"] < rows[1]["cost"]["cycles"]


def each_row(change):
    return "".join(change(line.split(",")) + "\n" for line in (HEADER + ROWS).splitlines())


SAVED = {
    "excel": "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n") + ",,,\r\n",
    "semicolons": "sep=;\n" + each_row(";".join).replace(";32", ";32,0"),
    "tabs": each_row("\t".join).upper(),
    "spaces": each_row("   ".join),
    "padded": each_row(", ".join),
    "quoted": each_row(lambda cells: ",".join(f'"{cell}"' for cell in cells)),
    "reordered": each_row(lambda cells: ",".join(["note", *reversed(cells), '"a, b"'])),
    "titled": "My trace\n\n# by hand\n" + HEADER + "# a,b,c,d\n\n" + ROWS.rstrip(),
    "reals": HEADER + ROWS.replace("1000", "1e3").replace("3,17,32", "3.0,17.0,32.000"),
    "gzip": gzip.compress((HEADER + ROWS).encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_trace_reads_as_any_table_does(form, trace):
    clean = price(trace(HEADER + ROWS), TRACED_RACK)
    assert price(trace(SAVED[form]), TRACED_RACK) == clean


@pytest.mark.parametrize("content, words", [
    (HEADER + "0,24,1,8\n", "line 2, column 2 (source): there is no PN 24"),
    (HEADER + "0,1,2,8\n0,1,1e10,8\n", "line 3, column 3 (destination): there is no PN"),
    (HEADER + "0,-1,2,8\n", "line 2, column 2 (source): expected the number of a PN"),
    (HEADER + "0,all,2,8\n", "or 'sequencer', not \"all\""),
    (HEADER + "0,1,rack,8\n", "the name of a level, not \"rack\""),
    (HEADER + "0,1,2.5,8\n", "line 2, column 3"),
    (HEADER + "0,1,2,0\n", "line 2, column 4 (bits): expected a whole number from 1"),
    (HEADER + "0,1,2,\n", "line 2, column 4 (bits)"),
    (HEADER + "0,1,2,6e14\n", "line 2, column 4 (bits): a packet may have at most 1e9 bits"),
    (HEADER + '0,1,2,"1,024"\n', "thousands separator"),
    ("step;source;destination;bits\n0;1;2;1.000\n", "thousands separator"),
    (HEADER + "1,1,2,8\n\n0,1,2,8\n", "line 4, column 1 (step): step 0 is out of order"),
    (HEADER + "x,1,2,8\n", "line 2, column 1 (step)"),
    (HEADER + "0,1,2\n", "line 2: has 3 cells"),
    (HEADER + "0,1,2,1,024\n", "line 2: has 5 cells"),
    ("id," + HEADER + "#1,0,1,2,8\n", "line 2: could be a comment or a row"),
    ("step,source,target,bits\n0,1,2,8\n", "line 1: has no column 'destination'"),
    ("cycle,src,dst,bytes\n0,0,8,4\n",
     "line 1: has no column 'step' or 'source' or 'destination' or 'bits'"),
    ("# machine.pns: many\n" + HEADER, "line 1"),
    ("bits," + HEADER, "two columns named 'bits'"),
    (ROWS, "has no header"),
    ("", "has no header"),
    ((HEADER + ROWS).encode("utf-16"), "CSV UTF-8"),
    (b"PK\3\4", "ZIP archive"),
])
def test_a_bad_trace_gets_the_line_and_the_cause(content, words, trace):
    assert words in refused("price", trace(content), *settings(TRACED_RACK))


@pytest.mark.parametrize("keys, words", [
    ({}, "a trace needs machine.pns"),
    ({"machine.preset": "thesis"}, "machine.pns: a trace has no nodes"),
    ({**TRACED_RACK, "kohonen.winner": "tree"},
     "kohonen.winner: a trace takes only `machine` and `faults` keys"),
])
def test_a_trace_needs_a_machine_and_nothing_else(keys, words, trace):
    assert words in refused("price", trace(HEADER + ROWS), *settings(keys))


@pytest.mark.skipif(SANITIZED, reason="ASan needs unlimited address space")
def test_memory_follows_the_largest_step(trace):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))
    path = trace(HEADER + "".join(f"{step},0,7,32\n" * 1000 for step in range(2000)))
    assert price(path, {"machine": LINE}, preexec_fn=cap)["traffic"]["trace"]["messages"] == 2e6


MESH = {"machine": {"pns": 64, "on_chip": {"topology": "mesh", "latency": 1}}}
COLUMNS = HEADER + "".join(f"0,{pn},{pn + 8},256\n" for pn in range(4))


def test_a_mesh_needs_its_numbering(trace):
    assert "machine.numbering=rows" in refused("price", trace(COLUMNS), *settings(MESH))
    for numbering, cycles in ("rows", 1 + 8), ("snake", 37):
        told = price(trace(COLUMNS), {**MESH, "machine.numbering": numbering})
        assert told["cost"]["cycles"] == cycles
        comments = f"# machine.pns is 64\r\n#machine.numbering: {numbering},,,\r\n"
        assert price(trace(comments + COLUMNS), MESH) == told


def test_rows_number_the_mesh_of_each_level(trace):
    mesh = {"topology": "mesh", "shape": [2, 3, 4]}
    keys = {"machine": {"pns": 24 * 24, "pns_per_chip": 24, "on_chip": mesh, "off_chip": mesh,
                        "numbering": "rows"}}
    for number in range(24):
        hops = number // 12 + number // 4 % 3 + number % 4
        for level, span in ("chip", 1), ("board", 24):
            levels = price(trace(f"{HEADER}0,0,{number * span},1\n"), keys)["levels"]
            assert levels[level]["bits"] == hops
    keys["machine"]["pns"] = 29
    del keys["machine"]["off_chip"]
    assert "empty place" in refused("price", trace(HEADER + "0,0,28,1\n"), *settings(keys))


def test_options_change_the_layout_that_an_export_names(train, tmp_path):
    path, links = tmp_path / "trace.csv", {"topology": "torus", "shape": [2, 8]}
    run = train({**MAP, "machine": {"pns": 16, "on_chip": links}}).path
    pnsim("export", run, "--messages", "--presentations", 1, "-o", path)
    for keys, layout in [({}, ("torus", "2x8")), ({"machine.pns": 16}, ("torus", "2x8")),
                         ({"machine.pns": 25}, ("torus", "5x5")),
                         ({"machine.pns_per_chip": 4}, ("torus", "2x2")),
                         ({"machine.on_chip.topology": "ring"}, ("ring", "")),
                         ({"machine.levels": [{"name": "chip"}]}, ("bus", "")),
                         ({"machine.preset": "cnaps"}, ("bus", ""))]:
        chip = price(path, keys)["levels"]["chip"]
        assert (chip["topology"], chip["shape"]) == layout, keys
    assert "without a message trace" in pnsim("price", run, "--set",
                                              "machine.numbering=rows").stderr


def topologies(inner, outer, pns):
    return {"pns": pns, "pns_per_chip": 4, "on_chip": {"topology": inner},
            "off_chip": {"topology": outer}}


MACHINES = {"buses": topologies("bus", "bus", 10), "meshes": topologies("mesh", "torus", 36),
            "trees": topologies("tree", "fat-tree", 20), "three levels": THREE_LEVELS}


def assert_trace_prices_to_the_run(result, machine, path):
    pnsim("export", result.path, "--messages", "-o", path)
    ran, traced = result.summary, price(path, {"machine": machine})
    for name, level in price(path)["levels"].items():  # by its comments alone
        assert all(level[key] == traced["levels"][name][key]
                   for key in ("topology", "size", "shape", "links", "bits"))
    between_chips = {name: level["bits"] for name, level in list(ran["levels"].items())
                     if name != "chip"}
    assert all(between_chips.values())
    assert {name: traced["levels"][name]["bits"] for name in between_chips} == between_chips


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("model", MODELS)
def test_an_exported_trace_has_the_runs_bits_between_chips(model, machine, train, tmp_path):
    result = train({**MODELS[model], "machine": MACHINES[machine]})
    assert_trace_prices_to_the_run(result, MACHINES[machine], tmp_path / "trace.csv")


@pytest.mark.parametrize("winner", ["central", "tree", "bus", "grid", ["bus", "grid", "central"],
                                    ["central", "tree", "chain"]], ids=str)
def test_so_has_that_of_each_search(winner, train, tmp_path):
    result = train({**MAP, **RACK}, {"kohonen.winner": winner})
    assert_trace_prices_to_the_run(result, THREE_LEVELS, tmp_path / "trace.csv")


@pytest.mark.parametrize("config", [MAP, SIGN])
def test_some_presentations_give_the_start_of_the_trace(config, train, tmp_path):
    run, part, whole = train({**config, **RACK}).path, tmp_path / "a.csv", tmp_path / "b.csv"
    pnsim("export", run, "--messages", "-o", whole)
    pnsim("export", run, "--messages", "-o", part, "--presentations", 10)
    assert whole.read_text().startswith(part.read_text())
    assert 0.1 < part.stat().st_size / whole.stat().st_size < 0.5


def test_an_export_that_is_refused_leaves_every_file_as_it_was(train, tmp_path):
    data, taken, new = tmp_path / "data.csv", tmp_path / "taken.csv", tmp_path / "new.csv"
    data.write_text("x,class\n0.1,a\n0.9,b\n")
    taken.write_text("precious")
    run = train({**SIGN, **RACK, "data": {"source": data}}).path
    large = train({**MAP, "machine": {"pns": 10**4}, "presentations": 10**4}).path
    data.write_text("x,class\n0.2,a\n0.3,a\n0.9,b\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for options, words in [([run, "-o", taken], "--force replaces it"),
                           ([run, "-o", data, "--force"], "which would replace it"),
                           ([run, "-o", taken, "--force"], "the data has changed"),
                           ([run, "-o", tmp_path / "new.npy"], "must end in .csv"),
                           ([run, "-o", new, "--presentations", 41], "has 40, not 41"),
                           ([run, "-o", new, "--presentations", 0], "from 1 up"),
                           ([large, "-o", new], "give --presentations 4")]:
        assert words in refused("export", "--messages", *options)
    assert "needs --messages" in refused("export", run, "-o", new, "--presentations", 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
