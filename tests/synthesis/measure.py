"""measure.py PNSIM SET CELLS.lib: synthesises a set of designs.py, and rewrites SET.jsonl.

A design that the file has with the same stages is kept. Delete the file if the Verilog has changed.
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from designs import draw, full_config, technology_of

HERE = Path(__file__).resolve().parent


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def synthesize(pnsim: str, config: Path, liberty: Path) -> dict[str, float]:
    result, machine = config.with_name("run.h5"), config.with_name("machine")
    output_of(pnsim, "run", config, "-o", result, "--no-mpi")
    output_of(pnsim, "export", result, "--verilog", "-o", machine)
    output_of("make", "-s", "-C", machine, "synthesize", f"LIBERTY={liberty}")
    figures = json.loads((machine / "out" / "figures.json").read_text())
    return {name: float(f"{value:.5g}") for name, value in figures.items()}


def main(pnsim: str, name: str, liberty: str) -> None:
    path = HERE / f"{name}.jsonl"
    known = list(map(json.loads, path.read_text().splitlines())) if path.exists() else []
    lines = []
    for design in draw(name):
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder) / "config.yaml"
            config.write_text(json.dumps(full_config(design, Path(folder), technology_of(name))))
            summary = json.loads(output_of(pnsim, "estimate", config, "--json"))
            design["stages"] = summary["machine"]["stages"]
            kept = next((old["measured"] for old in known if design.items() <= old.items()), None)
            design["measured"] = kept or synthesize(pnsim, config, Path(liberty).resolve())
        lines.append(json.dumps(design) + "\n")
    path.write_text("".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
