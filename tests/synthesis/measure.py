"""measure.py PNSIM SET CELLS.lib: synthesises a set of designs.py, and rewrites SET.jsonl."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from designs import Design, draw, full_config, technology_of

HERE = Path(__file__).resolve().parent


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def measure(pnsim: str, design: Design, technology: str, liberty: Path, folder: Path) -> Design:
    config, result, machine = folder / "config.yaml", folder / "run.h5", folder / "machine"
    config.write_text(json.dumps(full_config(design, folder, technology)))
    summary = json.loads(output_of(pnsim, "estimate", config, "--json"))
    output_of(pnsim, "run", config, "-o", result, "--no-mpi")
    output_of(pnsim, "export", result, "--verilog", "-o", machine)
    output_of("make", "-s", "-C", machine, "synthesize", f"LIBERTY={liberty}")
    figures = json.loads((machine / "out" / "figures.json").read_text())
    return design | {"stages": summary["machine"]["stages"],
                     "measured": {name: float(f"{value:.5g}") for name, value in figures.items()}}


def main(pnsim: str, name: str, liberty: str) -> None:
    lines = []
    for design in draw(name):
        with tempfile.TemporaryDirectory() as folder:
            lines.append(json.dumps(measure(pnsim, design, technology_of(name),
                                            Path(liberty).resolve(), Path(folder))) + "\n")
    (HERE / f"{name}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
