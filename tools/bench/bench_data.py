"""Loading, on one core: pnsim reads, scales and encodes each file; its peers only read it."""
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from timing import BUILD, REPEATS, output_of, print_table

# Name: the module, and a call that reads the comma-separated `path` with `columns` of numbers.
PEERS = {
    "numpy.loadtxt": ("numpy", "numpy.loadtxt(path, delimiter=',', usecols=range(columns))"),
    "pandas.read_csv": ("pandas", "pandas.read_csv(path, header=None)"),
}
PEER_SCRIPT = """import sys, time, {module}
path, columns, start = sys.argv[1], int(sys.argv[2]), time.perf_counter()
{call}
print(time.perf_counter() - start)"""


def load(source: object) -> list[float]:
    """The least seconds to load, peak bytes, and seconds to deal out a presentation."""
    runs = [map(float, output_of([BUILD / "bench" / "load_data", source]).split())
            for _ in range(REPEATS)]
    return [min(figures) for figures in zip(*runs)]


def peer_speed(module: str, call: str, path: Path, columns: int) -> object:
    if path.suffix != ".csv":
        return ""
    if not importlib.util.find_spec(module):
        return "not installed"
    script = PEER_SCRIPT.format(module=module, call=call)
    seconds = min(float(output_of([sys.executable, "-c", script, path, columns]))
                  for _ in range(REPEATS))
    return round(path.stat().st_size / seconds / 1e6)


def files(folder: Path) -> Iterator[tuple[str, Path, int, int]]:
    """Writes each workload in turn, and gives its name, path, rows and columns."""
    random = np.random.default_rng(1)
    reals = random.normal(0, 50, (20000, 16))
    pixels = random.integers(0, 256, (1000, 784)) * (random.random((1000, 784)) < 0.5)
    path = folder / "table.csv"
    for name, values, form, end, copies in [
            ("4 decimals", reals, "%.4f", "\n", 1),
            ("4 decimals", reals, "%.4f", "\n", 10),
            ("4 decimals and a label", reals[:, :4], "%.4f", ',"setosa"\n', 40),
            ("17 digits", reals, "%.17g", "\n", 5),
            ("numpy.savetxt's 19 digits", reals, "%.18e", "\n", 5),
            ("pixels", pixels, "%d", "\n", 10)]:
        np.savetxt(path, values, form, ",", end)
        path.write_bytes(path.read_bytes() * copies)
        yield f"CSV, {name}", path, len(values) * copies, values.shape[1]
    reals = np.tile(reals, (20, 1))
    for name, array in [("doubles", reals), ("bytes", np.tile(pixels.astype("u1"), (20, 1)))]:
        np.save(folder / "array.npy", array)
        yield f".npy, {name}", folder / "array.npy", len(array), array.shape[1]
    with h5py.File(folder / "array.h5", "w") as file:
        file["rows"] = reals.astype("f4")
    yield "HDF5, floats", folder / "array.h5", len(reals), reals.shape[1]


def main() -> None:
    table: list[list[object]] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, path, rows, columns in files(Path(folder)):
            seconds, peak, _ = load(path)
            table.append([name, f"{rows} x {columns}", round(peak / 1e6),
                          seconds / rows / columns * 1e9,
                          round(path.stat().st_size / seconds / 1e6),
                          *(peer_speed(*peer, path, columns) for peer in PEERS.values())])
    print_table("Loading a file; the last columns are in MB/s",
                ["file", "shape", "peak MB", "ns per value", "pnsim", *PEERS], table)
    figures = {source: load(source) for source in ["band", "characters", "arm"]}
    print_table("Built-in sources", ["source", "ms to load", "ns per presentation"],
                [[source, each[0] * 1e3, each[2] * 1e9] for source, each in figures.items()])


if __name__ == "__main__":
    main()
