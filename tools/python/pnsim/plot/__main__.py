"""Started by `pnsim plot`. Without arguments, its status says whether this Python can draw."""
import gc
import importlib.util
import os
import signal
import sys

if len(sys.argv) == 1:
    from importlib.metadata import version
    sys.exit(sys.version_info < (3, 9)
             or not all(map(importlib.util.find_spec, ("h5py", "matplotlib")))
             or [int(part) for part in version("matplotlib").split(".")[:2]] < [3, 6])

signal.signal(signal.SIGINT, signal.SIG_DFL)
gc.set_threshold(100_000)  # matplotlib makes many objects, and frees few
os.environ["MPLBACKEND"] = "agg"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # nothing here needs its threads, which are slow to start
sys.path[0] = os.path.dirname(sys.path[0])
try:
    from plot.command import main
except Exception as error:
    sys.exit("pnsim: %s cannot load its packages (%s); set PNSIM_PYTHON to another Python"
             % (sys.executable, " ".join(str(error).split())))
sys.exit(main(*sys.argv[1:]))
